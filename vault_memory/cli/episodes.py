"""The episode commands that are more than one call of an operation."""

import click


def add_episode_commands(cli: click.Group) -> None:
    """After the manifest's commands, which make the `episode` group."""
