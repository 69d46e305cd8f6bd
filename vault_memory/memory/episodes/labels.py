"""What sort of task an episode was, and which parts of a project it touched. These are rules, and need no model."""

import re
from collections import Counter

from vault_memory.memory.episodes.episode import Episode

_TASK_TYPES = {
    "test": r"(?:add|write|more|missing) (?:\w+ ){0,3}(?:tests?|specs?)\b|coverage",
    "docs": r"(?:add|write|update|improve|fix) (?:\w+ ){0,3}(?:docs|documentation|readme|changelog|docstrings?)"
    r"|document\b",
    "bugfix": r"fix|bugs?\b|debug|broken|crash|fail|errors?\b|regress|wrong|flaky|hangs?\b|leak|(?:not|n't) work",
    "performance": r"speed up|faster|slow|optimi[sz]|performance|latency",
    "refactor": r"refactor|renam|clean ?up|simplif|extract|restructur|split|dedup|tidy|reorgani[sz]|move\b|remove\b",
    "maintenance": r"upgrad|bump|install|set ?up|configur|deploy|releas|publish|migrate\b|update (?:\w+ )?dep",
    "review": r"review|audit",
    "feature": r"add\b|implement|create|build\b|support|introduce|allow|make\b|write\b|new\b",
    "research": r"how\b|what\b|why\b|where\b|explain|investigat|find out|describe|summari[sz]",
}
_TASK_TYPE = re.compile("|".join(rf"\b(?P<{name}>{pattern})" for name, pattern in _TASK_TYPES.items()), re.IGNORECASE)
_LANGUAGES = {
    extension: language
    for language, extensions in {
        "python": "py pyi ipynb",
        "javascript": "js jsx mjs cjs",
        "typescript": "ts tsx mts",
        "rust": "rs",
        "go": "go",
        "java": "java",
        "kotlin": "kt kts",
        "c": "c h",
        "cpp": "cc cpp cxx hpp",
        "csharp": "cs",
        "ruby": "rb",
        "php": "php",
        "swift": "swift",
        "elixir": "ex exs",
        "shell": "sh bash zsh ps1",
    }.items()
    for extension in extensions.split()
}
_AREAS = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "database": r"\b(?:sql|sqlite|postgres\w*|mysql|databases?|migrations?|prisma|alembic|orm|db)\b",
        "frontend": r"\b(?:s?css|html|[jt]sx|vue|svelte|react|components|frontend|ui)\b",
        "api": r"\b(?:api|endpoints?|routes?|graphql|grpc|openapi|controllers?)\b",
        "auth": r"\b(?:o?auth\b|auth[eo]\w+|log ?in\b|sign[ -]?in\b|jwt\b|permissions?\b)",
        "testing": r"\b(?:tests?|specs?|pytest|jest|vitest)\b",
        "infrastructure": r"\b(?:docker\w*|kubernetes|k8s|helm|terraform|tf|nginx|deploy\w*|github/workflows|ci)\b",
        "docs": r"\b(?:docs|documentation|readme)\b",
    }.items()
}
_MOST_LANGUAGES = 3


def task_type_of(episode: Episode) -> str:
    """Returns the type of the task. The first telling word decides, since a request tends to open with its verb."""
    found = [match.lastgroup or "" for match in _TASK_TYPE.finditer(episode.prompt[:500])]
    # A question that led to changes was a request.
    asked = [name for name in found if name != "research" or not episode.files_changed]
    return asked[0] if asked else "other"


def domains_of(episode: Episode) -> list[str]:
    paths = episode.files_changed or episode.files_read
    languages = Counter(filter(None, (_LANGUAGES.get(path.rpartition(".")[2].lower()) for path in paths)))
    words = " ".join([episode.prompt[:500], *paths]).replace("_", " ")
    areas = [name for name, pattern in _AREAS.items() if pattern.search(words)]
    return [*(language for language, _ in languages.most_common(_MOST_LANGUAGES)), *areas]
