"""The English wordings that speak for a kind, a subtype, a severity or an importance. They read lower-case text."""

import re

ACTIONS = (
    "add|apply|build|bump|change|check|clone|commit|configure|connect|copy|create|delete|deploy|disable|edit|enable"
    "|generate|implement|install|merge|migrate|open|publish|pull|push|rebase|register|remove|rename|reset|restart"
    "|restore|roll back|rotate|run|set up|set|start|stop|tag|update|upgrade|verify|wait|write"
)
SYMPTOMS = (
    r"(?<!without )(?<!no )(?<!handle )errors?(?! (?:handling|messages?|codes?|rate|budget|pages?))|exception"
    r"|traceback|bug|crash\w*|fail(?:s|ed|ing|ures?)?|broken?|breaks|flak[ye]\w*|hang(?:s|ing)|stuck|freezes"
    r"|leak\w*|deadlocks?|segfault|panics?|tim(?:es|ed|ing) out|slow|wrong|corrupt\w*|denied|refused|missing|undefined"
    r"|oom\w*|race condition|exit code|regression|twice|stop(?:s|ped) working|not found|no space|[45]\d\ds"
)
_START = r"(?:^|[.;:!] |\n)(?:[-*] )?(?:please )?"
_WHEN = (
    r"yesterday|today|tonight|this (?:morning|afternoon|week)|last (?:night|week|month|year|sprint|\w+day)|\w+ ago"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|\d{4}-\d\d-\d\d"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)? \d{1,4}"
)
_TALK = r"talked|spoke|discussed|chatted|(?:met|meeting|call|sync|chat) (?:with|w)|said|mentioned|told|asked"
_RESULT = (
    r"passed|succeeded|failed|finished|completed|result(?:s|ed)?|benchmark|experiment|tried|trial|improved|reduced"
)
_LIKES = "like|love|enjoy|want|favou?r"
_HINDSIGHT = r"lessons?|learn(?:ed|t)|hindsight|takeaway|next time|in retrospect"
_COMMAND = r"`[a-z][\w-]* [^`]{1,80}`|(?<!\S)--?[a-z][\w-]*"
_REPLIES = (
    r"answers?|repl(?:y|ies)|respon(?:d|ses)|explain|explanations?|concise|brief|verbose|tone|jargon|summar(?:y|ies)"
    r"|emojis?|bullets?|(?:tell|show|ask|ping|call|message) me"
)

_KINDS: dict[str, dict[str, float]] = {
    "decision": {
        r"\b(?:decided|decision|chose|chosen|opted|settled on|agreed|picked|adr|verdict|ruled out|rejected)\b": 3,
        r"\b(?:going|go|went|stick(?:ing)?|staying) (?:with|w/|for)|\bin favou?r of\b|\bin place of\b": 2,
        r"\b(?:simpler|cheaper|easier|safer|better) than\b|\bpostpone": 0.8,
        r"\b(?:we'll|we will|we won't|let's|from now on|going forward|approved)\b": 1.5,
        r"^(?:we're |we are )?(?:adopt|switch|mov|dropp|keep|replac|standardi[sz]|migrat|deprecat|postpon)ing\b": 2,
        r"\b(?:instead of|rather than|trade-?off|worth it|for now)\b": 1,
        r"\b(?:because|since|so that)\b": 0.6,
    },
    "constraint": {
        rf"\b(?:must|mustn't|shall)\b|{_START}(?:never|do not|don't|dont)\b": 3,
        r"\b(?:forbidden|prohibited|banned|not (?:allowed|permitted)|may not|mandatory|off.limits|hard limit)\b": 3,
        rf"{_START}always (?:{ACTIONS})\b": 2.5,
        rf"{_START}(?:always|avoid|no|only|nothing|nobody)\b": 1.8,
        r"\b(?:should|shouldn't|(?:has|have|needs?) to|required?|requires|restricted|at (?:most|least)|exceed)\b": 1.4,
        r"\b(?:never|cannot|can't|policy|rule|approvals?|compliance|without (?:asking|an?))\b": 0.8,
        r"^(?:all|every)\b": 0.5,
    },
    "preference": {
        r"\b(?:prefer(?:s|red|ence)?|favou?rites?|(?:would|'d) rather|a fan of|dislikes?|hates?|can't stand)\b": 3,
        rf"(?:\b(?:i|we|user|he|she) (?:really |don't |doesn't )?|^)(?:{_LIKES})s?\b": 2.5,
        r"\b(?:please|pls|imo|imho|nicer|cleaner|taste)\b|\bi (?:always |usually )?use\b": 1.5,
        r"^[\w -]{1,30}(?: over | > |, not )[\w -]{1,30}$": 1.5,
        rf"\b(?:{_REPLIES})\b": 1,
        r"\b(?:me|my)\b": 0.5,
    },
    "artifact": {
        r"\b(?:columns?|fields|props|defines|contains|holds|exposes|exports|implements|wraps|returns)\b": 0.8,
        r"\b(?:(?:is|are|lives?|defined|located|kept|documented) (?:in|at|under))\b": 0.4,
        r"\b(?:component|module|script|folder|directory|dashboard|diagram|spec|wiki|hook|helpers?)\b": 0.6,
        r"^`?[\w.-]{1,40}/[\w./-]{1,100}": 1,
    },
    "procedure": {
        r"^(?:how to|steps?\b|to (?!be\b)\w+\b[^.:,]{0,80}[:,])|\b1[.)] .{1,300}\b2[.)] ": 3,
        r"\b(?:steps|procedure|workflow|checklist|flow|process (?:for|is|to)|convention|pattern)\b": 1,
        r"\bthen\b|(?:->|→)[^>→]{1,80}(?:->|→)": 1.5,
        rf"(?:[,:] |\band )(?:{ACTIONS})\b": 1,
        rf"(?:[,:] |\band )(?:{ACTIONS})\b.{{1,100}}(?:, |\band )(?:{ACTIONS})\b": 1,
        rf"^(?:{ACTIONS}|use|first|before|after|for each)\b": 0.8,
        r"\bby \w+ing\b": 0.7,
        _COMMAND: 1.6,
    },
    "event": {
        rf"\b(?:{_WHEN})\b": 1.8,
        r"^(?:we |i )?(?:just )?(?:\w{2,}[^e\W]ed|ran|sent|built|wrote|took|set up)\b": 1.3,
        r"\b(?:deployed|released|shipped|launched|merged|upgraded|migrated|joined|left the|happened)\b": 1,
        r"\b(?:outage|incident|was down|went (?:live|down))\b|\bat \d\d?:\d\d\b": 1,
        rf"\b(?:{_TALK})\b": 2,
        rf"\b(?:{_RESULT})\b": 1.3,
    },
    "lesson": {
        rf"\b(?:{_HINDSIGHT}|turn(?:s|ed) out|root cause|gotcha|pitfall|til|beware|careful|watch out|culprit)\b": 3,
        r"\b(?:caused by|due to|fix(?:ed|es)? (?:it|by|with|was|is|the)|the fix|solved|resolved by|workaround)\b": 2,
        rf"\b(?:{SYMPTOMS})\b": 1.3,
        r"\b(?:silently|unless|otherwise|actually|really|surprisingly|ignores)\b": 0.8,
        r"^(?:if|when)\b|\bbecause\b": 0.5,
    },
}
KIND_CUES = {kind: [(re.compile(cue), weight) for cue, weight in cues.items()] for kind, cues in _KINDS.items()}
"""Each cue that a text holds adds its weight. 3 is enough to be sure."""

_SUBTYPES = {
    "fact": {
        "user": r"^(?:the )?(?:user(?:'s| is| has| works| lives| knows)|i|i'm|my|he|she)\b",
        "domain": r"\b(?:stands for|refers to|is defined as|short for|means)\b|^an? [\w -]{1,30} is (?:an?|the|any)\b",
        "environment": (
            r"\b(?:staging|prod|production|localhost|port \d+|cluster|runners?|machine|laptop|server|env|environment"
            r"|ubuntu|debian|macos|windows|linux|v?cpus?|gpu|ram|\d+\.\d+\.\d+\.\d+|(?:us|eu|ap)-[a-z]+-\d)\b"
        ),
    },
    "preference": {
        "communication": rf"\b(?:{_REPLIES})\b",
        "tools": r"\b(?:editor|ide|shell|terminal|debugger|browser|package manager|keybindings|tools?|cli)\b",
    },
    "procedure": {"pattern": r"\b(?:pattern|convention|idiom)\b", "tool_usage": _COMMAND},
    "event": {"conversation": rf"\b(?:{_TALK})\b", "outcome": rf"\b(?:{_RESULT})\b"},
    "lesson": {"debugging": rf"\b(?:{SYMPTOMS})\b", "pattern": rf"\b(?:{_HINDSIGHT})\b"},
}
SUBTYPE_CUES = {kind: {name: re.compile(cue) for name, cue in cues.items()} for kind, cues in _SUBTYPES.items()}
"""For each kind, the first that a text holds gives its subtype."""

SEQUENCE = re.compile(r"\bthen\b|\b2[.)] ")
FIRM = re.compile(r"\b(?:must|mustn't|never|shall|forbidden|prohibited|mandatory|not allowed)\b")
ADVISED = re.compile(r"\b(?:should|shouldn't|ought|avoid|recommended|try (?:not )?to|(?:if|when|where) possible)\b")
OPTIONAL = re.compile(r"\b(?:prefer\w*|ideally|rather)\b")
WEIGHTY = re.compile(
    r"(?<!not )(?<!n't )(?<!non-)\b(?:critical|crucial|vital|important|urgent|data loss|never forget"
    r"|under no circumstances)\b(?! (?:path|section|css))"
)
SLIGHT = re.compile(
    r"\b(?:fyi|nit|trivial|unimportant|not (?:very |that )?(?:important|urgent|critical)|low priority|nice to have"
    r"|no big deal)\b|^minor\b"
)
