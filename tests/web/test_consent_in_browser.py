"""The consent page in a real browser, opened in a pop-up by an app's page."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect

from tests.server.connecting import CHALLENGE, VERIFIER, encoded, query_of


class AppPages(BaseHTTPRequestHandler):
    """Its callback redirects to another origin, as a web app's may."""

    def do_GET(self):
        path, _, query = self.path.partition("?")
        self.send_response(302 if path == "/callback" else 200)
        self.send_header("Location", f"http://localhost:{self.server.server_port}/done?{query}")
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<p>The app</p>")

    def log_message(self, *_):
        pass


@contextmanager
def app_site():
    with ThreadingHTTPServer(("127.0.0.1", 0), AppPages) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def test_the_user_signs_in_allows_an_app_and_revokes_it(browser, served):
    served.write({"studio/Kiln.md": "ash"})
    with app_site() as port, browser.new_context(base_url=served.url) as context:
        faults = []
        context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        metadata = {"client_name": "Potter", "redirect_uris": ["http://127.0.0.1/callback"]}
        client = context.request.post("/oauth/register", data=metadata).json()
        shared = {"client_id": client["client_id"], "redirect_uri": f"http://127.0.0.1:{port}/callback"}
        asked = {"response_type": "code", "code_challenge": CHALLENGE, "code_challenge_method": "S256", "state": "s"}
        (app := context.new_page()).goto(f"http://localhost:{port}/")
        with app.expect_popup() as opened:
            app.evaluate("url => { open(url) }", f"{served.url}/oauth/authorize?{encoded(shared | asked)}")
        page = opened.value
        page.get_by_label("The link").fill(served.link)
        page.keyboard.press("Enter")

        expect(page.get_by_role("heading")).to_have_text("Let an app on this device use your notes?")
        expect(page.get_by_label("Search and read")).to_be_checked()
        page.get_by_label("Also write").check()
        page.get_by_label("Only in these folders").fill("studio")
        page.get_by_role("button", name="Allow").click()
        page.wait_for_url(f"http://localhost:{port}/done?*")
        assert page.evaluate("opener !== null")
        answer = query_of(page.url)
        assert (answer["state"], answer["iss"]) == ("s", served.url)

        form = {"grant_type": "authorization_code", "code": answer["code"], "code_verifier": VERIFIER}
        assert context.request.post("/oauth/token", form=form | shared | {"client_secret": client["client_secret"]}).ok
        app.goto("/agents")
        row = app.get_by_role("listitem").filter(has_text="connected from localhost")
        expect(row).to_contain_text("Potter@localhost write /studio")
        row.get_by_role("button", name="Revoke").click()
        expect(row).to_have_count(0)
        assert faults == []
