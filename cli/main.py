"""The `zoogym` command: its subcommands, and how it fails."""

import importlib
import os
import sys
from collections.abc import Sequence

import click

from zoogym.envs.errors import InputError, printable

# Each is a function of the same name, in a module that is imported only when it is needed.
COMMANDS = {
    "train": "train",
    "match": "contests",
    "tournament": "contests",
    "exploit": "exploit",
    "replay": "replay",
    "play": "play",
    "bench": "bench",
}
MISTAKE, INTERRUPTED = 2, 130


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return getattr(importlib.import_module(f"zoogym.cli.{COMMANDS[name]}"), name) if name in COMMANDS else None


@click.group(cls=Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="zoogym")
@click.pass_context
def zoogym(context: click.Context) -> None:
    """Reinforcement-learning environments for the board games ZOO and Okavango."""
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return zoogym.main(arguments, "zoogym", standalone_mode=False) or 0
    except (click.Abort, KeyboardInterrupt):
        click.echo("zoogym: interrupted", err=True)
        return INTERRUPTED
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, click.ClickException, OSError) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else str(error)
        click.echo(f"zoogym: {printable(' '.join(message.split()))}", err=True)
        return MISTAKE
