"""The MCP conformance suite, and the TypeScript SDK's client."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.processes import COMMAND

PACKAGES = ["@modelcontextprotocol/conformance@0.1", "@modelcontextprotocol/sdk@1", "@anthropic-ai/mcpb@2"]
# The others need the suite's own sample tools and resources, or what the server does not offer: prompts, logging,
# completion, subscriptions and sessions.
SCENARIOS = ["server-initialize", "ping", "tools-list", "resources-list", "dns-rebinding-protection"]


def check_scenarios(served, options):
    """The suite cannot send a token, so it goes through a relay that adds one."""
    install_tools(options.tools)
    suite = options.tools / "node_modules" / ".bin" / "conformance"
    relay = ["node", options.tools / "relay.mjs", served.url, served.token]
    with subprocess.Popen(relay, stdout=subprocess.PIPE, text=True) as process:
        try:
            command = [suite, "server", "--url", f"{process.stdout.readline().strip()}/mcp?tools=all", "--scenario"]
            runs = [subprocess.run([*command, name], cwd=served.home, check=False) for name in SCENARIOS]
        finally:
            process.terminate()
    return not any(run.returncode for run in runs)


def check_client(served, options):
    install_tools(options.tools)
    job = {"url": served.url, "token": served.token, "command": COMMAND, "env": served.env | {"HOME": str(served.home)}}
    command = ["node", options.tools / "client.mjs"]
    return subprocess.run(command, env={**os.environ, "JOB": json.dumps(job)}, check=False).returncode == 0


def install_tools(tools):
    if not all((tools / "node_modules" / package.rpartition("@")[0]).exists() for package in PACKAGES):
        quiet = ["--no-audit", "--no-fund", "--no-update-notifier", "--no-package-lock", "--ignore-scripts"]
        subprocess.run(["npm", "install", "--prefix", tools, *quiet, *PACKAGES], check=True)
    subprocess.run(["npm", "list", "--prefix", tools, "--no-update-notifier"], check=True)
    # Node looks for packages beside the script.
    for script in Path(__file__).parent.glob("*.mjs"):
        shutil.copy(script, tools)
