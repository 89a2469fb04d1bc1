"""The `zoogym` command: its subcommands, and how it fails."""

import importlib
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import click

from zoogym.cli.process import INTERRUPTED, MESSAGE, Watchdog, leave, mend_streams

# Each is a function of the same name, in a module that is imported only when it is needed.
COMMANDS = {
    "train": "train",
    "match": "contests",
    "tournament": "contests",
    "score": "score",
    "scoreboard": "score",
    "exploit": "exploit",
    "replay": "replay",
    "play": "play",
    "progress": "progress",
    "bench": "bench",
    "compile": "compiling",
}
MISTAKE = 2


class OutputClosedError(Exception):
    """Nobody reads the output. An agent's own broken pipe is an `AgentError` by now."""


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return getattr(importlib.import_module(f"zoogym.cli.{COMMANDS[name]}"), name) if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError as error:  # click would end the process as if it had failed
            raise OutputClosedError from error


@click.group(cls=Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="zoogym")
@click.pass_context
def zoogym(context: click.Context) -> None:
    """Reinforcement-learning environments for the board games ZOO and Okavango."""
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


def _say(message: str) -> None:
    line = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in " ".join(message.split()))
    with suppress(OSError):
        click.echo(line, err=True)


def _run(arguments: Sequence[str] | None, watchdog: Watchdog) -> int:
    try:
        status = zoogym.main(arguments, "zoogym", standalone_mode=False) or 0
        sys.stdout.flush()
        return status
    except BaseException as error:
        # A library may turn Ctrl-C into another error, as numpy does while it is imported.
        if watchdog.was_asked or isinstance(error, click.Abort | KeyboardInterrupt):
            _say(MESSAGE)
            return 128 + getattr(error.__cause__ or error, "number", INTERRUPTED - 128)
        if isinstance(error, OutputClosedError | BrokenPipeError):  # as after `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            return 0
        own = getattr(sys.modules.get("zoogym.runtime.errors"), "InputError", OSError)
        if not isinstance(error, (own, click.ClickException, OSError, MemoryError, ImportError)):
            raise
        cause = error.format_message() if isinstance(error, click.ClickException) else str(error)
        _say(f"zoogym: {cause or type(error).__name__}")
        return MISTAKE


def main(arguments: Sequence[str] | None = None) -> int:
    """Without `arguments` it is the process's own command, and takes charge of the process."""
    watchdog = Watchdog()
    if arguments is None:
        watchdog.start()
        mend_streams()
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _say(f"zoogym: warning: {message}")
        status = _run(arguments, watchdog)
    if arguments is None and status > 128:
        leave(status)
    with suppress(OSError):  # what cannot be written now would fail again as Python ends
        sys.stdout.flush()
        return status
    leave(status or MISTAKE)
