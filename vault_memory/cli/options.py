"""The options that commands share."""

import click

vault_option = click.option(
    "--vault",
    metavar="PATH",
    help="The vault's folder. By default $VAULT_MEMORY_VAULT, else the vault around this folder, else ~/memory-vault.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
