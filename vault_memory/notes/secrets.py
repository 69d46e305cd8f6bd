"""Finds credentials in text, by their own shape or by the name they are given, in time linear in the text."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

REDACTED = "[REDACTED]"


class Secret(NamedTuple):
    kind: str
    """A short label for people, such as "GitHub token"."""
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """The spans of the secret values alone, in order and never overlapping."""
    # One byte for each character, which keeps the offsets and lowers several times faster than `str` does.
    raw = text.encode("ascii", "replace")
    lower = raw.lower()
    found = [*_shaped(raw), *_private_keys(raw), *_in_urls(text, raw), *_in_headers(text, lower), *_named(text, lower)]
    found += _in_commands(text, lower)
    merged: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if merged and secret.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(secret.end, merged[-1].end))
        else:
            merged.append(secret)
    return merged


def redact(text: str) -> tuple[str, list[str]]:
    """The text with `[REDACTED]` for each secret, and their distinct kinds. The result holds no secret."""
    kinds: dict[str, None] = {}
    # Taking one secret out can uncover another that ran into it.
    while secrets := find_secrets(text):
        starts, ends = [0, *(secret.end for secret in secrets)], [*(secret.start for secret in secrets), len(text)]
        text = REDACTED.join(text[start:end] for start, end in zip(starts, ends, strict=True))
        kinds |= dict.fromkeys(secret.kind for secret in secrets)
    return text, list(kinds)


def redact_values(value: Any) -> tuple[Any, list[str]]:
    """`redact` for a copy of JSON-like data: its strings, its keys, and what a key such as `password` holds.

    Keys that become the same are numbered, so that no entry is lost.
    """
    kinds: dict[str, None] = {}

    def clean(item: Any, name: str) -> Any:
        if isinstance(item, dict):
            entries: dict[Any, Any] = {}
            for key, inner in item.items():
                safe = clean(key, "")
                while safe in entries or (safe != key and safe in item):
                    safe = f"{safe} {len(entries)}"
                entries[safe] = clean(inner, str(key))
            return entries
        if isinstance(item, list | tuple):
            return [clean(inner, name) for inner in item]
        if isinstance(item, str):
            item, found = redact(item)
            kinds.update(dict.fromkeys(found))
        if isinstance(item, str | int) and (kind := _kind_under(name, str(item))):
            kinds[kind] = None
            return REDACTED
        return item

    return clean(value, ""), list(kinds)


def _word(start: str) -> str:
    """A literal at the start of a word. It comes first, where `re` can scan for it quickly."""
    return rf"{start}(?:(?<![A-Za-z0-9]{start})|(?<=\\[nrt]{start})|(?<=%[0-9A-F]{{2}}{start}))"


# Each pattern takes the whole run of characters that it starts, so that no run is read twice.
_SHAPES = [
    (kind, start.encode(), re.compile((_word(start) + rest).encode()))
    for kind, start, rest in (
        ("AWS access key", "AKIA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
        ("AWS access key", "ASIA", r"(?=[A-Z]{0,15}\d)[A-Z0-9]{16}(?![A-Za-z0-9])"),
        ("Anthropic key", "sk-ant-", r"[\w-]{16,}"),
        ("OpenAI key", "sk-", r"[\w-]{20,}"),
        ("GitHub token", "gh", r"[pousr]_[A-Za-z0-9]{20,}\w*"),
        ("GitHub token", "github_pat_", r"\w{22,}"),
        ("GitLab token", "glpat-", r"[\w-]{20,}"),
        ("Fluree key", "flk_", r"[\w-]{12,}"),
        ("vault-memory token", "mem_", r"[0-9a-fA-F]{64,}"),
        ("Slack token", "xox", r"[abeprs]-\d[A-Za-z0-9-]{10,}"),
        ("Stripe key", "sk_", r"(?:live|test)_[A-Za-z0-9]{16,}"),
        ("Stripe key", "rk_", r"(?:live|test)_[A-Za-z0-9]{16,}"),
        ("webhook secret", "whsec_", r"[A-Za-z0-9+/]{24,}=*"),
        ("Google key", "AIza", r"[\w-]{35}(?![\w-])"),
        ("JWT", "eyJ", r"(?<![_-]eyJ)[\w-]{8,}+\.[\w-]{2,}+(?:\.[\w-]++)++"),
    )
]
_AWS_PAIR = re.compile(rb"(?s).{1,100}?(?<![\w+/])(?![0-9a-f]{40})([A-Za-z0-9+/]{40})(?![\w+/])")
"""A secret key has no mark of its own, but tends to follow its id."""
_BLANKED = re.compile(r"(?i)x{8}|your[_-]")
_WORDS = re.compile(r"[a-z]{1,15}\d{0,4}(?:[_-](?:[a-z]{1,15}\d{0,4}|\d{1,4}))*+")


def _shaped(raw: bytes) -> Iterator[Secret]:
    for kind, start, pattern in _SHAPES:
        if start in raw:
            for match in pattern.finditer(raw):
                value = match[0].decode()
                if kind == "JWT" or not (_BLANKED.search(value[:24]) or _WORDS.fullmatch(value)):
                    yield Secret(kind, *match.span())
                    if kind == "AWS access key" and (pair := _AWS_PAIR.match(raw, match.end())):
                        yield Secret("AWS secret key", *pair.span(1))


_BREAK = r"(?:[\s>\"',+#]|\\{1,2}[nr])"
_PRIVATE_KEY = re.compile(
    (
        r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        rf"(?:{_BREAK}*+(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]{{0,100}}+){{0,4}}+"
        rf"{_BREAK}*+[A-Za-z0-9+/=]{{8,}}+(?:{_BREAK}*+[A-Za-z0-9+/=]{{20,}}+)*+"
        # A short line belongs to the key only before its end marker, or where the key is cut off.
        rf"(?:(?:{_BREAK}*+[A-Za-z0-9+/=.]++){{0,8}}+{_BREAK}*+-----END [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----"
        r"|(?:\r?\n|\\n)[A-Za-z0-9+/=]++(?=[\r\n\"']|\.\.\.|\Z))?"
    ).encode()
)


def _private_keys(raw: bytes) -> Iterator[Secret]:
    if b"PRIVATE KEY" in raw:
        yield from (Secret("private key", *match.span()) for match in _PRIVATE_KEY.finditer(raw))


# People paste a password with its `/` unescaped. That is tried only where no plain one ends at a likely host.
_PASSWORD = rb"[^\s/\"`<>]+(?=@(?:[\w-]++[.:]|localhost))|(?!\d*+/|port/)[^\s?\"`<>]{1,100}(?<!/)(?=@\w)|[^\s/\"`<>]+"
_USER_INFO = re.compile(rb"://(?P<user>[^\s/:@\"'<>?#\[]*+)(?::(?P<password>%b))?@(?=[\w\[$<{])" % _PASSWORD)
_PORT = re.compile(r"\d+[?#,)\]|]")


def _in_urls(text: str, raw: bytes) -> Iterator[Secret]:
    if b"@" in raw:
        for match in _USER_INFO.finditer(raw):
            start, end = match.span("password" if match["password"] else "user")
            value = text[start:end]
            if (not _PORT.match(value) if match["password"] else _is_random(value, 20)) and not _stands_in(value):
                yield Secret("credentials in a URL", start, end)


_HEADERS = [
    ("bearer token", b"bearer", re.compile(rb"bearer[ \t]++([\w.~+/-]*[\w~+/-]=*)"), 12),
    ("credentials in a header", b"authorization", re.compile(rb"authorization\W{1,5}(?:basic|token) ([\w+/-]+=*)"), 8),
]


def _in_headers(text: str, lower: bytes) -> Iterator[Secret]:
    for kind, start, pattern, shortest in _HEADERS:
        if start in lower:
            for match in pattern.finditer(lower):
                value = text[match.start(1) : match.end(1)]
                sent = b"authorization" in lower[max(0, match.start() - 20) : match.start(1)]
                if (_is_random(value, shortest) or (sent and _is_unusual(value))) and not _stands_in(value):
                    yield Secret(kind, *match.span(1))


_ARGUMENT = rb"""(?:'([^'\n]{1,200})'|"([^"\n]{1,200})"|([^\s'"`;&|]{1,200}))"""
_COMMANDS = [
    (program.encode(), re.compile(rf"{program}[^\n;&|`]{{0,300}}? ".encode() + option + _ARGUMENT))
    for program, option in (
        ("mysql", rb"-p"),
        ("mariadb", rb"-p"),
        ("sshpass", rb"-p ?"),
        ("docker login", rb"-p "),
        ("podman login", rb"-p "),
        ("redis-cli", rb"-a "),
        ("curl", rb"""(?:-u ?|--user[ =])['"]?[^\s:'"]{1,100}:"""),
        ("curl", rb"""['"]cookie: ?[\w.-]{1,60}="""),
    )
]


def _in_commands(text: str, lower: bytes) -> Iterator[Secret]:
    """The short options by which some programs take a password. A number there is a port."""
    for program, pattern in _COMMANDS:
        for match in pattern.finditer(lower) if program in lower else ():
            start, end = match.span(match.lastindex or 0)
            if not text[start:end].isdigit() and _is_secret("password", text[start:end], literal=True):
                yield Secret("password", start, end)


def _key(*uses: str) -> str:
    return "key(?:{})".format("|".join(rf"(?<={use}key)|(?<={use}[ _.-]key)" for use in uses))


_NAMES = [
    ("password", "pass", r"pass(?:word|wd|phrase|(?<=[_-]pass))"),
    ("password", "pwd", r"pwd(?<=[_;]pwd)"),
    ("AWS secret key", "secret", r"secret(?:[ _-]?access[ _-]?key|(?<=aws[ _]secret)(?:[ _]key)?)"),
    ("API key", "key", _key("api")),
    ("secret", "secret", r"secret(?:[ _-]?key(?:_base)?)?"),
    ("key", "key", _key("access", "private", "signing", "encryption", "master", "account", "auth", "app", "llm")),
    ("token", "token", r"token(?<!page_token)(?<!pagetoken)(?<!next_token)(?<!nexttoken)"),
]
_GIVEN = (
    r"(?P<sign>(?:\\?[\"'`*\]]){0,3}+[ \t]*+(?::[ ]?str[ ]?=|:=|=>|=(?!=)|:(?!:))(?:\*\*(?=[ ]))?"
    r"|[ ](?:is|to):?(?=[ ])|[ ])(?P<gap>[ \t]*+)"
)
_VALUE = re.compile(
    r"(?P<quote>\\?[\"'`])(?P<quoted>(?:\\.|[^\\\r\n]){1,512}?)(?P=quote)"
    r"|[\"'`“‘]?(?P<bare>(?:(?![&;,][\w-]{1,40}=|\\[nr\"]|\]\(|</)[^\s\"'`“”‘’，。、；])++)"
)
_ASSIGNMENTS = [(kind, start.encode(), re.compile((name + _GIVEN).encode())) for kind, start, name in _NAMES]
_KEYS = [(kind, re.compile(rf"{name}\Z")) for kind, _, name in _NAMES]
_YAML_KEY = re.compile(r"(?m)^[ ]*[a-z_]*\Z")
_YAML_WORD = re.compile(r"[a-z-]{6,60}(?<!ed)[ ]{0,40}(?:[\r\n#]|\Z)")
_FLAG = re.compile(rb"(?<![\w-])--[\w-]*\Z")


def _named(text: str, lower: bytes) -> Iterator[Secret]:
    for kind, word, pattern in _ASSIGNMENTS:
        at = lower.find(word)
        while at >= 0 and (name := pattern.search(lower, at)):
            at, sign = name.end(), name["sign"]
            before = lower[max(0, name.start() - 40) : name.start()]
            is_loose = sign == b" " and not _FLAG.search(before)
            if is_loose and kind not in ("API key", "AWS secret key"):
                continue
            if not (value := _VALUE.match(text, at)):
                continue
            if value["quote"]:
                start, end = value.span("quoted")
            else:
                start = value.start("bare")
                end = start + len(value["bare"].rstrip(".,;:)]}>|\\"))
            literal = b"is" not in sign and b"to" not in sign and (bool(value["quote"]) or _is_setting(text, name))
            if _is_secret(kind, text[start:end], literal=literal) and (not is_loose or _is_random(text[start:end], 20)):
                yield Secret(kind, start, end)
                at = end
            elif end - start > 512:
                at = end


def _is_setting(text: str, name: re.Match[bytes]) -> bool:
    """Whether the name and its sign are written as in an env or YAML file, and not as in a sentence or in code."""
    word = text[name.start() : name.start("sign")]
    if name["sign"] != b":":
        return name["sign"] == b"=" and not name["gap"]
    starts_line = _YAML_KEY.search(text, max(0, name.start() - 40), name.start())
    return word.isupper() or bool(word.islower() and starts_line and _YAML_WORD.match(text, name.end()))


def _kind_under(name: str, value: str) -> str | None:
    kind = next((kind for kind, pattern in _KEYS if pattern.search(name.lower())), None)
    return kind if kind and _is_secret(kind, value, literal=True) else None


def _is_secret(kind: str, value: str, *, literal: bool) -> bool:
    """`literal` says that the value is written as data (quoted, or as in an env file), so even a plain word counts."""
    if len(value) < 4 or _stands_in(value) or _REFERENCE.match(value):
        return False
    if kind in ("token", "key"):
        return _is_random(value, 12)
    if " " in value:
        return literal and kind == "password" and value.isascii() and not _PROSE.search(value)
    if _DESCRIPTION.fullmatch(value):
        return False
    is_word = value.isascii() or value[-1].isdigit()
    return _is_unusual(value) or (literal and is_word and (kind in ("password", "API key") or len(value) >= 8))


_STAND_IN = re.compile(
    r"""(?ix) \[REDACTED | \.\.\. | … | \$\{ | \$\( | \{\{ | ^%(?:\(|s$|\w+%$) | ^\#\{
    | ^[<{\[(][\w .,:/|<>{}\[\]()-]*$
    | ^\$(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+|env:\w+)$ | ^[\W_]*$ | \*\*\* | ^x+$ | (?:^|[_-])x{4}
    | ^(?:your|insert|replace|enter)(?:[ _-]|(?-i:[A-Z])|pass|api|key|token|secret) | [_-]your[_-] | [_-]here$
    | ^(?:(?:my|the|a|an|some|new|old|db|user|api|access|auth|client|secret)[_-]?){0,3}
       (?:pass(?:word|wd|phrase)?|pwd?|token|key)$
    | ^(?:change[_-]?(?:me|it)|placeholder|redacted|example|dummy)$"""
)
_REFERENCE = re.compile(
    r"""(?x) (?:[A-Za-z_.]{1,80}|[a-z_][a-z0-9_]{0,30}[._][\w.]{1,50})[(\[][\w.,:\[\]()=-]*$
    | [A-Za-z_]{1,30}(?:\??\.[A-Za-z_]{1,30}\d?)+!?$ | [A-Z]+(?:_[A-Z]+\d?)+$
    | (?i:[a-z_-]{1,30}[_-](?:password|passwd|secret|token|key))$
    | [a-z][a-z0-9+]{1,15}:// | (?:~|\.{1,2})/ | /[a-z._-]+(?:/|$) | [A-Z]:\\ | (?:env|file|vault|arn):"""
)
_DESCRIPTION = re.compile(
    r"""(?ix) required|optional|none|null|nil|true|false|undefined|unset|empty|blank|hidden|masked|string|text|value
    | default|enabled|disabled|prompt|todo|unknown|missing|invalid|incorrect|wrong|expired|hashed|encrypted|test
    | mandatory|forgotten|protected|varchar|integer|boolean|object|unchanged|generated|random|pending
    | (?:argon2|sha-?\d|md5|pbkdf2|bcrypt|scrypt|aes-?\d|rsa-?\d|[hre]s256|ed25519|base64|utf-?8|oauth2)[\w-]{0,12}
    | 1password | \d{1,3}[+-][\w+-]{0,12} | \d{1,3}(?:chars?|bits?|bytes?|days?) | \d{4}-\d\d-\d\d | v\d+(?:\.\d+)+"""
)
_PROSE = re.compile(
    r"(?i)^\W|\W$|\b(?:pass\w*|the|an?|is|are|be|to|of|in|for|or|and|not?|see|must|should|your?|at|too|de)\b"
)
_NAME = re.compile(r"(?:[A-Z]?[a-z]{2,19}+(?![a-z])|[A-Z]{2,5}(?![a-z])|[_/.'’-])++[A-Z]?[!?*]*")
_MIXED = re.compile(r"\d|[a-z][A-Z].*[a-z][A-Z]")


def _stands_in(value: str) -> bool:
    """A placeholder, a variable, or what is left of a secret."""
    return bool(_STAND_IN.search(value))


def _is_unusual(value: str) -> bool:
    """Not what a sentence would go on with."""
    if len(value) < 6 or _NAME.fullmatch(value) or sum(not character.isascii() for character in value[:64]) > 2:
        return False
    return bool(_MIXED.search(value[:64]) or re.search(r"\w[!@#$%^&*+]+\w", value)) or _is_run(value)


def _is_random(value: str, shortest: int) -> bool:
    return len(value) >= shortest and " " not in value and _is_unusual(value) and not _WORDS.fullmatch(value)


def _is_run(value: str) -> bool:
    return len(value) >= 20 and value.isalpha()
