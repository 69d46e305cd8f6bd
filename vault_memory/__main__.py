"""The `vault-memory` program. A running owner carries out the command if it can, and else this process does."""

import sys

from vault_memory.client.quick_command import OutcomeUnknown, run_in_owner


def main() -> None:
    try:
        code = run_in_owner(sys.argv[1:])
    except KeyboardInterrupt:
        print(file=sys.stderr)
        code = 130
    except OutcomeUnknown:
        from vault_memory.cli.output import show_error
        from vault_memory.client.connection import outcome_unknown

        show_error(outcome_unknown(), as_json="--json" in sys.argv)
        code = 1
    if code is None:
        from vault_memory import cli

        cli.main()
    sys.exit(code)


if __name__ == "__main__":
    main()
