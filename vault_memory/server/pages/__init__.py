"""The web pages. They get at notes through the operations, by way of `visit.ask`."""

import secrets

from flask import Blueprint, Flask

from vault_memory.server.context import Context
from vault_memory.server.pages import (
    activity,
    agents,
    assets,
    attachments,
    browsing,
    conflicts,
    connect,
    consent,
    contexts,
    daily,
    diagrams,
    display,
    drafts,
    editing,
    episodes,
    filing,
    finding,
    graph,
    home,
    later,
    memories,
    policy,
    properties,
    reading,
    renaming,
    repeats,
    signin,
    skills,
    syncing,
    tasks,
    undoing,
    versions,
    visit,
)
from vault_memory.server.pages.queries import views as queries

_PRIVATE = (
    drafts,
    *(attachments, browsing, connect, editing, filing, finding, graph, home, reading, undoing, versions),
    *(syncing, conflicts, memories, episodes, activity, agents, skills),
    *(consent, contexts, properties, renaming),
    *(later, diagrams, queries, tasks, daily),
)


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
