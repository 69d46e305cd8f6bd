"""Episodes, and what they helped."""

from flask import Blueprint

routes = Blueprint("episodes", __name__)
