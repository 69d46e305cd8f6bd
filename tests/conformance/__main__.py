"""Checks with other people's tools: schemathesis, the MCP conformance suite, the TypeScript client and `mcpb`.

The tools are installed into a temporary folder, by pip and npm. The last three need Node 22 or later on PATH.
Each check gets a vault of its own on loopback, and nothing else is contacted, but for uv's install of the bundle.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.conformance.bundle import check_bundle
from tests.conformance.mcp import check_client, check_scenarios
from tests.conformance.rest import check_openapi
from tests.conformance.sample import served_sample

CHECKS = {"openapi": check_openapi, "scenarios": check_scenarios, "client": check_client, "bundle": check_bundle}


def main():
    parser = argparse.ArgumentParser("python -m tests.conformance", description=__doc__)
    parser.add_argument("--only", choices=CHECKS, action="append", help="run this check; may be repeated")
    parser.add_argument("--examples", type=int, default=50, help="schemathesis's random cases for each operation")
    parser.add_argument("--seed", type=int, default=1, help="of those cases")
    parser.add_argument("--tools", type=Path, help="keep the tools in this folder, for the next run")
    options = parser.parse_args()
    passed = {}
    with tempfile.TemporaryDirectory() as scratch:
        options.tools = (options.tools or Path(scratch, "tools")).resolve()
        for name in options.only or CHECKS:
            with served_sample(Path(scratch, name)) as served:
                passed[name] = CHECKS[name](served, options)
    for name, has_passed in passed.items():
        print(f"{name}: {'passed' if has_passed else 'FAILED'}")
    return not all(passed.values())


if __name__ == "__main__":
    sys.exit(main())
