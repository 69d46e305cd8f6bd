"""An app that connects by OAuth, and the user who answers it, both by way of a tunnel."""

import base64
import hashlib
import re
from contextlib import ExitStack
from html import unescape
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2

from tests.processes import serving

PUBLIC = "https://notes.example.test/kb"
CALLBACK = "https://app.example.test/callback"
VERIFIER = "v" * 43
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def encoded(fields):
    return urlencode({name: value for name, value in fields.items() if value is not None}, doseq=True)


def way_back(page):
    """The address that the page after the consent leads to."""
    return unescape(re.search(r'content="0; url=([^"]*)"', page.body.decode())[1])


def query_of(address):
    return dict(parse_qsl(urlsplit(address).query))


class Tunnel(ExitStack):
    """A served vault whose public requests arrive from loopback, over plain HTTP, with no forwarding headers."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        options = ["--public-url", f"{PUBLIC}/"]
        self.served = self.enter_context(serving(folder / "vault", folder / "home", options=options))
        self.client = self.served.client
        self.cookie = self.signed_in(self.served.announcement.split()[-1])

    def request(self, method, address, body=None, *, token=None, **headers):
        path = address.removeprefix("https://notes.example.test")
        return self.served.request(method, path, body, token=token, headers={"Host": "notes.example.test", **headers})

    def post(self, address, fields, **headers):
        return self.request("POST", address, encoded(fields), **FORM, **headers)

    def signed_in(self, link_or_token):
        return self.post(f"{PUBLIC}/signin", {"token": link_or_token}).headers["Set-Cookie"].partition(";")[0]

    def answer(self, address, *, cookie=None, origin="https://notes.example.test", **choices):
        """Sends the consent page's form, as it is offered but for these choices."""
        page = self.request("GET", address, Cookie=(cookie := cookie or self.cookie)).body.decode()
        offered = {name: unescape(value) for name, value in re.findall(r'name="(csrf|name)" value="([^"]*)"', page)}
        return self.post(address, offered | {"role": "read", "answer": "allow"} | choices, Cookie=cookie, Origin=origin)

    def register(self, **metadata):
        return self.request("POST", f"{PUBLIC}/oauth/register", {"redirect_uris": [CALLBACK], **metadata})

    def names(self):
        return [token["name"] for token in self.client.token_list()["tokens"]]

    def http_client(self, **options):
        """For the SDK. It reaches the vault, and nothing else."""
        tunnel = self

        class Transport(httpx2.AsyncHTTPTransport):
            async def handle_async_request(self, request):
                assert request.url.host == "notes.example.test"
                url = request.url.copy_with(scheme="http", host="127.0.0.1", port=urlsplit(tunnel.served.url).port)
                passed = httpx2.Request(request.method, url, headers=request.headers, stream=request.stream)
                return await super().handle_async_request(passed)

        return httpx2.AsyncClient(transport=Transport(verify=False), trust_env=False, **options)


class App:
    """It registers with a secret, and makes each step by hand."""

    def __init__(self, tunnel, **metadata):
        self.tunnel, registered = tunnel, tunnel.register(**metadata).body
        self.credentials = {name: registered.get(name) for name in ("client_id", "client_secret")}

    def address(self, **changes):
        fields = {"response_type": "code", "client_id": self.credentials["client_id"], "redirect_uri": CALLBACK}
        fields |= {"code_challenge": CHALLENGE, "code_challenge_method": "S256", "resource": f"{PUBLIC}/mcp"}
        return f"{PUBLIC}/oauth/authorize?{encoded(fields | {'state': 'a b&c'} | changes)}"

    def code(self, **choices):
        return query_of(way_back(self.tunnel.answer(self.address(), **choices)))["code"]

    def call(self, endpoint, **fields):
        return self.tunnel.post(f"{PUBLIC}/oauth/{endpoint}", self.credentials | fields)

    def redeem(self, code, **changes):
        fields = {"grant_type": "authorization_code", "redirect_uri": CALLBACK, "code_verifier": VERIFIER}
        return self.call("token", code=code, **fields | changes)

    def connect(self, **choices):
        return self.redeem(self.code(**choices)).body

    def refresh(self, secrets, **fields):
        return self.call("token", grant_type="refresh_token", refresh_token=secrets["refresh_token"], **fields)

    def use(self, secrets, tool="memory_status", **arguments):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        accept = "application/json, text/event-stream"
        return self.tunnel.request("POST", f"{PUBLIC}/mcp", call, token=secrets["access_token"], Accept=accept)
