"""`zoogym bench`."""

import json
from typing import Any

import click
import loky

from zoogym.benchmarks.speed.display import draw_chart, speed_tables
from zoogym.benchmarks.speed.suite import SIZES, run_suite
from zoogym.cli.common import GAME, json_flag, print_json, print_table, refuse_if_given
from zoogym.envs.core.ruleset import MAX_GAMES
from zoogym.envs.core.spec import GAMES, spec_of
from zoogym.runtime.files.writing import check_outputs, write_atomically
from zoogym.runtime.threads import MAX_THREADS


@click.command()
@click.argument("games", type=GAME, nargs=-1, metavar="[GAME]...")
@click.option("--players", type=int, multiple=True, help="Repeatable.  [default: every count]")
@click.option(
    "--batch",
    "sizes",
    type=click.IntRange(1, MAX_GAMES),
    multiple=True,
    default=SIZES,
    show_default=True,
    help="A number of games to step at once; repeatable.",
)
@click.option(
    "--threads",
    type=click.IntRange(1, MAX_THREADS),
    default=2,
    show_default=True,
    help="How many threads to compare with one.",
)
@click.option("--seconds", type=click.FloatRange(0, 3600), default=0.15, show_default=True, help="For each figure.")
@click.option("--rounds", type=click.IntRange(1, 1000), default=3, show_default=True, help="Their median counts.")
@click.option("--peers", is_flag=True, help="Also install and measure envpool, pgx, OpenSpiel and PettingZoo.")
@click.option("--starts/--no-starts", default=True, help="Time the first step, and the start of each command.")
@click.option("--interfaces/--no-interfaces", "every_interface", default=True, help="Time every way to use the games.")
@click.option(
    "--soak", "soak_steps", type=click.IntRange(0), default=0, metavar="STEPS", help="Watch memory this long."
)
@click.option("--chart", metavar="FILE", help="Draw the headline figures as a PNG.")
@click.option("--save", metavar="FILE", help="Write every figure as JSON.")
@json_flag
def bench(games: tuple[str, ...], chart: str | None, save: str | None, as_json: bool, **settings: Any) -> None:
    """Measure speed on this machine. Run nothing else meanwhile."""
    for game in games or GAMES:
        for players in settings["players"]:
            spec_of(game).check_options({"players": players})
    if settings["threads"] > (cores := loky.cpu_count()):
        refuse_if_given(f"above the {cores} that this process has cores for", "threads")
        settings["threads"] = cores
    check_outputs({"--chart": chart, "--save": save}, {})
    settings["sizes"] = sorted(settings["sizes"])
    report = run_suite(games or list(GAMES), say=lambda message: click.echo(message, err=True), **settings)
    if chart:
        draw_chart(chart, report)
    if save:
        write_atomically(save, json.dumps(report, indent=2) + "\n")
    if as_json:
        return print_json(report)
    click.echo(report["machine"] + "\n")
    for table in speed_tables(report):
        print_table(table)
