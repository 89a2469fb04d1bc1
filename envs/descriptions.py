"""A game's rules and positions as text that needs no picture. A game's views give the sentences."""

from collections.abc import Iterable
from typing import Any

from zoogym.envs.core.header import CHANCE, NOBODY, Header
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.views import description_view, rules_view, views_of
from zoogym.runtime.arrays import Array
from zoogym.runtime.intrinsics.bits import members


def listed(things: Iterable[object]) -> str:
    return ", ".join(map(str, things)) or "none"


def players_in(seats: int) -> str:
    """A set of seats."""
    return " and ".join(f"player {seat}" for seat in members(seats))


def seat_heading(state: Header, seat: int) -> str:
    return f"Player {seat} (you)" if seat == state.seat else f"Player {seat}"


def _heading(ruleset: Ruleset, state: Header) -> str:
    when = f"round {state.round_number:,}" if state.round_number else "before round 1"
    reader = f" You are player {state.seat}." if state.seat >= 0 else ""
    return f"{ruleset.spec.title} for {state.players} players, {when} of {state.max_rounds:,}.{reader}"


def _result(ruleset: Ruleset, state: Any) -> str:
    winners = f", won by {players_in(state.winners)}" if state.winners else ""
    narration = views_of(ruleset.spec).narration
    reason = f": {narration.outcome(ruleset, state)}" if narration else ""
    return f"The game is over{winners}{reason}."


def describe_position(ruleset: Ruleset, row: Array) -> str:
    view = description_view(ruleset.spec)
    state = ruleset.fields(row)
    lines = [_heading(ruleset, state), *view.situation(state, ruleset.options)]
    if state.seat == NOBODY:
        return "\n".join([*lines, _result(ruleset, state)])
    lines.append(view.question(state, ruleset.options))
    if state.seat == CHANCE:
        outcomes = (f"{name} ({odds:.1%})" for name, odds in ruleset.chances(row).items())
        return "\n".join([*lines, f"Possible outcomes: {listed(outcomes)}"])
    return "\n".join([*lines, f"Legal moves: {listed(ruleset.spec.moves(state))}"])


def describe_rules(ruleset: Ruleset) -> str:
    view = rules_view(ruleset.spec)
    options = ruleset.options
    heading = f"The rules of {ruleset.spec.title} for {ruleset.players} players, who take turns from player 0 on."
    return "\n".join([heading, view.aim(options), *view.rules(options), *view.details(options)])
