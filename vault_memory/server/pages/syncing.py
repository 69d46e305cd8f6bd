"""Sync with the team, and settling its conflicts."""

from flask import Blueprint

routes = Blueprint("syncing", __name__)
