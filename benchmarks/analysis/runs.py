"""Many training runs as one frame, and their mean over seeds."""

import json
import os
import textwrap
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from zoogym.agents.judging.estimates import mean_interval, wilson
from zoogym.benchmarks.analysis.figures import Chart, plot_bands
from zoogym.benchmarks.analysis.summaries import require_columns
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, one_of, printable, show
from zoogym.runtime.files.paths import PathLike, as_path
from zoogym.training.measuring.curve_file import EVALUATIONS_FILE, SPENT, Curve, read_curve
from zoogym.training.measuring.picture import LEAST_GAMES, group_ends
from zoogym.training.recipe import Recipe
from zoogym.training.runs import RUN_FILE, read_run, read_state

CURVE = ["steps", "seconds", "games", "win_share", "wins", "draws", "losses"]
EVALUATION, TRAINING = "evaluation", "training"
LIMIT_COLUMNS = {"steps": "step_limit", "decisions": "decision_limit"}
POINTS = 50
MOST_FIELDS = 3  # in a label, unless it takes more to tell the recipes apart
LEGEND_WIDTH, TITLE_WIDTH, MOST_LINES = 28, 50, 4  # letters and lines


def _folders(runs: Any) -> Iterator[Path]:
    if not isinstance(runs, str | os.PathLike | Iterable):
        raise InputError(f"expected a folder of runs or a list of them, not {show(runs)}")
    for given in [runs] if isinstance(runs, str | os.PathLike) else runs:
        found = {path.parent for name in (RUN_FILE, EVALUATIONS_FILE) for path in as_path(given).rglob(name)}
        if not found:
            raise InputError(f"there is no run in {given}")
        yield from sorted(found)


def _settings(fields: dict[str, Any]) -> dict[str, Any]:
    """Lists and tables become text, so that rows can be grouped by them."""
    fields |= {f"options.{name}": value for name, value in fields.pop("options").items()}
    fields |= {name: fields.pop(limit) for limit, name in LIMIT_COLUMNS.items() if limit in fields}
    return {name: json.dumps(value) if isinstance(value, list | dict) else value for name, value in fields.items()}


def _training_points(folder: Path, recipe: Recipe) -> Iterator[dict[str, Any]]:
    for point in read_state(folder)[0].curve or [[]]:  # a run that has finished no game still shows
        known = dict.fromkeys(CURVE, np.nan) | dict(zip(CURVE, point, strict=False))
        known["losses"] = known["games"] - known["wins"] - known["draws"]
        yield known | {"curve": TRAINING, "against": recipe.curve_opponents()}


def _evaluation_points(curve: Curve) -> Iterator[dict[str, Any]]:
    for point in curve.points:
        known = {name: np.nan if point.get(name) is None else point[name] for name in (*CURVE, *SPENT)}
        yield known | {"curve": EVALUATION, "against": point["opponent"]}


def _rows(folder: Path, wanted: str | None) -> list[dict[str, Any]]:
    curve = read_curve(folder) if (folder / EVALUATIONS_FILE).exists() else None
    recipe = read_run(folder) if (folder / RUN_FILE).exists() else None
    if curve and wanted != TRAINING:
        points = _evaluation_points(curve)
    elif recipe and wanted != EVALUATION:
        points = _training_points(folder, recipe)
    else:
        raise InputError(f"the run in {folder} has no {wanted} curve")
    own = curve and {name: getattr(curve, name) for name in ("game", "options", "method", "seed")}
    settings = _settings(recipe.as_dict() if recipe else own or {})
    return [{"run": str(folder), **point, **settings} for point in points]


def read_runs(runs: PathLike | Iterable[PathLike], curve: str | None = None) -> pd.DataFrame:
    """A row for each point of each run's curve, with a column for each field of its recipe.

    `runs` is a run's folder, a folder with runs anywhere inside, or a list of either. `curve` is "evaluation", or
    "training" for the games that it learnt from; by default the first, where a run has it.
    """
    wanted = None if curve is None else one_of("curve", curve, [EVALUATION, TRAINING])
    if not (rows := [row for folder in dict.fromkeys(_folders(runs)) for row in _rows(folder, wanted)]):
        raise InputError("there are no runs in the list, or none has a point yet")
    return pd.DataFrame(rows)


def _telling_fields(frame: pd.DataFrame) -> list[str]:
    """The fields in which the recipes differ; of many, only enough to tell them apart."""
    fields = [
        name
        for name in map(str, frame)
        if name in Recipe.__dataclass_fields__ or name.startswith("options.") or name in LIMIT_COLUMNS.values()
    ]
    recipes = frame.drop_duplicates("run")[fields].map(str)
    varied = [name for name in fields if name not in ("seed", *LIMIT_COLUMNS) and recipes[name].nunique() > 1]
    if len(varied) <= MOST_FIELDS:
        return varied
    telling: list[str] = []
    kinds = 1
    for name in sorted(varied, key=lambda name: (name != "method", recipes[name].str.len().max() > LEGEND_WIDTH)):
        if (more := len(recipes.drop_duplicates([*telling, name]))) > kinds:
            telling.append(name)
            kinds = more
    return telling


def _estimate(won: Array, games: Array) -> tuple[float, float, float]:
    """The mean of some runs' shares. Runs that agree by chance still have the noise of their games."""
    shares = won / games
    found = [wilson(shares.mean(), len(games) ** 2 / (1 / games).sum())]
    if len(shares) > 1:
        found.append(mean_interval(shares))
    return shares.mean(), max(min(ends.low for ends in found), 0), min(max(ends.high for ends in found), 1)


def _mean_of_evaluations(kind: pd.DataFrame, x: str) -> Iterator[tuple[float, ...]]:
    """At the points of the run that ends first. The others are read off the lines between their own points."""
    runs = [run.sort_values(x) for _, run in kind.groupby("run")]
    for place in min(runs, key=lambda run: run[x].iloc[-1])[x]:
        shares = np.array([np.interp(place, run[x], run.win_share) for run in runs])
        games = np.array([np.interp(place, run[x], run.games) for run in runs])
        yield place, *_estimate(shares * games, games), len(runs)


def _mean_of_training(kind: pd.DataFrame, x: str) -> Iterator[tuple[float, ...]]:
    """Neighbouring points are merged by their games, as one rollout may end only a few."""
    reached = kind[kind[x] <= kind.groupby("run")[x].max().min()]
    places = np.linspace(reached[x].min(), reached[x].max(), POINTS)
    runs, names = pd.factorize(reached.run)
    cells = runs, np.searchsorted(places, reached[x])
    games, won = np.zeros((2, len(names), POINTS))
    np.add.at(games, cells, reached.games.to_numpy(float))
    np.add.at(won, cells, (reached.games * reached.win_share).to_numpy(float))
    for start, end in pairwise([0, *group_ends(games, LEAST_GAMES)]):
        yield places[end - 1], *_estimate(won[:, start:end].sum(axis=1), games[:, start:end].sum(axis=1)), len(names)


def mean_curves(frame: pd.DataFrame, x: str = "steps", hue: str | None = None) -> pd.DataFrame:
    """For each table and kind of run, the mean win share of its runs with a 95% interval over them, as far as all
    reach. `x` is "steps", "decisions", "seconds" or "cpu_seconds", and `hue` a column that tells kinds apart."""
    require_columns(frame, ["run", one_of("x", x, SPENT), "games", "win_share", hue])
    if (frame := frame.dropna(subset="win_share").reset_index(drop=True)).empty:
        raise InputError("none of these runs has finished a game")
    if frame[x].isna().any():
        raise InputError(f"the curve of {frame.run[frame[x].isna()].iloc[0]} does not count {x}")
    names = [hue] if hue else _telling_fields(frame) or ["game"]
    labels = frame[names].map(str).agg(", ".join, axis=1)
    parts = frame[[name for name in ("game", "against") if name in frame]]
    tables = pd.Series([" against ".join(map(str, row)) for row in parts.to_numpy()])
    is_evaluation = frame.get("curve", pd.Series(TRAINING, frame.index)) == EVALUATION
    if is_evaluation.nunique() > 1:  # training games have exploration in them, and so are not the same measure
        tables = tables.where(is_evaluation, tables + " in training")
    rows = [
        (label, *point, table)
        for (table, label, evaluated), kind in frame.groupby([tables, labels, is_evaluation], sort=False)
        for point in (_mean_of_evaluations if evaluated else _mean_of_training)(kind, x)
    ]
    return pd.DataFrame(rows, columns=[", ".join(names), x, "win_share", "low", "high", "runs", "table"])


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, max_lines=MOST_LINES, placeholder="…")


def _plot_table(curves: pd.DataFrame, x: str, ax: Axes, title: str) -> None:
    hue = curves.columns[0]
    lines_before = len(ax.lines)
    plot_bands(curves, x, "win_share", hue, ax=ax)
    lines = ax.lines[lines_before:]
    for line, (_, curve) in zip(lines, curves.groupby(hue, sort=False), strict=True):
        if len(curve) == 1:  # its band has no width
            ax.vlines(curve[x], curve.low, curve.high, color=line.get_color())
    ax.set_title(_wrapped(title, TITLE_WIDTH), loc="left", parse_math=False)
    legend = ax.get_legend()
    assert legend is not None
    texts = [legend.get_title(), *legend.get_texts()[-len(lines) :]]
    for text, words in zip(texts, [hue, *curves[hue].unique()], strict=True):
        text.set(text=_wrapped(words, LEGEND_WIDTH), parse_math=False)


def plot_runs(
    frame: pd.DataFrame, x: str = "steps", hue: str | None = None, *, title: str = "", ax: Axes | None = None
) -> Figure:
    """The mean over seeds in its band, for a frame of `read_runs`. By default, a line for each recipe.

    Shares in different games, or against different opponents, are drawn on different axes.
    """
    curves = mean_curves(frame, x, hue)
    tables = {str(name): table for name, table in curves.groupby("table", sort=False)}
    if ax is None:
        legends = [[table.columns[0], *table.iloc[:, 0].unique()] for table in tables.values()]
        lines = [sum(_wrapped(text, LEGEND_WIDTH).count("\n") + 1 for text in legend) for legend in legends]
        heights = [max(3.4, 1.6 + 0.24 * count) for count in lines]  # inches
        figure = Chart((9, sum(heights)), layout="constrained")
        axes = list(figure.subplots(len(tables), squeeze=False, height_ratios=heights)[:, 0])
    elif len(tables) == 1:
        axes = [ax]
    else:
        raise InputError(
            f"one axis cannot show shares in {' and in '.join(map(show, tables))}; "
            "leave out ax, or choose rows by the column against"
        )
    for panel, (name, table) in zip(axes, tables.items(), strict=True):
        heading = title if len(tables) == 1 else ": ".join(filter(None, [title, name]))
        _plot_table(table, x, panel, heading or name)
    return axes[0].figure
