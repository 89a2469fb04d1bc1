"""A run's evaluations.json: the one curve that every way of training can make. docs/formats.md has the format."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from zoogym.runtime.errors import InputError, located, show
from zoogym.runtime.files.reading import MEGABYTE, parse_json_object, read_text
from zoogym.runtime.files.writing import write_atomically

FORMAT = 1
EVALUATIONS_FILE = "evaluations.json"
MOST_BYTES = 256 * MEGABYTE
SPENT = ("steps", "decisions", "seconds", "cpu_seconds")
NUMBERS = ("steps", "games", "win_share", "wins", "draws", "losses")  # that every point has


class Curve(NamedTuple):
    game: str
    options: dict[str, Any]
    method: str
    seed: int
    points: list[dict[str, Any]]  # what was SPENT, and an evaluation


def is_due(every: int, last_steps: int, steps: int) -> bool:
    """Whether the steps have passed a multiple of `every`. 0 is never."""
    return every > 0 and steps // every > last_steps // every


def write_curve(folder: Path, curve: Curve) -> None:
    write_atomically(folder / EVALUATIONS_FILE, json.dumps({"format": FORMAT, **curve._asdict()}) + "\n")


def _is_point(point: Any) -> bool:
    if not isinstance(point, dict) or not isinstance(point.get("opponent"), str):
        return False
    interval = point.get("interval")
    if not isinstance(interval, list) or len(interval) != 2:
        return False
    optional = [point.get(name) for name in SPENT if point.get(name) is not None]
    return all(type(number) in (int, float) for number in (*map(point.get, NUMBERS), *interval, *optional))


def read_curve(folder: Path) -> Curve:
    text = read_text(folder / EVALUATIONS_FILE, MOST_BYTES)
    with located(folder / EVALUATIONS_FILE):
        facts = parse_json_object(text, MOST_BYTES)
        if facts.get("format") != FORMAT:
            raise InputError(f"not a curve of format {FORMAT}: its format is {show(facts.get('format'))}")
        for name, kind in {"game": str, "options": dict, "method": str, "seed": int, "points": list}.items():
            if type(facts.get(name)) is not kind:
                raise InputError(f"{name} must be a {kind.__name__}, not {show(facts.get(name))}")
        for point in facts["points"]:
            if not _is_point(point):
                raise InputError(
                    f"a point needs its opponent, its interval and {', '.join(NUMBERS)}, not {show(point)}"
                )
        return Curve(*(facts[name] for name in Curve._fields))
