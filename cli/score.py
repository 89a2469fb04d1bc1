"""`zoogym score` and `zoogym scoreboard`."""

import sys
from contextlib import redirect_stdout
from typing import Any

import click

from zoogym.benchmarks.suite import board, scoring
from zoogym.benchmarks.suite.board_text import scoreboard_text, with_tables
from zoogym.benchmarks.suite.report import score_lines, score_table
from zoogym.benchmarks.suite.scenarios import GAMES, suite_names
from zoogym.benchmarks.suite.stored import read_scores
from zoogym.cli.common import print_json, print_table, progress_bar
from zoogym.cli.contests import check_paths, playing_flags, write_outputs
from zoogym.runtime.errors import InputError, located
from zoogym.runtime.files.reading import MEGABYTE, read_text
from zoogym.runtime.files.writing import write_atomically


def _refuse_as_frozen(_context: click.Context, flag: click.Parameter, given: Any) -> None:
    if given:
        raise InputError(f"a suite is frozen, so {flag.opts[0]} cannot be given; `zoogym match` takes it")


@click.command()
@click.argument("game", metavar="GAME")
@click.argument("agent")
@click.option("--games", type=int, help=f"In each scenario.  [default: {GAMES}]")
@click.option("--name", help="What the report and the scoreboard call the agent. Its seeds share a name.")
@click.option("--option", "--start", multiple=True, hidden=True, expose_value=False, callback=_refuse_as_frozen)
@playing_flags
def score(
    game: str,
    agent: str,
    name: str | None,
    adjust_luck: bool,
    luck_judge: str | None,
    csv: str | None,
    html: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Say how good an agent is, on the game's frozen suite. GAME may be a suite's name."""
    check_paths(csv, html, settings["out"], settings["record"], [scoring.SUITE_FILE, scoring.SCENARIOS])
    # What users' agents print must not end up inside our JSON.
    with progress_bar() as bar, redirect_stdout(sys.stderr):
        task = bar.add_task("playing", total=1)
        result = scoring.score(
            game.strip().lower(),
            agent if name is None else {name: agent},
            adjust_luck=luck_judge or adjust_luck,
            on_progress=lambda done: bar.update(task, completed=done),
            **settings,
        )
    write_outputs(result, csv, html)
    if as_json:
        return print_json(result.summary)
    print_table(score_table(result.summary))
    click.echo("\n".join(score_lines(result.summary)))


@click.command()
@click.argument("results", nargs=-1, metavar="[RESULT...]")
@click.option("--latex", is_flag=True, help="Print LaTeX in place of Markdown.")
@click.option("--into", metavar="PAGE", help="Replace the marked tables in this Markdown page.")
def scoreboard(results: tuple[str, ...], latex: bool, into: str | None) -> None:
    """Print the scoreboard, with your own results of `zoogym score`: files, or folders of them.

    With results, it prints only the tables that they belong to.
    """
    own_suites = {summary["suite"] for summary in read_scores(results)}

    def table(suite: str) -> str:
        return scoreboard_text(board.scoreboard(suite, results), "latex" if latex else "markdown")

    if into is None:
        heading_mark = "%" if latex else "##"
        suites = sorted(own_suites) or suite_names()
        return click.echo("\n\n".join(f"{heading_mark} {suite}\n\n{table(suite)}" for suite in suites))
    if latex:
        raise InputError("--into writes Markdown, so --latex would do nothing; leave it out")
    page = read_text(into, 16 * MEGABYTE)
    with located(into):
        filled = with_tables(page, table)
    write_atomically(into, filled)
