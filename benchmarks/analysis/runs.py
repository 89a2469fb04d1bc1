"""Many training runs as one frame, and their mean over seeds."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from zoogym.agents.estimates import mean_interval
from zoogym.benchmarks.analysis.figures import plot_bands
from zoogym.benchmarks.analysis.summaries import require_columns
from zoogym.envs.errors import InputError, one_of, show
from zoogym.envs.storage.paths import PathLike, as_path
from zoogym.training.recipe import Recipe
from zoogym.training.runs import RUN_FILE, read_run, read_state

CURVE = ["steps", "seconds", "games", "win_share", "wins", "draws", "losses"]
POINTS = 50


def _folders(runs: Any) -> Iterator[Path]:
    if not isinstance(runs, str | os.PathLike | Iterable):
        raise InputError(f"expected a folder of runs or a list of them, not {show(runs)}")
    for given in [runs] if isinstance(runs, str | os.PathLike) else runs:
        if not (found := sorted(path.parent for path in as_path(given).rglob(RUN_FILE))):
            raise InputError(f"there is no run in {given}")
        yield from found


def _settings(recipe: Recipe) -> dict[str, Any]:
    """Lists and tables become text, so that rows can be grouped by them."""
    fields = recipe.as_dict()
    fields |= {f"options.{name}": value for name, value in fields.pop("options").items()}
    fields["step_limit"] = fields.pop("steps")
    return {name: json.dumps(value) if isinstance(value, list | dict) else value for name, value in fields.items()}


def read_runs(runs: PathLike | Iterable[PathLike]) -> pd.DataFrame:
    """A row for each point of each run's curve, with a column for each field of its recipe.

    `runs` is a run's folder, a folder with runs anywhere inside, or a list of either.
    """
    rows = []
    for folder in dict.fromkeys(_folders(runs)):
        settings = _settings(read_run(folder))
        for point in read_state(folder)[0].curve or [[]]:  # a run that has finished no game still shows
            known = dict.fromkeys(CURVE, np.nan) | dict(zip(CURVE, point, strict=False))
            known["losses"] = known["games"] - known["wins"] - known["draws"]
            rows.append({"run": str(folder), **known, **settings})
    if not rows:
        raise InputError("there are no runs in the list")
    return pd.DataFrame(rows)


def _labels(frame: pd.DataFrame, hue: str | None) -> tuple[str, pd.Series]:
    fields = [
        name
        for name in map(str, frame)
        if name in Recipe.__dataclass_fields__ or name.startswith(("options.", "step_"))
    ]
    varied = [name for name in fields if name not in ("seed", "steps") and frame[name].nunique(dropna=False) > 1]
    names = [hue] if hue else varied or ["game"]
    return ", ".join(names), frame[names].map(str).agg(", ".join, axis=1)


def mean_curves(frame: pd.DataFrame, x: str = "steps", hue: str | None = None) -> pd.DataFrame:
    """For each kind of run, the mean win share of its runs with the 95% interval over them, as far as all reach."""
    require_columns(frame, ["run", one_of("x", x, ["steps", "seconds"]), "games", "win_share", hue])
    if (frame := frame.dropna(subset="win_share")).empty:
        raise InputError("none of these runs has finished a game")
    (title, labels), rows = _labels(frame, hue), []
    for label, kind in frame.groupby(labels, sort=False):
        end, curves = kind.groupby("run")[x].max().min(), []
        places = np.linspace(min(kind.groupby("run")[x].min().max(), end), end, POINTS)
        for _, run in kind.groupby("run"):
            # Neighbouring points are merged by their games, as one rollout may end only a few.
            weighted = run[[x, "win_share"]].mul(run.games, axis=0).assign(games=run.games)
            totals = weighted.groupby(np.searchsorted(places, run[x])).sum()
            curves.append(np.interp(places, totals[x] / totals.games, totals.win_share / totals.games))
        for place, shares in zip(places, np.transpose(curves), strict=True):
            ends = np.clip(mean_interval(shares)[1:], 0, 1) if len(shares) > 1 else shares.repeat(2)
            rows.append((label, place, shares.mean(), *ends, len(shares)))
    return pd.DataFrame(rows, columns=[title, x, "win_share", "low", "high", "runs"])


def plot_runs(
    frame: pd.DataFrame, x: str = "steps", hue: str | None = None, *, title: str = "", ax: Axes | None = None
) -> Figure:
    """The mean over seeds in its band, for a frame of `read_runs`. By default, a line for each recipe."""
    curves = mean_curves(frame, x, hue)
    return plot_bands(curves, x, "win_share", curves.columns[0], title=title, ax=ax)
