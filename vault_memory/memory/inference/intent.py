"""What a query is after."""

import re

from vault_memory.memory.inference.cues import ACTIONS, SYMPTOMS
from vault_memory.memory.taxonomy import Intent

_READ = 400
_ERROR_NAME = re.compile(
    r"[a-z](?:Error|Exception)\b|\b(?:E(?:CONN|NOENT|ACCES|PERM|ADDR|PIPE|TIMED)|SIG(?:SEGV|ABRT))"
)
_RULES: tuple[tuple[Intent, str], ...] = (
    ("what_happened", r"\bwhat (?:happened|went)\b|^(?:when|who) (?:did|was|were)\b|\bpost-?mortem"),
    ("debug", rf"\b(?:{SYMPTOMS}|fix|debug\w*|troubleshoot\w*|diagnose)\b"),
    ("debug", r"\b(?:won't|can't|cannot|unable to|isn't|aren't|doesn't|not (?:\w+ing|found|set)|keeps? \w+ing)\b"),
    (
        "debug",
        r"^no \w+|\b(?:returns?|returning|gives?|getting|got|throws?) (?:an? )?[45]\d\d\b|^why (?:is|are|does)\b",
    ),
    ("how_to", r"\bhow (?:to|(?:do|can|should|would|could) (?:i|we|you|one)|should)\b|\bhowto\b"),
    ("how_to", r"\b(?:steps?|procedure|process (?:for|to|of)|instructions|guide|checklist|runbook|tutorial|recipe)\b"),
    ("how_to", r"\b(?:way to|approach (?:for|to)|walk me|(?:what|which) command)"),
    ("how_to", r"\bwhat (?:do|should) (?:i|we) (?:do|run)\b"),
    ("what_happened", r"\b(?:did|was|were|decided|decisions?|history|timeline|recap|outcome|results? of|status of)\b"),
    ("what_happened", r"\b(?:yesterday|last|latest|recent(?:ly)?|ago|previous(?:ly)?|earlier|incidents?|outage)\b"),
    ("what_happened", r"^(?:has|have) \w+ |^(?:who|what)(?:'s| has)? \w{2,}[^e]ed\b"),
    ("what_happened", r"^why (?:do )?we\b|\b(?:reason|rationale)\b"),
    ("how_to", rf"^(?:(?:i |we )?(?:need|want|have|trying) to |help me |please )?(?:{ACTIONS})\b \w"),
    ("how_to", r"^(?:add|creat|sett|runn|deploy|install|configur|build|writ|upgrad|publish|enabl|migrat)ing \w"),
    ("what_is", r"^(?:what|whats|which|where|who|when|how|does|do (?:we|you)|is there|are there)\b"),
    ("what_is", r"\b(?:describe|explain|define|definition|meaning|overview|purpose|tell me about|difference|schema)\b"),
    ("what_is", r"^list\b|\bwhat (?:is|are|does)\b"),
)
_COMPILED = [(intent, re.compile(pattern)) for intent, pattern in _RULES]


def intent_of(query: str) -> Intent:
    """Returns the intent of the first rule that fits the query's start.

    It is `general` if none does, as in other languages.
    """
    query = query[:_READ].strip().replace("’", "'")
    if _ERROR_NAME.search(query):
        return "debug"
    lowered = query.lower()
    return next((intent for intent, pattern in _COMPILED if pattern.search(lowered)), "general")
