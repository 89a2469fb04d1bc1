"""The arguments and the output that the commands share."""

import functools
import json
import sys
from collections.abc import Callable, Iterable
from typing import Any

import click
from click.core import ParameterSource
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from zoogym.benchmarks.contests.text import TextTable
from zoogym.envs.core.options import plain_word, typed_value
from zoogym.envs.core.spec import GAMES
from zoogym.runtime.errors import InputError, show


def named_values(flag: str, given: Iterable[str], parse: Callable[[str, str], Any]) -> dict[str, Any]:
    """Of a flag that is repeated with NAME=VALUE. `parse` takes the name and the text."""
    values: dict[str, Any] = {}
    for item in given:
        name, equals, text = (part.strip() for part in item.partition("="))
        if not equals:
            raise InputError(f"write {flag} as NAME=VALUE, not {show(item)}")
        table, dot, entry = name.rpartition(".")
        if dot:  # a table's entry can be spelt in several ways
            name = f"{table}.{plain_word(entry)}"
        value = parse(name, text)
        if values.setdefault(name, value) != value:
            raise InputError(f"{flag} {name} is given twice, as {show(values[name])} and {show(value)}; keep one")
    return values


def stacked(*flags: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Several of click's decorators as one."""
    return lambda command: functools.reduce(lambda decorated, flag: flag(decorated), reversed(flags), command)


GAME = click.Choice(list(GAMES), case_sensitive=False)
game_argument = click.argument("game", type=GAME, metavar="GAME")
option_flag = click.option(
    "--option",
    "options",
    multiple=True,
    metavar="NAME=VALUE",
    callback=lambda _context, _flag, given: named_values("--option", given, typed_value),
    help="A game option, or an entry of one such as prices.tiger=8000; repeatable.",
)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object on standard output.")


def refuse_if_given(reason: str, *names: str) -> None:
    """For flags, by their parameters' names, that do nothing beside the others."""
    context = click.get_current_context()
    for parameter in context.command.params:
        if parameter.name in names and context.get_parameter_source(parameter.name) is ParameterSource.COMMANDLINE:
            raise InputError(f"{parameter.opts[0]} would do nothing {reason}; leave it out")


def console(stderr: bool = False) -> Console:
    """It never reads markup into users' text, and does not fold lines that go to a file."""
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=None if is_terminal else 400)


def progress_bar() -> Progress:
    """On standard error, and only in a terminal."""
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    screen = console(stderr=True)
    screen.quiet = not screen.is_terminal  # older versions of rich end a disabled bar with an empty line
    return Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal, redirect_stdout=False)


def print_json(value: dict[str, Any]) -> None:
    click.echo(json.dumps(value, indent=2))


def print_table(content: TextTable) -> None:
    table = Table(box=box.SIMPLE_HEAD)
    for index, name in enumerate(content.header):
        table.add_column(Text(name), justify="right" if index else "left", overflow="fold")
    for row in content.rows:
        table.add_row(*map(Text, row))
    screen = console()
    with screen.capture() as captured:
        screen.print(Text(content.title, style="bold"), table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines() if line.strip()) + "\n")
