"""`zoogym match` and `zoogym tournament`."""

import sys
from contextlib import redirect_stdout
from typing import Any

import click

from zoogym.agents.arena import BATCH_SIZE
from zoogym.benchmarks.contests.plan import Plan
from zoogym.benchmarks.contests.playing import play_again, play_job
from zoogym.benchmarks.contests.results import Results
from zoogym.benchmarks.contests.running import make_plan, run_plan
from zoogym.benchmarks.contests.store import CHUNKS, PLAN_FILE, RESULT_FILES
from zoogym.benchmarks.contests.text import findings, headline, remarks, text_tables
from zoogym.benchmarks.suite.scoring import Score
from zoogym.cli.common import (
    game_argument,
    json_flag,
    option_flag,
    print_json,
    print_table,
    progress_bar,
    refuse_if_given,
    stacked,
)
from zoogym.runtime.errors import InputError
from zoogym.runtime.files.paths import as_path
from zoogym.runtime.files.writing import check_outputs, writable_folder

WIDEST_TABLE = 21  # columns
# Those that `zoogym score` has too.
playing_flags = stacked(
    click.option("--precision", type=float, help="Play until every win share is known to within this much."),
    click.option("--seed", type=int, default=0, show_default=True, help="Seeds the deals and the agents' choices."),
    click.option("--adjust-luck", is_flag=True, help="Also give win shares with the luck taken out. For slow agents."),
    click.option("--luck-judge", metavar="AGENT", help="Take the luck out as this judge sees it.  [default: champion]"),
    click.option("--batch-size", type=int, default=BATCH_SIZE, show_default=True, help="The most rows in a call."),
    click.option("--out", metavar="DIR", help="Keep results and a report here; go on from here, or to more games."),
    click.option("--record", metavar="DIR", help="Write every game's record."),
    click.option("--legal", is_flag=True, help="Add the legal moves to the records."),
    click.option("--csv", metavar="FILE", help="Write a row for each game."),
    click.option("--html", metavar="FILE", help="Write a report."),
    click.option("--workers", type=int, help="Processes on this machine.  [default: 1]"),
    click.option("--ray", metavar="ADDRESS", help="Run on this Ray cluster; 'local' starts one."),
    json_flag,
)
contest_flags = stacked(
    game_argument,
    click.argument("agents", nargs=-1, required=True, metavar="AGENT..."),
    click.option("--games", type=int, help="In all, rounded up to whole rotations.  [default: 1,000 an agent]"),
    click.option(
        "--decide",
        type=float,
        metavar="MARGIN",
        help="Play until a match's first agent is clearly better, worse, or within this much of its fair share.",
    ),
    click.option("--ranking", is_flag=True, help="Also rank by Nash averaging, which cycles of wins do not mislead."),
    option_flag,
    click.option("--start", "starts", multiple=True, metavar="FILE", help="A position to start from; repeatable."),
    click.option("--only", type=int, metavar="N", help="Play just game N again, into --record."),
    playing_flags,
)


def play_with_bar(plan: Plan, **settings: Any) -> Results:
    # What users' agents print must not end up inside our JSON.
    with progress_bar() as bar, redirect_stdout(sys.stderr):
        task = bar.add_task("playing", total=None if plan.is_open_ended else plan.deals * plan.players)
        return run_plan(
            plan,
            on_progress=lambda games: bar.update(task, completed=games, description=f"{games:,} games"),
            **settings,
        )


def _play_again(plan: Plan, number: int, record: str | None, legal: bool, as_json: bool) -> None:
    if record is None:
        raise InputError("--only needs --record DIR for the game's record")
    with redirect_stdout(sys.stderr):
        game, _ = play_again(plan, number)
        plan.take_mark(b"" if plan.is_compiled else play_job(plan, next(plan.jobs(0, 1)))[0].moves or b"")
    path = writable_folder(record) / plan.record_name(number)
    game.save(path, legal)
    if as_json:
        print_json({"game_number": number, "record": str(path), "rewards": game.rewards})
    else:
        click.echo(f"{game}\nsaved as {path}")


def check_paths(csv: str | None, html: str | None, out: str | None, record: str | None, inner: list[str]) -> None:
    """An output may be the --out folder's own file of that kind, as it gets the same content, but none of `inner`."""
    for kind, path in {"csv": csv, "html": html}.items():
        own = [*inner, *(name for other, name in RESULT_FILES.items() if other != kind)]
        kept = {f"the {name} of --out": as_path(out) / name for name in own if out is not None}
        check_outputs(
            {f"--{kind}": path}, {"--out": out, "--record": record, "--html": html if kind == "csv" else None, **kept}
        )


def write_outputs(results: Results | Score, csv: str | None, html: str | None) -> None:
    if csv is not None:
        results.to_csv(csv)
    if html is not None:
        results.to_html(html)


def _command(kind: str, description: str) -> click.Command:
    def run(
        game: str,
        agents: tuple[str, ...],
        games: int | None,
        precision: float | None,
        decide: float | None,
        ranking: bool,
        seed: int,
        options: dict[str, Any],
        starts: tuple[str, ...],
        adjust_luck: bool,
        luck_judge: str | None,
        batch_size: int,
        only: int | None,
        csv: str | None,
        html: str | None,
        as_json: bool,
        **settings: Any,
    ) -> None:
        if settings["legal"] and settings["record"] is None:
            raise InputError("--legal adds to records, so it needs --record DIR")
        with redirect_stdout(sys.stderr):
            judge = luck_judge or adjust_luck
            plan = make_plan(
                kind, game, agents, games, seed, precision, options, starts or None, judge, batch_size, decide, ranking
            )
        if only is not None:
            refuse_if_given("with --only", "out", "csv", "html", "workers", "ray", "ranking")
            return _play_again(plan, only, settings["record"], settings["legal"], as_json)
        check_paths(csv, html, settings["out"], settings["record"], [PLAN_FILE, CHUNKS])
        results = play_with_bar(plan, **settings)
        write_outputs(results, csv, html)
        if as_json:
            return print_json(results.summary)
        click.echo(headline(results.summary) + "\n")
        for table in text_tables(results.summary):
            if len(table.header) > WIDEST_TABLE:
                click.echo(f"{table.title}: too wide to print; --html and --json have it\n")
            else:
                print_table(table)
        click.echo("\n".join([*findings(results.summary), *remarks(results.summary)]))

    return click.command(kind, help=description)(contest_flags(run))


match = _command("match", "Play agents against each other, one a seat, with the seats rotated.")
tournament = _command("tournament", "Rate any number of agents.")
