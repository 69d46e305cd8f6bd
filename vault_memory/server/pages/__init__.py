"""The web pages. They get at notes through the operations, by way of `visit.ask`."""

import secrets

from flask import Blueprint, Flask

from vault_memory.server.context import Context
from vault_memory.server.pages import assets, consent, display, policy, repeats, signin, visit
from vault_memory.server.pages.editing import conflicts, drafts, editor_routes, filing, renaming
from vault_memory.server.pages.notes import (
    attachments,
    browsing,
    daily,
    finding,
    graph,
    home,
    properties,
    reading,
    tasks,
    versions,
)
from vault_memory.server.pages.queries import views as queries
from vault_memory.server.pages.rendering import diagrams, later
from vault_memory.server.pages.team import (
    activity,
    agents,
    connect,
    contexts,
    episodes,
    memories,
    skills,
    syncing,
    undoing,
)

_PRIVATE = (
    *(attachments, browsing, daily, finding, graph, home, properties, reading, tasks, versions),
    *(conflicts, drafts, editor_routes, filing, renaming),
    *(activity, agents, connect, contexts, episodes, memories, skills, syncing, undoing),
    *(consent, diagrams, later, queries),
)
"""The modules whose `routes` only a visitor who is signed in may reach."""


def add_pages(app: Flask, context: Context) -> None:
    app.extensions[visit.CONTEXT] = context
    app.secret_key = secrets.token_bytes(32)
    app.session_interface = signin.NoticeCookie()
    display.equip(app.jinja_env)
    app.after_request(policy.secure)
    app.register_blueprint(assets.static_files())
    app.register_blueprint(signin.door())
    private = Blueprint("pages", __name__)
    private.before_request(signin.require_visitor)
    repeats.answer_repeats(private)
    for module in _PRIVATE:
        private.register_blueprint(module.routes)
    app.register_blueprint(private)
