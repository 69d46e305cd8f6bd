"""What an agent would be given for a question, and why."""

from flask import Blueprint

routes = Blueprint("context_preview", __name__)
