"""Schemathesis against the OpenAPI document."""

import json
import os
import subprocess
import venv
from pathlib import Path

SCHEMATHESIS = "schemathesis>=4.32,<5"
# It would have the server look up, and post to, generated addresses.
EXCLUDED = "webhook_register"
# The server takes more than the schema allows, such as a list as JSON text, and refuses some of what a schema cannot
# rule out, such as a path with `..`.
UNCHECKED = "negative_data_rejection,positive_data_acceptance"


def check_openapi(served, options):
    programs = options.tools / "python" / "bin"
    if not (programs / "schemathesis").exists():
        venv.create(programs.parent, with_pip=True)
        subprocess.run([programs / "pip", "install", "--quiet", SCHEMATHESIS], check=True)
    # The token's own name is not among them, so it is never revoked or disabled.
    real = {
        "path": [
            "/Kiln",
            "/Studio/Glaze",
            "/Broken",
            "/Board.canvas",
            "/Manual.pdf",
            "/Journal/Log",
            "/Studio",
            "Kiln",
        ],
        "folder": ["/Studio", "/"],
        "section": ["Vents", "^vent"],
        "query": ["kiln", "tag:clay OR glaze", "SELECT * WHERE { ?s ?p ?o }"],
        "id": [served.memory, served.episode, "potter"],
        "sessionId": ["firing"],
        "name": ["fire", "spare"],
        **{name: ["2020-01-01", "2999-01-01T00:00:00Z"] for name in ("since", "until", "asOf", "validTo", "eventTime")},
    }
    command = [
        *(programs / "schemathesis", "run", f"{served.url}/api/openapi.json"),
        *("--header", f"Authorization: Bearer {served.token}", "--exclude-operation-id", EXCLUDED),
        *("--checks", "all", "--exclude-checks", UNCHECKED, "--max-redirects", "0"),
        *("--max-examples", str(options.examples), "--seed", str(options.seed), "--generation-database", "none"),
        *("--continue-on-failure", "--suppress-health-check", "all", "--no-color"),
    ]
    hooks = {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("real_values.py")), "REAL_VALUES": json.dumps(real)}
    done = subprocess.run(command, cwd=served.home, env={**os.environ, **hooks, "HOME": str(served.home)}, check=False)
    return done.returncode == 0 and served.request("GET", "/api/tags").status == 200
