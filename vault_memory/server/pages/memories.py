"""Memories by kind and scope, and the chain and relations of one."""

from flask import Blueprint

routes = Blueprint("memories", __name__)
