"""The statements in free text that are worth remembering."""

import re
from collections.abc import Iterator

from vault_memory.model.text import caseless, lines_of
from vault_memory.notes.document import parse_document
from vault_memory.notes.structure import Block, Span, scan
from vault_memory.notes.syntax.markup import HTML_MARKUP

_LONGEST = 600
_FEWEST_WORDS = 3
_MARKERS = re.compile(r"^[\s>]*(?:(?:[-*+]|\d{1,9}[.)])\s+)*(?:\[.\]\s+)?")
_STEP = re.compile(r"[\s>]*\d{1,9}[.)]\s")
_SPEAKER = re.compile(r"(?:\[?\d\d?:\d\d(?::\d\d)?\]? )?(?:<[\w.-]{1,30}>|\**(\w{1,20}(?: [A-Z]\w{0,20})?)\**:\**) ")
_LABELS = re.compile(r"decision|decided|agreed|rule|lesson|gotcha|important|warning|todo|action|til", re.IGNORECASE)
_ROLES = re.compile(r"user|assistant|human|ai|agent|me|you", re.IGNORECASE)
_ROLL_CALL = re.compile(r"\W{0,4}(?:attendees|present|participants|agenda|date|time|from|to|cc|subject)\W{0,2}:", re.I)
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<=[.!?]) |(?<=[。！？])")
_FILLER = re.compile(
    r"^(?:(?:ok(?:ay)?|yes|yeah|yep|no|nope|sure|right|well|so|also|oh|hmm|btw|anyway|great|cool|thanks)[,!] )+",
    re.IGNORECASE,
)
_CHATTER = re.compile(
    r"(?:hi|hello|hey|thanks|thank you|thx|cheers|bye|good (?:morning|afternoon|night|point|idea|question)|morning all"
    r"|sounds (?:good|great)|looks good|makes sense|see you|talk (?:to you|soon|later)|have a (?:good|great|nice)"
    r"|no (?:problem|worries)|sorry|lol|haha|got it|will do|let me|let's (?:see|start|get started|move on)|hope"
    r"|i (?:agree|see|hope|don't know|have no idea)|i'll (?:check|take a look|be)|you're (?:welcome|right)|happy to"
    r"|here (?:is|are)|here's|(?:can|could|would) you|(?:what|how|why|where) (?:is|are|do|does|did|about))\b",
    re.IGNORECASE,
)
_DEPENDENT = re.compile(
    r"(?:it|its|they|he|she|but|because|otherwise|then|which"
    r"|(?:this|that|these|those)(?='s| (?:is|are|was|were|means|will|would|makes|way)\b))\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]{1,2}|[^\W\d_][\w'./:-]*")
_NAMES = re.compile(r"!?\[\[[^\[\]]*\]\]|!?\[[^\[\]]*\]\([^()]*\)|https?://\S+|`[^`]*`|#[\w/-]+")


def propose(text: str) -> list[str]:
    """The distinct statements of prose and lists, in order and in their own words.

    Frontmatter, headings, code, tables, comments, questions and small talk are left out. A sentence that leans on the
    one before ("It ...") stays with it, and so do numbered steps with the line that introduces them.
    """
    found: dict[str, str] = {}
    for passage, whole in _passages(parse_document(text).body):
        for statement in [passage] if whole else _statements(passage):
            found.setdefault(caseless(statement).rstrip(".!"), statement)
    return list(found.values())


def _passages(body: str) -> Iterator[tuple[str, bool]]:
    """Each paragraph, item or turn of a chat on one line, and whether it is a procedure, to be kept whole."""
    structure = scan(body)
    lines = lines_of(_without_comments(body, structure.muted))
    blocks = structure.blocks
    speakers = _speakers(lines)
    at = 0
    while at < len(blocks):
        block, at = blocks[at], at + 1
        if block.kind not in ("paragraph", "item"):
            continue
        turns = _turns(lines[block.line : block.end_line], speakers)
        steps: list[str] = []
        while turns[-1].endswith(":") and at < len(blocks) and _is_step(blocks[at], lines):
            steps.append(f"{len(steps) + 1}. {' '.join(_turns(lines[blocks[at].line : blocks[at].end_line], set()))}")
            at += 1
        procedure = " ".join([turns.pop(), *steps]) if steps else None
        yield from ((turn, False) for turn in turns)
        if procedure:
            yield procedure, True


def _is_step(block: Block, lines: list[str]) -> bool:
    return block.kind == "item" and _STEP.match(lines[block.line]) is not None


def _without_comments(body: str, muted: list[Span]) -> str:
    """Blanks comments and block ids, and keeps the lines. Other muted spans, such as a link's address, stay."""
    kept, at = [], 0
    for start, end in muted:
        if body.startswith(("%%", "<!--", "^", " ^"), start):
            kept += [body[at:start], re.sub(r"[^\r\n]+", " ", body[start:end])]
            at = end
    return "".join([*kept, body[at:]])


def _speakers(lines: list[str]) -> set[str]:
    """The words before a colon that are who speaks, and not what is spoken of: roles, and those that come again."""
    seen: set[str] = set()
    speakers = set()
    for name in (match[1] for line in lines if (match := _SPEAKER.match(_MARKERS.sub("", line))) and match[1]):
        if (name in seen or _ROLES.fullmatch(name)) and not _LABELS.fullmatch(name):
            speakers.add(name)
        seen.add(name)
    return speakers


def _turns(lines: list[str], speakers: set[str]) -> list[str]:
    turns: list[list[str]] = [[]]
    for line in (" ".join(_MARKERS.sub("", line).split()) for line in lines):
        if line.startswith("[!"):
            continue
        if label := _SPEAKER.match(line):
            spoken = label[1] in speakers or not line.lstrip("*")[0].isalpha()
            turns.append([line[label.end() :] if spoken else line])
        else:
            turns[-1].append(line)
    return [" ".join(turn).strip() for turn in turns]


def _statements(passage: str) -> list[str]:
    statements: list[str] = []
    follows = False
    for sentence in _SENTENCE_END.split(passage):
        statement = _FILLER.sub("", sentence.strip())
        if not _is_statement(statement):
            follows = False
        elif not _DEPENDENT.match(statement):
            statements.append(statement)
            follows = True
        elif follows := follows and len(statements[-1]) + len(statement) < _LONGEST:
            statements[-1] += f" {statement}"
    return statements


def _is_statement(sentence: str) -> bool:
    if len(sentence) > _LONGEST or sentence.rstrip("*_\"')!").endswith(("?", "？", ":")):
        return False
    if _CHATTER.match(sentence.replace("’", "'")) or _ROLL_CALL.match(sentence):
        return False
    prose, names = _NAMES.subn(" ", HTML_MARKUP.sub(" ", sentence))
    words = _WORD.findall(prose)
    is_title = all(word.istitle() for word in words)
    return not is_title and len(words) + min(names, 1) >= _FEWEST_WORDS
