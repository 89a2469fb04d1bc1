"""The picture of a run's learning curve."""

from pathlib import Path

import numpy as np

from zoogym.envs.core.spec import spec_of
from zoogym.envs.storage.writing import png_of, write_atomically
from zoogym.training.recipe import SELF, Recipe
from zoogym.training.runs import Progress

POINTS, LONGEST_NAMES = 60, 45


def draw_curve(path: Path, recipe: Recipe, progress: Progress) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    if progress.curve:
        groups = np.array_split(np.array(progress.curve), min(POINTS, len(progress.curve)))
        shares = [100 * np.average(group[:, 3], weights=group[:, 2]) for group in groups]
        axes.plot([group[-1, 0] / 1e6 for group in groups], shares, marker=".", label="in training games")
    players = [(recipe.options | variant)["players"] for variant in recipe.variants or [{}]]
    axes.axhline(100 * float(np.mean(1 / np.array(players))), color="grey", linestyle="--", label="fair share")
    fixed = dict.fromkeys(name for name in recipe.opponents if name != SELF) or [SELF]
    names = ", ".join(fixed)
    if len(names) > LONGEST_NAMES:
        names = f"{len(fixed)} opponents" if len(fixed) > 1 else f"{names[:LONGEST_NAMES]}…"
    axes.set_title(f"{spec_of(recipe.game).title} against {names}", parse_math=False)
    axes.set(xlabel="million steps", ylabel="win share (%)", ylim=(-2, 102))
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    write_atomically(path, png_of(figure))
