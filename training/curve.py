"""The picture of a run's learning curve."""

from pathlib import Path

import numpy as np

from zoogym.agents.estimates import RESULTS
from zoogym.envs.core.spec import spec_of
from zoogym.envs.storage.writing import png_of, write_atomically
from zoogym.training.recipe import SELF, Recipe
from zoogym.training.runs import Progress, merged

POINTS, LONGEST_NAMES = 60, 45


def draw_curve(path: Path, recipe: Recipe, progress: Progress) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    if progress.curve:
        groups = np.array_split(np.arange(len(progress.curve)), min(POINTS, len(progress.curve)))
        points = [merged(progress.curve[group[0] : group[-1] + 1]) for group in groups]
        shares = [100 * point[3] for point in points]
        axes.plot([point[0] / 1e6 for point in points], shares, marker=".", label="win share", zorder=3)
        if counted := [point for point in points if len(point) == 6]:
            steps, _, games, _, wins, draws = np.array(counted).T
            parts = 100 * np.array([wins, draws, games - wins - draws]) / games
            axes.stackplot(steps / 1e6, parts, labels=RESULTS, colors=["#cfe3f3", "#e4e4e4", "#fbe9df"])
    yardstick = recipe.in_effect().get("yardstick")
    players = [(recipe.options | variant)["players"] for variant in ([] if yardstick else recipe.variants) or [{}]]
    axes.axhline(100 * float(np.mean(1 / np.array(players))), color="grey", linestyle="--", label="fair share")
    fixed = [yardstick] if yardstick else [name for name in recipe.all_opponents() if name != SELF] or [SELF]
    names = ", ".join(fixed)
    if len(names) > LONGEST_NAMES:
        names = f"{len(fixed)} opponents" if len(fixed) > 1 else f"{names[:LONGEST_NAMES]}…"
    axes.set_title(f"{spec_of(recipe.game).title} against {names}", parse_math=False)
    axes.set(xlabel="million steps", ylabel="of the training games (%)", ylim=(-2, 102))
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    write_atomically(path, png_of(figure))
