"""The site of an app that connects by OAuth."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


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
