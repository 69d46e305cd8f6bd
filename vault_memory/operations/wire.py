"""The shapes that all requests and results share."""

import json
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from vault_memory.model.days import days_named, local_now
from vault_memory.model.times import iso, parse_moment, parse_time
from vault_memory.notes.properties.yaml_writer import require_room
from vault_memory.operations.pairs import properties_in
from vault_memory.vault.catalog.catalog import CatalogEntry


def decoded(value: Any) -> Any:
    """Decodes a text that holds a JSON list or object, since some MCP clients send every list and map that way."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            value = json.loads(value)
            json.dumps(value, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            reason = error.msg.removesuffix(" at").removesuffix(" starting")
            raise ValueError(f"it is not valid JSON at line {error.lineno}, column {error.colno}: {reason}") from None
        except UnicodeEncodeError:
            raise ValueError("its JSON holds half of a surrogate pair, which is not text") from None
        except (ValueError, RecursionError):
            raise ValueError("its JSON is nested too deeply, or has too long a number") from None
    return value


def listed(value: Any) -> Any:
    value = decoded(value)
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def mapped(value: Any, *, may_compare: bool = False) -> Any:
    """A map may also be given as `name=value`, or as a list of such texts."""
    texts = [value] if isinstance(value := decoded(value), str) else value
    if isinstance(texts, list) and texts and all(isinstance(text, str) for text in texts):
        return properties_in(texts, may_compare=may_compare)
    return value


def _time(text: str) -> str:
    try:
        parse_time(text)
    except ValueError:
        raise ValueError("give a date such as 2031-05-04 or a time such as 2031-05-04T09:15:00Z") from None
    return text


def _moment(text: str) -> str:
    try:
        parse_moment(text)
    except ValueError:
        raise ValueError(
            "give 2031-05-04, 2031-05-04T09:15:00Z, today, yesterday, or a while ago: 30m, 2h, 7d, 2w"
        ) from None
    return text


def _day(text: str) -> str:
    try:
        days_named(text, local_now().date())
    except ValueError:
        raise ValueError(
            "give 2031-05-04, today, tomorrow, yesterday, a weekday, in 3 days, 2 weeks ago, or this, next or last"
            " with week, month or year"
        ) from None
    return text


def _paths(value: Any) -> Any:
    """Reads a list of paths. A text is one path, since a comma may be part of a name."""
    return [value] if isinstance(value := decoded(value), str) else value


def _phrases(value: Any) -> Any:
    """A text is one item, whatever commas or brackets it holds, unless it is a list in JSON."""
    with suppress(ValueError):
        value = items if isinstance(items := decoded(value), list) else value
    return [value.strip()] * bool(value.strip()) if isinstance(value, str) else value


def _fitting(properties: dict[str, Any]) -> dict[str, Any]:
    require_room(properties)
    return properties


def _not_zero(number: int) -> int:
    if not number:
        raise ValueError("versions count from 1")
    return number


Texts = Annotated[list[str], BeforeValidator(listed), Field(max_length=1000)]
Phrases = Annotated[list[str], BeforeValidator(_phrases), Field(max_length=1000)]
Map = Annotated[dict[str, Any], BeforeValidator(mapped), AfterValidator(_fitting)]
Conditions = Annotated[
    dict[str, Any], BeforeValidator(lambda value: mapped(value, may_compare=True)), AfterValidator(_fitting)
]
Time = Annotated[str, AfterValidator(_time)]
Moment = Annotated[str, AfterValidator(_moment)]
Day = Annotated[str, AfterValidator(_day)]
Paths = Annotated[list[str], BeforeValidator(_paths), Field(max_length=5000)]
Share = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Ordinal = Annotated[int, Field(ge=1, lt=2**31)]
VersionNumber = Annotated[int, Field(gt=-(2**31), lt=2**31), AfterValidator(_not_zero)]


def period(since: str | None, until: str | None) -> tuple[float | None, float | None]:
    """Reads a request's `since` and `until` as Unix seconds. A day that is given as `until` counts to its end."""
    return parse_moment(since) if since else None, parse_moment(until, end_of_day=True) if until else None


class Request(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", frozen=True, defer_build=True)


class Shape(BaseModel):
    """A part of a result. What is None is left out on the wire."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, extra="forbid", defer_build=True)

    def to_wire(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_none=True)


class Result(Shape):
    change_id: str | None = None
    """Of the changes that the operation has made to files, if the journal has any."""
    warnings: list[str] | None = None
    truncated: bool | None = None
    latency_ms: float = 0


class Summary(Shape):
    path: str
    title: str
    tags: list[str]
    type: str
    updated_at: str


def summary_of(entry: CatalogEntry) -> dict[str, Any]:
    """The fields of a `Summary`."""
    updated = iso(entry.updated)
    return {
        "path": entry.path.wire,
        "title": entry.title,
        "tags": entry.tags,
        "type": entry.type,
        "updated_at": updated,
    }
