"""The things that a text names, spelled the same way in a memory and in a question about it.

Precision comes before recall. Files, endpoints, code names, variables and branches keep their case; tickets are upper
case, and the rest lower. Every repetition in a pattern is bounded, so the time is linear.
"""

import re
from collections.abc import Iterator

from vault_memory.index.english import FUNCTION_WORDS
from vault_memory.memory.inference.ordinary import NOT_NAMES, NOT_PEOPLE, NOT_SERVICES, NOT_TABLES, NOT_TICKETS
from vault_memory.memory.inference.software import ALIASES, ALSO_WORDS, RUNNERS, SUBCOMMANDS, software_named

_Found = Iterator[tuple[int, str]]
"""Pairs of an offset in the text and the entity that is named there."""

_MOST = 20

_URL = re.compile(r"\b[a-z]{2,12}://[^\s)>\]`]{1,2000}|(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}\.[a-z][\w.-]{1,100}")
_PATH = re.compile(r"(?<![\w./\\~@-])[\w./\\~@-]{3,240}(?![\w./\\~@-])")
_FILE_NAME = re.compile(
    r"[\w.-]*[\w-]\.(?:pyi?|ipynb|[cm]?[jt]sx?|vue|svelte|go|rs|rb|erb|php|java|kts?|scala|swift|cs|cpp|cc|hpp|exs?|lua"
    r"|dart|sh|ps1|sql|proto|graphql|prisma|tf|tfvars|json[cl]?|ya?ml|toml|ini|cfg|conf|lock|xml|gradle|properties"
    r"|html?|s?css|mdx?|rst|txt|csv|pdf|png|svg|pem|mod)|[\w-]{2,}\.[ch]"
    r"|(?:Docker|Make|Gem|Proc|Rake|Jenkins|[Jj]ust)file(?:\.\w+)?|CODEOWNERS"
    r"|\.(?:env(?:\.\w+)?|\w+rc|\w+ignore|editorconfig|gitattributes)"
)
_HOST = re.compile(r"[\w.-]+\.(?:com|org|net|io|dev)/")
_ROUTE = re.compile(
    r"(?:\b(?P<before>GET|POST|PUT|PATCH|DELETE|HEAD|(?i:endpoint|route)):? `?|(?<![\w/.~:<*}>)\]-]))"
    r"(?P<path>/[A-Za-z][\w/{}<>:.-]{0,200})(?P<after>`? (?:endpoint|route)\b)?"
)
_API = re.compile(r"/(?:api|v\d+|graphql|oauth|webhooks?|healthz?)(?:/|$)")
_PARAMETER = re.compile(r"(?<=/)(?::(\w+)|<(?:\w+:)?(\w+)>)")

_NAME = r"[A-Za-z_]\w{0,63}"
_SQL_NAME = rf"[`\"]?(?:\w{{1,63}}\.)?({_NAME})"
_TABLE = r"`? (?:db |database )?table\b(?! (?:of|below|above|cells?|headers?|view|editor))"
_TABLES = (
    re.compile(rf"(?:\b(?:[Tt]he|[Oo]ur|to|in|on|from|into) |`)(?:new )?({_NAME})(?<![^e]ed)(?<!ive){_TABLE}"),
    re.compile(rf"\b({_NAME})`?,? and `?({_NAME})`? tables\b"),
    re.compile(rf"\b([A-Za-z]\w{{1,62}}s|[a-z]{{1,30}}_\w{{1,32}}){_TABLE}"),
    re.compile(rf"\b[Tt]able:? (?:[`\"']|named |called |(?=[a-z]{{1,30}}_))`?({_NAME})"),
    re.compile(r"\b(?:to|in|on|from|into) table ([a-z]\w{1,63})"),
    re.compile(rf"\b(?:FROM|JOIN|INTO|TABLE(?: IF(?: NOT)? EXISTS)?) {_SQL_NAME}"),
    re.compile(rf"\b(?:insert into|(?:alter|create|drop|truncate) table) {_SQL_NAME}", re.IGNORECASE),
    re.compile(rf"\bfrom {_SQL_NAME} where\b|\bupdate {_SQL_NAME} set\b", re.IGNORECASE),
)
_CODE_NAME = r"(?:[a-z]{1,30}(?:_[a-z0-9]|[A-Z])\w{0,60})"
_FUNCTIONS = (
    re.compile(rf"\b({_NAME})\(\)"),
    re.compile(rf"\b({_CODE_NAME})(?:\(|`? (?:function|method|helper|hook)\b)"),
    re.compile(rf"\b(?:function|method|def|fn|func) `?({_CODE_NAME}|{_NAME}(?=[(`]))"),
    re.compile(rf"`({_NAME})` (?:function|method)\b"),
    re.compile(r"\b((?:get|set|is|has|use|create|update|delete|fetch|load|parse|send|handle|build)[A-Z][a-z]\w{1,60})"),
)
_CLASSES = (
    re.compile(r"\b(?:class|struct|interface) `?([A-Z][a-z]\w{0,62})"),
    re.compile(r"\b([A-Z][a-z]\w{0,62})`? (?:class|struct)\b"),
    re.compile(
        r"\b([A-Z][A-Za-z0-9]{1,50}(?:Error|Exception|Service|Controller|Manager|Handler|Repository|Factory|Builder"
        r"|Client|Provider|Middleware|Adapter|Model|View|Serializer|Validator|Store|Config|Job|Worker|Parser|Policy))\b"
    ),
    re.compile(r"\b([A-Z][a-z]{1,30}[A-Z][a-z]\w{0,40})(?:\.|::|#)\w{1,64}\("),
)
_VARIABLE = r"[A-Z][A-Z0-9_]{1,63}"
_VARIABLES = (
    re.compile(rf"(?:\$\{{?|\benv\.|\bexport |\b(?:environ\[|getenv\()[\"']|\b(?:env var|variable) `?)({_VARIABLE})\b"),
    re.compile(rf"\b({_VARIABLE})`? env(?:ironment)? ?var"),
    re.compile(r"\b([A-Z][A-Z0-9]{0,30}_[A-Z0-9_]{1,60})=\S"),
    re.compile(
        r"\b([A-Z][A-Z0-9_]{0,60}_(?:URL|URI|DSN|KEY|TOKEN|SECRET|PASSWORD|HOST|PORT|ENV|HOME|PATH|DIR|REGION|LEVEL"
        r"|USER|PROFILE|PROXY|DEBUG|ENABLED|BUCKET|ENDPOINT|OPTIONS|OPTS))\b"
    ),
)
_SERVICES = (
    re.compile(r"(?<![\w-])([a-z][a-z0-9-]{1,40})[-_](?:service|svc)\b(?!-)"),
    re.compile(
        r"(?:\b(?:the|our)\s|^|(?<=[.:;] ))`?([a-z][a-z0-9-]{1,40})`? (?:micro)?service\b(?! (?:account|worker|mesh))",
        re.IGNORECASE | re.MULTILINE,
    ),
)
_TRUNK = "main|master|develop|trunk"
_BRANCHES = (
    re.compile(
        r"(?<![\w/.-])((?:feature|feat|fix|bugfix|hotfix|release|chore)/(?=[a-zA-Z]{0,40}[\d_-])[\w./-]{0,80}\w)"
    ),
    re.compile(r"\b[Bb]ranch:? (?:`([\w./-]{1,80})`|([\w-]{1,40}/[\w./-]{0,80}\w))"),
    re.compile(r"(?:`([\w./-]{1,80})`|(?<![\w/.-])([\w-]{1,40}/[\w./-]{1,80})) branch\b"),
    re.compile(rf"\b({_TRUNK}|dev|staging) branch\b|\b(?:branch(?: off)? |origin/)({_TRUNK})\b"),
    re.compile(rf"\b(?i:push|merg|rebas|commit)\w{{0,4}} (?:\w{{1,12}} )?(?:to|into|onto|on|from) `?({_TRUNK})\b"),
)
_TICKET = re.compile(r"(?<![\w-])([A-Z]{2,10})-\d{1,6}(?![\w-]|\.\d)")
_NUMBERED = re.compile(
    r"\b(?:(?:issue|ticket|PR|MR|pull request) #?|(?:bug|fix(?:e[sd])?|close[sd]|resolve[sd]|see|in|by) #)(\d{1,6})\b",
    re.IGNORECASE,
)
_PERSON = r"([A-Z][a-zà-ÿ]{1,20})\b"
_PEOPLE = (
    re.compile(r"(?<![^\s(])@([A-Za-z][\w-]{1,38})(?![\w/(-]|\.\w)"),
    re.compile(rf"\b(?i:ask|asked|ping|cc|(?:talk|talked|spoke|met|paired) (?:to|with)|assigned to) {_PERSON}"),
    re.compile(rf"\b(?:reviewed by|approved by|reported by) {_PERSON}"),
    re.compile(rf"\b{_PERSON}(?: [A-Z][a-z]{{1,20}})? (?:said|asked|mentioned|suggested|told|prefers|thinks|joined)\b"),
)
_WORD = re.compile(r"(?<![\w./-])[A-Za-z][\w-]{0,30}(?:\.js)?(?![\w-]|\.\w)")
_PACKAGES = (
    re.compile(r"(?:\b[Tt]he |`)([a-z][\w-]{1,40})`? (?:crate|gem)\b|`([a-z][\w-]{1,40})` (?:library|package)\b"),
    re.compile(r"\b(?:pip install|npm install|(?:uv|yarn|pnpm|cargo|poetry) add) ([a-z][\w-]{1,40})"),
)
_COMMAND = re.compile(
    rf"(`|\b[Rr]un |\$ )?(?<![\w./-])({'|'.join(sorted(RUNNERS))}) (?=((?:run )?[a-z][\w:-]{{0,40}})(?![\w/]|\.\w))"
)


def entities_in(text: str) -> list[str]:
    """Returns the first 20 entities that a text names, each as `type:name`, in the order of the text."""
    text = _without_addresses(text)
    found = [
        *((at, f"file:{path}") for at, path in _files(text)),
        *_endpoints(text),
        *_named("table", _TABLES, text, NOT_TABLES, lower=True),
        *_named("function", _FUNCTIONS, text),
        *_named("class", _CLASSES, text, NOT_NAMES),
        *_named("env", _VARIABLES, text),
        *_named("service", _SERVICES, text, NOT_SERVICES, lower=True),
        *(one for one in _named("branch", _BRANCHES, text) if not _is_file(one[1].removeprefix("branch:"))),
        *_named("person", _PEOPLE, text, NOT_PEOPLE, lower=True),
        *_named("library", _PACKAGES, text, NOT_NAMES, lower=True),
        *((match.start(), f"ticket:{match[0]}") for match in _TICKET.finditer(text) if match[1] not in NOT_TICKETS),
        *((match.start(), f"ticket:#{match[1]}") for match in _NUMBERED.finditer(text)),
        *_commands(text),
        *_software(text),
    ]
    return _first(found)


def refs_in(text: str) -> list[str]:
    """The first 20 file paths, with forward slashes and without `./` or a line number."""
    return _first(list(_files(_without_addresses(text))))


def _first(found: list[tuple[int, str]]) -> list[str]:
    return list(dict.fromkeys(name for _, name in sorted(found)))[:_MOST]


def _without_addresses(text: str) -> str:
    return _URL.sub("…", text)


def _named(
    kind: str, patterns: tuple[re.Pattern[str], ...], text: str, but: frozenset[str] = frozenset(), lower: bool = False
) -> _Found:
    for match in (match for pattern in patterns for match in pattern.finditer(text)):
        for group, name in enumerate(match.groups(), 1):
            if name and name.lower() not in but:
                # "The Redis service" is the tool, by its one name.
                known = lower and software_named(name, surely=kind == "library")
                yield match.start(group), known or f"{kind}:{name.lower() if lower else name}"


def _is_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return bool(_FILE_NAME.fullmatch(name)) and name.lower() not in ALIASES and not _HOST.match(path)


def _files(text: str) -> _Found:
    for match in _PATH.finditer(text):
        path = match[0].rstrip(".-").replace("\\", "/").removeprefix("./").removeprefix("@")
        if _is_file(path) and not _API.match(path) and not text.endswith(("GET ", "POST "), 0, match.start()):
            yield match.start(), path


def _endpoints(text: str) -> _Found:
    for match in _ROUTE.finditer(text):
        path = match["path"].rstrip(".:/")
        if match["before"] or match["after"] or _API.match(path):
            yield match.start("path"), "endpoint:" + _PARAMETER.sub(lambda one: f"{{{one[1] or one[2]}}}", path)


def _commands(text: str) -> _Found:
    for match in _COMMAND.finditer(text):
        marked, program, task = match.groups()
        if task.startswith("run ") and task[4:] in FUNCTION_WORDS:
            task = "run"
        if task.partition(" ")[0] in SUBCOMMANDS.get(program, ()) or (marked and task not in FUNCTION_WORDS):
            yield match.start(2), f"command:{program} {task.rstrip(':-')}"
            if known := software_named(program, surely=True):
                yield match.start(2), known


def _software(text: str) -> _Found:
    for match in _WORD.finditer(text):
        at = match.start()
        named = match[0] in ALSO_WORDS and at > 1 and text[at - 1] == " " and text[at - 2] not in ".!?:-*#> \n"
        if known := software_named(match[0], surely=named):
            yield at, known
