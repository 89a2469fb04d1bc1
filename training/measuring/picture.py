"""The picture of a run's learning curve: of its evaluations, or else of its training games."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from zoogym.agents.judging.estimates import RESULTS, wilson
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import printable
from zoogym.runtime.files.writing import png_of, write_atomically
from zoogym.training.measuring.curve_file import Curve
from zoogym.training.recipe import LOOKAHEAD, Recipe
from zoogym.training.runs import Progress, merged

POINTS, LONGEST_NAMES = 60, 45
LEAST_GAMES = 50  # behind a point that is drawn


def group_ends(games: Array, least: int) -> list[int]:
    """For games by [run, place]: where groups of neighbouring places end, so that every run has `least` in each."""
    ends, counts = [], np.zeros(len(games))
    for place, played in enumerate(games.T, 1):
        counts += played
        if counts.min() >= least:
            ends.append(place)
            counts[:] = 0
    return [*ends[:-1], games.shape[1]]  # the last group takes what is left over


def _new_axes() -> Any:
    from matplotlib.figure import Figure

    return Figure(figsize=(7, 4), dpi=110, layout="constrained").subplots()


def _shortened(names: str) -> str:
    return printable(f"{names[:LONGEST_NAMES]}…" if len(names) > LONGEST_NAMES else names)


def _write(path: Path, axes: Any, title: str, games: str, fair_share: float) -> None:
    axes.axhline(100 * fair_share, color="grey", linestyle="--", label="fair share")
    axes.set_title(title, parse_math=False)
    axes.set(xlabel="million steps", ylabel=f"of the {games} games (%)", ylim=(-2, 102))
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3)
    legend = axes.figure.legend(loc="outside lower center", ncols=5, frameon=False, fontsize="small")
    for text in legend.get_texts():
        text.set_parse_math(False)
    write_atomically(path, png_of(axes.figure))


def _draw_shares(axes: Any, steps: list[float], estimates: list[Any], label: str) -> None:
    """Each estimate is a share and its interval's ends."""
    shares, lows, highs = 100 * np.array(estimates).T
    errors = [shares - lows, highs - shares]
    axes.errorbar(np.array(steps) / 1e6, shares, errors, marker=".", elinewidth=0.6, label=label)


def draw_evaluations(path: Path, curve: Curve) -> None:
    axes = _new_axes()
    for opponent in dict.fromkeys(point["opponent"] for point in curve.points):
        points = [point for point in curve.points if point["opponent"] == opponent]
        estimates = [(point["win_share"], *point["interval"]) for point in points]
        _draw_shares(axes, [point["steps"] for point in points], estimates, f"against {_shortened(opponent)}")
    title = f"{spec_of(curve.game).title}: win share, with its 95% interval"
    _write(path, axes, title, "evaluation", 1 / curve.options["players"])


def draw_curve(path: Path, recipe: Recipe, progress: Progress) -> None:
    axes = _new_axes()
    if progress.curve:
        games = np.array([point[2] for point in progress.curve])
        ends = group_ends(games[None], max(LEAST_GAMES, games.sum() // POINTS))
        points = [merged(progress.curve[start:end]) for start, end in pairwise([0, *ends])]
        estimates = [wilson(point[3], point[2]) for point in points]
        _draw_shares(axes, [point[0] for point in points], estimates, "win share, 95% interval")
        if counted := [point for point in points if len(point) == 6]:
            steps, _, games, _, wins, draws = np.array(counted).T
            parts = 100 * np.array([wins, draws, games - wins - draws]) / games
            axes.stackplot(steps / 1e6, parts, labels=RESULTS, colors=["#cfe3f3", "#e4e4e4", "#fbe9df"])
    variants = [] if recipe.method == LOOKAHEAD and recipe.yardstick else recipe.variants
    players = [(recipe.options | variant)["players"] for variant in variants or [{}]]
    title = f"{spec_of(recipe.game).title} against {_shortened(recipe.curve_opponents())}"
    _write(path, axes, title, "training", float(np.mean(1 / np.array(players))))
