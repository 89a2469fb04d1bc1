"""`zoogym replay`."""

import click

from zoogym.cli.common import json_flag, print_json
from zoogym.envs.errors import printable
from zoogym.envs.position import position_text
from zoogym.envs.records import read_record
from zoogym.envs.status import CHANCE
from zoogym.envs.walk import Walker


@click.command()
@click.argument("file")
@json_flag
def replay(file: str, as_json: bool) -> None:
    """Check a game record against the rules, and show it."""
    record = read_record(file)
    ruleset, state = record.walker.ruleset, record.walker.state
    if as_json:
        return print_json(record.summary())
    for seat, name in enumerate(record.notes.get("agents") or []):
        click.echo(f"player {seat} is {printable(name)}")
    walker, shown_round = Walker(ruleset), 0
    for event in walker.events(record.log):
        if walker.state.round_number > shown_round:
            shown_round = int(walker.state.round_number)
            click.echo(f"round {shown_round}")
        who = "chance" if event.seat == CHANCE else f"player {event.seat}"
        click.echo(f"  {who}: {event.name}{' (forced)' if event.forced else ''}")
    click.echo(f"\n{position_text(ruleset, state)}\nthe record is lawful")
