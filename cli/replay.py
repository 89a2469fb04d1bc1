"""`zoogym replay`."""

import re
import sys
from contextlib import redirect_stdout
from typing import Any

import click

from zoogym.agents.advice.adviser import USUAL_JUDGE
from zoogym.cli.common import json_flag, print_json, progress_bar, refuse_if_given
from zoogym.envs.core.text import counted, position_text
from zoogym.envs.records.format import Record, read_record
from zoogym.runtime.errors import InputError, printable, show
from zoogym.runtime.files.writing import check_outputs
from zoogym.ui.replay import MAX_FRAMES, Replay
from zoogym.ui.teaching.judging import Judgement


def _rounds(_context: click.Context, _parameter: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (span := re.fullmatch(r"(\d{1,5})(?:-(\d{1,5}))?", text.strip())):
        raise InputError(f"write --rounds as FIRST-LAST, such as 10-20, not {show(text)}")
    return int(span[1]), int(span[2] or span[1])


def _judged(record: Record, judge: str | None, seed: int) -> Replay:
    with progress_bar() as bar, redirect_stdout(sys.stderr):
        task = bar.add_task("judging", total=None, visible=judge is not None)
        return Replay(record, judge, seed, lambda done, total: bar.update(task, completed=done, total=total))


def _as_json(judged: Judgement) -> dict[str, Any]:
    costliest = [{**move._asdict(), "cost": move.cost} for move in judged.costliest]
    return {"assumes": judged.assumes, "costliest": costliest, "reviews": [seat._asdict() for seat in judged.seats]}


@click.command()
@click.argument("file")
@click.option("--html", metavar="OUT", help="Write a page with the board, a slider and the account.")
@click.option("--gif", metavar="OUT", help="Write an animated picture.")
@click.option(
    "--judge",
    metavar="[AGENT]",
    is_flag=False,
    flag_value=USUAL_JUDGE,
    help="Add win chances, the costliest moves and each seat's luck, as champion-2 or this agent sees them.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="For the judge.")
@click.option("--rounds", metavar="FIRST-LAST", callback=_rounds, help="The GIF's rounds.  [default: all]")
@click.option("--frames", type=int, default=MAX_FRAMES, show_default=True, help="The most that the GIF has.")
@click.option("--width", type=int, default=900, show_default=True, help="The GIF's, in pixels.")
@click.option("--seconds", type=float, default=0.5, show_default=True, help="For each frame of the GIF.")
@json_flag
def replay(
    file: str, html: str | None, gif: str | None, judge: str | None, seed: int, as_json: bool, **animation: Any
) -> None:
    """Check a game record against the rules, and show it."""
    record = read_record(file)
    outputs = [path for path in (html, gif) if path is not None]
    if animation["rounds"] and gif is None:
        raise InputError("--rounds chooses a GIF's rounds, so it needs --gif OUT")
    if gif is None:
        refuse_if_given("without --gif", "frames", "width", "seconds")
    if judge is None:
        refuse_if_given("without --judge", "seed")
    check_outputs({"--html": html, "--gif": gif}, {"the record": file})
    if gif is not None:  # first, so that a mistake in its settings does not waste a long judging
        Replay(record).to_gif(gif, **animation)
    shown = _judged(record, judge, seed)
    if html is not None:
        shown.to_html(html)
    if as_json:
        return print_json(record.summary() | (_as_json(shown.judgement) if shown.judgement else {}))
    if not outputs:
        click.echo("\n".join([*shown.account, "", position_text(record.stepper.ruleset, record.stepper.state)]))
    if judged := shown.judgement:
        click.echo("\n  ".join([f"{judged.assumes}:", *map(str, judged.seats)]))
        heading = "the costliest moves:" if judged.costliest else "no move was clearly costly"
        click.echo("\n  ".join([heading, *map(str, judged.costliest)]))
    if count := len(record.variations):
        click.echo(f"it also has {counted(count, 'variation')}, which zoogym play --browser --resume shows")
    click.echo("\n".join(["the record is lawful", *(f"wrote {printable(path)}" for path in outputs)]))
