"""The recurring chores of software work. A task and a rule about one often share no word."""

import re

from vault_memory.index.analysis import terms_of

_CHORES = {
    "dependencies": "dependency dependencies deps library lib package crate gem pin pinned unpin upgrade bump lockfile"
    " vendored outdated install",
    "commits": "commit committing amend squash stage",
    "review": "pr prs review reviewer draft push branch merge rebase",
    "release": "release deploy deployment ship publish rollout rollback prod production changelog hotfix",
    "tests": "test tests spec pytest jest vitest unittest fixture mock stub flaky coverage snapshot assertion e2e",
    "schema": "migration migrate schema column field table backfill ddl alter",
    "queries": "sql query queryset orm database db postgres mysql sqlite",
    "logging": "log logger logging print println stderr stdout warn trace",
    "metrics": "metric counter gauge histogram prometheus analytics telemetry monitoring alert",
    "secrets": "secret password credential token vault encrypt keychain",
    "documentation": "docs documentation readme guide tutorial docstring manual",
    "errors": "exception panic unwrap throw raise catch retry crash",
    "speed": "performance slow faster speed optimize optimise latency benchmark bench profile perf",
    "concurrency": "async await thread goroutine concurrent concurrently parallel background worker job mutex",
    "interface": "api endpoint route response graphql grpc rest",
    "settings": "config configuration setting env environment toggle",
    "time": "timezone utc date datetime timestamp clock dst expire",
    "money": "money price amount currency fee cost cent payment refund tax",
    "wording": "translation translate i18n locale localize localise language wording",
    "looks": "css style color colour theme font spacing padding margin dark layout",
    "accessibility": "accessibility a11y aria voiceover talkback",
    "deleting": "delete destroy drop purge prune wipe",
    "access": "permission role iam privilege auth authorize access",
    "pipeline": "ci pipeline workflow runner",
    "generated code": "generated regenerate codegen proto protobuf openapi",
    "caches": "cache caching redis memoize invalidate ttl stale",
    "messages": "email mail smtp sms notification notify",
    "files": "upload download attachment blob bucket s3",
    "pictures": "image picture photo icon svg png thumbnail sprite asset",
    "requests": "http fetch timeout curl axios",
    "transactions": "transaction atomic deadlock idempotent duplicate twice",
    "personal data": "pii gdpr privacy personal anonymize anonymise redact",
    "allocation": "malloc heap allocate allocation oom leak",
    "chance": "random seed rng reproducible deterministic",
    "compatibility": "compatible compatibility deprecate deprecated breaking backwards semver",
    "containers": "docker dockerfile container kubernetes k8s helm pod",
    "input": "validate validation sanitize sanitise escape xss injection",
    "paging": "paginate pagination cursor offset",
}
_TERMS = {chore: tuple(sorted(set(terms_of(words)))) for chore, words in _CHORES.items()}
_PETTY = re.compile(
    r"\b(?:typos?|unused|\w*fmt|prettier|reformat|lint\w*|type hints?|annotations?|gitignore|editorconfig|whitespace"
    r"|local variable|todos?|magic|indent\w*|refactor|extract|simplify|split \S+ into|own (?:module|file))\b",
    re.IGNORECASE,
)


def chores_among(terms: set[str]) -> list[tuple[str, ...]]:
    """For each chore that one of these terms speaks of, all its terms."""
    return [own for own in _TERMS.values() if not terms.isdisjoint(own)]


def petty_terms(task: str) -> set[str]:
    """Returns the terms that show that a task changes how code looks, and not what it does."""
    return set(terms_of(" ".join(_PETTY.findall(task))))
