"""The picture of a run's learning curve."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from zoogym.agents.core.estimates import RESULTS, wilson
from zoogym.envs.core.spec import spec_of
from zoogym.envs.kernel.rows import Array
from zoogym.envs.storage.writing import png_of, write_atomically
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


def draw_curve(path: Path, recipe: Recipe, progress: Progress) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    if progress.curve:
        games = np.array([point[2] for point in progress.curve])
        ends = group_ends(games[None], max(LEAST_GAMES, games.sum() // POINTS))
        points = [merged(progress.curve[start:end]) for start, end in pairwise([0, *ends])]
        shares, lows, highs = 100 * np.array([wilson(point[3], point[2]) for point in points]).T
        millions = [point[0] / 1e6 for point in points]
        axes.errorbar(
            millions,
            shares,
            [shares - lows, highs - shares],
            marker=".",
            elinewidth=0.6,
            label="win share, 95% interval",
        )
        if counted := [point for point in points if len(point) == 6]:
            steps, _, games, _, wins, draws = np.array(counted).T
            parts = 100 * np.array([wins, draws, games - wins - draws]) / games
            axes.stackplot(steps / 1e6, parts, labels=RESULTS, colors=["#cfe3f3", "#e4e4e4", "#fbe9df"])
    variants = [] if recipe.method == LOOKAHEAD and recipe.yardstick else recipe.variants
    players = [(recipe.options | variant)["players"] for variant in variants or [{}]]
    axes.axhline(100 * float(np.mean(1 / np.array(players))), color="grey", linestyle="--", label="fair share")
    names = recipe.curve_opponents()
    if len(names) > LONGEST_NAMES:
        names = f"{names[:LONGEST_NAMES]}…"
    axes.set_title(f"{spec_of(recipe.game).title} against {names}", parse_math=False)
    axes.set(xlabel="million steps", ylabel="of the training games (%)", ylim=(-2, 102))
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=5, frameon=False, fontsize="small")
    write_atomically(path, png_of(figure))
