"""What the tests of memories share."""

import random

from vault_memory.notes.document import parse_document


def texts(result):
    return [memory["text"] for memory in result["memories"]]


def recalled(vault, query, **options):
    return texts(vault.recall(query, **options))


def properties(vault, added):
    return parse_document(vault.text(f"{added['path'][1:]}.md")).properties


def by_hand(text, **stated):
    return "\n".join(["---", "type: memory", *(f"{name}: {value}" for name, value in stated.items()), "---", text, ""])


_SERVICES = ["billing", "search", "mailer", "gateway", "checkout", "ledger", "scheduler", "uploader", "reports", "auth"]
_THINGS = ["queue", "cache", "index", "dashboard", "certificate", "backup", "webhook", "bucket", "alert", "schema"]
_TABLES = ["orders", "invoices", "sessions", "products", "refunds", "carts", "coupons", "reviews", "shipments"]
_TOOLS = ["Redis", "Kafka", "Postgres", "Terraform", "Grafana", "Docker", "Nginx", "Celery", "Sentry", "Vite"]
_SHAPES = {
    "fact": ("The {s} {t} is refreshed every {n} minutes.", "About {n} users a day reach the {s} {t}."),
    "decision": ("We chose {o} for the {s} {t}, after {n} days of trials.", "We decided to add {n} replicas to {s}."),
    "constraint": ("Never restart the {s} {t} with over {n} jobs waiting.",),
    "preference": ("Keep the {s} {t} config under {n} lines.",),
    "artifact": ("The {b} table has {n} columns, and {s} writes to it.", "src/{s}/{t}{n}.py wraps the {o} {t}."),
    "procedure": ("To rotate the {s} {t}, drain it, wait {n} seconds, then redeploy.",),
    "lesson": ("The {s} {t} timed out because a field in {o} was over {n} bytes.",),
}


def chatter(count, seed=1):
    """Distinct texts such as a software team keeps, each with its kind."""
    pick, made = random.Random(seed), {}
    while len(made) < count:
        kind, shapes = pick.choice(list(_SHAPES.items()))
        words = dict(zip("stbo", map(pick.choice, (_SERVICES, _THINGS, _TABLES, _TOOLS)), strict=True))
        made[pick.choice(shapes).format(n=pick.randrange(2, 900), **words)] = kind
    return made
