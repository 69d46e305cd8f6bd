"""How like each kind's example sentences a text is, by a linear fit to their vectors."""

import threading

import numpy as np

from vault_memory.index.embedder import Embedder, Vectors

_EXAMPLES = {
    "fact": (
        "The backend is written in Java",
        "The app supports three languages",
        "Reports are generated nightly",
        "We have about 200 customers",
        "Images are stored in object storage",
        "The data team owns the pipeline",
        "Links expire after one hour",
        "The project uses a message queue",
        "Login is handled by an outside provider",
        "The test server is on port 9000",
        "Production runs on four Linux machines",
        "The user is a junior developer",
        "I live in Canada and work part time",
        "A premium is the price of an insurance policy",
        "ARR stands for annual recurring revenue",
        "Interest accrues daily on loans",
    ),
    "decision": (
        "We chose MySQL because the team knows it",
        "Going with the managed option, it is cheaper",
        "Decided not to rewrite it",
        "We will use webhooks instead of polling",
        "Replacing the old framework with a lighter one",
        "Agreed to end support for the old version",
        "YAML for config, as it allows comments",
        "Keeping a single database for simplicity",
        "The proposal was turned down as too costly",
        "Option B wins",
        "From the next release we move to a monorepo",
        "No microservices for now, not worth the overhead",
    ),
    "constraint": (
        "Never share credentials",
        "Personal data must be encrypted",
        "Do not modify these files",
        "No direct commits to the release branch",
        "Changes need a review and approval",
        "Only admins may access production",
        "Responses have to stay below 200 ms",
        "That licence is not allowed",
        "Get permission before running destructive commands",
        "The public interface cannot change",
        "Records are required by law to be retained",
        "Always validate user input",
    ),
    "preference": (
        "I prefer short functions",
        "Double quotes and trailing commas",
        "The user dislikes clever one-liners",
        "camelCase looks better to me",
        "Explicit over implicit",
        "Keep your replies brief",
        "Talk to me in Spanish",
        "Give me examples, less theory",
        "No flattery or filler",
        "My editor of choice is Emacs",
        "Likes zsh more than bash",
        "Wants comments kept to a minimum",
    ),
    "artifact": (
        "The products table has columns id, name, price",
        "src/main.py is the entry point",
        "GET /items lists the items",
        "The Parser class builds the syntax tree",
        "format_name() returns a string",
        "settings.yaml contains the defaults",
        "The design document is on the shared drive",
        "The Modal component renders a dialog",
        "This script exports the reports",
        "The lib folder holds shared helpers",
        "The mail service reads the queue and sends messages",
    ),
    "procedure": (
        "To deploy, build the image and push it",
        "First back up, then upgrade, then verify",
        "Setup: install dependencies, create the config, start the server",
        "Run the tests with npm test",
        "Use the --verbose flag to see details",
        "make docs builds the documentation",
        "Request access by filing a form",
        "Adding a page: create the file, add the route",
        "Release process: freeze, test, tag, announce",
        "For new modules, define an interface and register it",
        "When an alert fires, acknowledge it and notify the team",
    ),
    "event": (
        "Released version 2.1 on Tuesday",
        "The site went down for an hour",
        "Moved the servers last month",
        "A new engineer started this week",
        "Removed the old dashboard",
        "The audit took place in May",
        "The import completed successfully",
        "The test run showed a 20% speedup",
        "The attempt made no difference",
        "Discussed the plan with the client",
        "In the meeting they raised concerns",
    ),
    "lesson": (
        "The crash was caused by a null pointer",
        "If the build fails, clear the cache",
        "Timeouts went away after raising the pool size",
        "The problem was a wrong setting",
        "This error means the token is stale",
        "The library swallows exceptions without warning",
        "Floats lose precision, which broke the totals",
        "Intermittent test failures came from shared state",
        "It does not work on Windows because of line endings",
        "High CPU was a runaway regex",
        "We learned that skipping tests costs more later",
        "Surprisingly, the default argument is shared between calls",
    ),
}
_RIDGE = 0.7

_fits: dict[str, tuple[Vectors, Vectors]] = {}
_fitting = threading.Lock()


def likeness(embedder: Embedder, vector: Vectors) -> dict[str, float]:
    """For each kind, about 1 for a text just like its examples and 0 for one unlike them.

    The first call with an embedder embeds the examples.
    """
    with _fitting:
        if embedder.identity not in _fits:
            _fits[embedder.identity] = _fit(embedder)
        centre, weights = _fits[embedder.identity]
    return dict(zip(_EXAMPLES, ((vector - centre) @ weights).tolist(), strict=True))


def _fit(embedder: Embedder) -> tuple[Vectors, Vectors]:
    vectors = embedder.passages([text for texts in _EXAMPLES.values() for text in texts])
    wanted = np.repeat(np.eye(len(_EXAMPLES)), [len(texts) for texts in _EXAMPLES.values()], axis=0)
    centre = vectors.mean(axis=0)
    spread = vectors - centre
    products = spread @ spread.T
    # In proportion, since some models put all their vectors close together.
    ridge = _RIDGE * max(float(products.diagonal().mean()), 1e-9) * np.eye(len(vectors))
    return centre, (spread.T @ np.linalg.solve(products + ridge, wanted)).astype(np.float32)
