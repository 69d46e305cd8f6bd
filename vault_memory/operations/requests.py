"""From a caller's arguments to an operation's request."""

from functools import cache
from typing import TypeVar

from pydantic import ValidationError
from rapidfuzz import fuzz, process, utils

from vault_memory.errors import InvalidArgument
from vault_memory.operations.fitting import to_json
from vault_memory.operations.wire import Request

R = TypeVar("R", bound=Request)


def parse_request(kind: type[R], arguments: object) -> R:
    """Checks a caller's arguments and makes the request, or raises InvalidArgument, which names each faulty one."""
    if not isinstance(arguments, dict):
        raise InvalidArgument("The arguments must be one JSON object.")
    known = _arguments_of(kind)
    try:
        to_json(arguments).encode()
        # A null is an argument left out.
        given = {name: value for name, value in arguments.items() if value is not None or name not in known}
        return kind.model_validate(given)
    except UnicodeEncodeError:
        raise InvalidArgument("The arguments hold half of a surrogate pair, which is not text. Remove it.") from None
    except (RecursionError, TypeError):
        raise InvalidArgument("The arguments are not plain JSON, or are nested too deeply. Simplify them.") from None
    except ValidationError as error:
        faults = error.errors(include_input=False)[:10]
        names = [str(fault["loc"][0])[:80] for fault in faults]
        reasons = [_reason(name, fault["type"], fault["msg"], known) for name, fault in zip(names, faults, strict=True)]
        raise InvalidArgument(" ".join(dict.fromkeys(reasons)), details={"arguments": names}) from None


@cache
def _arguments_of(kind: type[Request]) -> list[str]:
    return [field.alias or name for name, field in kind.model_fields.items()]


def _reason(name: str, kind: str, message: str, known: list[str]) -> str:
    if kind == "extra_forbidden":
        listed = f" The arguments are {', '.join(known)}." if known else " It takes none."
        return f"Unknown argument {name}.{hint(name, known) or listed}"
    return f"{name} is required." if kind == "missing" else f"{name}: {message.removeprefix('Value error, ')}."


def hint(name: str, known: list[str]) -> str:
    near = process.extractOne(name[:80], known, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=70)
    return f" Did you mean {near[0]}?" if near else ""
