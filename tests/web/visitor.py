"""Someone using the pages without a browser, and so without JavaScript."""

import re
from html import unescape

from jinja2 import BytecodeCache

from vault_memory.client.seat import Address
from vault_memory.server.context import Context
from vault_memory.server.guard import CALLER
from vault_memory.server.web import create_app


class CompiledTemplates(BytecodeCache):
    """Each test has an application of its own, and compiling the templates anew would be much of its time."""

    def __init__(self):
        self.code = {}

    def load_bytecode(self, bucket):
        bucket.code = self.code.get(bucket.key)

    def dump_bytecode(self, bucket):
        self.code[bucket.key] = bucket.code


TEMPLATES = CompiledTemplates()


class Visitor:
    def __init__(self, vault):
        self.vault, self.root = vault, vault.root
        self.context = Context(vault, Address("http://localhost", 0, "secret", "0", False), "localhost")
        self.client = create_app(self.context).test_client()
        self.client.application.jinja_env.bytecode_cache = TEMPLATES
        self.client.environ_base["asgi.scope"] = {CALLER: None}

    def signed_in(self, token=None):
        if token:
            self.client.post("/signin", data={"token": token})
        else:
            self.client.get(f"/signin?code={self.context.codes.lasting}")
        self.csrf = re.search(r'data-csrf="(\w+)"', self.page("/trash"))[1]
        return self

    def page(self, address, status=200):
        response = self.client.get(address, follow_redirects=True)
        assert response.status_code == status, response.text
        return response.text

    def post(self, address, status=200, /, **fields):
        response = self.client.post(address, data={"csrf": self.csrf, **fields}, follow_redirects=True)
        assert response.status_code == status, response.text
        return response.text

    def press(self, html, label, status=200):
        """Submits the form with this button."""
        form = next(form for form in re.findall(r"<form.*?</form>", html, re.DOTALL) if f">{label}<" in form)
        fields = {name: unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', form)}
        return self.post(unescape(re.search(r'action="([^"]*)"', form)[1]), status, **fields)

    def editor(self, address):
        """The text and the base version that the editor opens with."""
        html = self.page(address)
        return typed_in(html), re.search(r'name="base" value="([\w-]+)"', html)[1]


def typed_in(html):
    return unescape(re.search(r"<textarea[^>]*>\n(.*?)</textarea>", html, re.DOTALL)[1])


def links_in(html):
    return [unescape(address) for address in re.findall(r'(?:href|src|data-load)="(/[^"]*)"', html)]
