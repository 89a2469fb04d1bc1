"""Learning curves: the one format of their points, and a run's evaluations.json. docs/formats.md describes both.

A run has a training curve, from the games that it learns from. It may also have an evaluation curve, from fresh games
against fixed agents, which is the one that every way of training can make.
"""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np

from zoogym.agents.judging.estimates import results_of
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, located, show
from zoogym.runtime.files.reading import MEGABYTE, parse_json_object, read_text
from zoogym.runtime.files.writing import write_atomically

FORMAT = 1
EVALUATIONS_FILE = "evaluations.json"
MOST_BYTES = 256 * MEGABYTE
LEAST_GAMES = 50  # behind a training curve's point that is shown


class Spent(TypedDict):
    """What a run has taken so far. None is an amount that it does not count."""

    steps: int
    decisions: int | None  # of every seat, in the games that it learnt from
    seconds: float
    cpu_seconds: float | None


class CurvePoint(Spent):
    games: int
    win_share: float
    # The training curves of the first release did not count these three.
    wins: int | None
    draws: int | None
    losses: int | None
    # Only an evaluation has these two.
    opponent: NotRequired[str]
    interval: NotRequired[list[float]]


SPENT = tuple(Spent.__annotations__)
NUMBERS = ("steps", "games", "win_share", "wins", "draws", "losses")  # that every evaluation has


class EvaluationCurve(NamedTuple):
    game: str
    options: dict[str, Any]
    method: str
    seed: int
    points: list[CurvePoint]


def is_due(every: int, last_steps: int, steps: int) -> bool:
    """Whether the steps have passed a multiple of `every`. 0 is never."""
    return every > 0 and steps // every > last_steps // every


def spent_at(point: Any) -> Spent:
    return Spent(
        steps=point["steps"],
        decisions=point.get("decisions"),
        seconds=point.get("seconds") or 0,
        cpu_seconds=point.get("cpu_seconds"),
    )


def training_point(spent: Spent, win_shares: Sequence[float]) -> CurvePoint:
    """From the learner's win share in each game since the last point."""
    counts = results_of(win_shares)
    return CurvePoint(
        **spent,
        games=len(win_shares),
        win_share=round(float(np.mean(win_shares)), 4),
        wins=counts["wins"],
        draws=counts["draws"],
        losses=counts["losses"],
    )


def total_of(amounts: Iterable[Any]) -> Any:
    """None if any of them was not counted."""
    listed = list(amounts)
    return None if None in listed else sum(listed)


def merged(points: Sequence[CurvePoint]) -> CurvePoint:
    """Neighbouring points of a training curve as one, in the place of the last."""
    games = sum(point["games"] for point in points)
    won = sum(point["games"] * point["win_share"] for point in points)
    return CurvePoint(
        **spent_at(points[-1]),
        games=games,
        win_share=round(won / games, 4),
        wins=total_of(point["wins"] for point in points),
        draws=total_of(point["draws"] for point in points),
        losses=total_of(point["losses"] for point in points),
    )


def thinned(points: Sequence[CurvePoint], most: int) -> list[CurvePoint]:
    """At most that many points, of about equally many games."""
    games_so_far = np.cumsum([point["games"] for point in points])
    group_of = (games_so_far - 1) * most // games_so_far[-1]
    groups = groupby(range(len(points)), group_of.__getitem__)
    return [merged([points[index] for index in indices]) for _, indices in groups]


def group_ends(games: Array, least: int, first_places: Array) -> list[int]:
    """Where groups of neighbouring places end, so that each run that has begun has `least` games in each.

    `games` is [run, place], and `first_places` is [run]. The last group takes what is left over.
    """
    ends = []
    in_group = np.zeros(len(games))
    for place in range(games.shape[1]):
        in_group += games[:, place]
        counts = in_group[first_places <= place]
        if len(counts) and counts.min() >= least:
            ends.append(place + 1)
            in_group[:] = 0
    return [*ends[:-1], games.shape[1]]


def write_curve(folder: Path, curve: EvaluationCurve) -> None:
    write_atomically(folder / EVALUATIONS_FILE, json.dumps({"format": FORMAT, **curve._asdict()}) + "\n")


def _is_evaluation(point: Any) -> bool:
    if not isinstance(point, dict) or not isinstance(point.get("opponent"), str):
        return False
    interval = point.get("interval")
    if not isinstance(interval, list) or len(interval) != 2:
        return False
    required = [point.get(name) for name in NUMBERS]
    optional = [point[name] for name in SPENT if point.get(name) is not None]
    return all(type(number) in (int, float) for number in (*required, *interval, *optional))


def read_curve(folder: Path) -> EvaluationCurve:
    text = read_text(folder / EVALUATIONS_FILE, MOST_BYTES)
    with located(folder / EVALUATIONS_FILE):
        facts = parse_json_object(text, MOST_BYTES)
        if facts.get("format") != FORMAT:
            raise InputError(f"not a curve of format {FORMAT}: its format is {show(facts.get('format'))}")
        for name, kind in {"game": str, "options": dict, "method": str, "seed": int, "points": list}.items():
            if type(facts.get(name)) is not kind:
                raise InputError(f"{name} must be a {kind.__name__}, not {show(facts.get(name))}")
        for point in facts["points"]:
            if not _is_evaluation(point):
                raise InputError(
                    f"a point needs its opponent, its interval and {', '.join(NUMBERS)}, not {show(point)}"
                )
        return EvaluationCurve(**{name: facts[name] for name in EvaluationCurve._fields})
