"""Many training runs as one frame, and their mean over seeds."""

import json
import os
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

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
from zoogym.training.curves import EVALUATIONS_FILE, LEAST_GAMES, SPENT, group_ends, read_curve
from zoogym.training.folder import RUN_FILE, read_progress, read_run
from zoogym.training.recipe import Recipe

POINT_COLUMNS = ["steps", "seconds", "games", "win_share", "wins", "draws", "losses", "decisions", "cpu_seconds"]
EVALUATION = "evaluation"
TRAINING = "training"
LIMIT_COLUMNS = {"steps": "step_limit", "decisions": "decision_limit"}  # the recipe's, as a point has these names too
MOST_FIELDS = 3  # in a label, unless it takes more to tell the recipes apart
LEGEND_WIDTH = 28  # letters
TITLE_WIDTH = 50
MOST_LINES = 4

BINS = 50  # of training curves
NEAR_BINS = 2  # runs that begin or end within so many bins of each other differ only by a rollout
NEAR = 0.25  # evaluations of different runs are at one place, if they are within this part of their usual spacing


class MeanPoint(NamedTuple):
    place: float
    win_share: float
    low: float
    high: float
    runs: int


def _folders(runs: Any) -> Iterator[Path]:
    if not isinstance(runs, str | os.PathLike | Iterable):
        raise InputError(f"expected a folder of runs or a list of them, not {show(runs)}")
    listed = [runs] if isinstance(runs, str | os.PathLike) else runs
    for given in listed:
        found = {path.parent for name in (RUN_FILE, EVALUATIONS_FILE) for path in as_path(given).rglob(name)}
        if not found:
            raise InputError(f"there is no run in {given}")
        yield from sorted(found)


def _setting_columns(fields: dict[str, Any]) -> dict[str, Any]:
    """Lists and tables become text, so that rows can be grouped by them."""
    columns = dict(fields)
    for name, value in columns.pop("options").items():
        columns[f"options.{name}"] = value
    for limit in [limit for limit in LIMIT_COLUMNS if limit in columns]:
        columns[LIMIT_COLUMNS[limit]] = columns.pop(limit)
    return {name: json.dumps(value) if isinstance(value, list | dict) else value for name, value in columns.items()}


def _point_columns(point: Mapping[str, Any], curve: str, against: str) -> dict[str, Any]:
    numbers = {name: np.nan if point.get(name) is None else point[name] for name in POINT_COLUMNS}
    return numbers | {"curve": curve, "against": against}


def _rows(folder: Path, wanted: str | None) -> list[dict[str, Any]]:
    curve = read_curve(folder) if (folder / EVALUATIONS_FILE).exists() else None
    recipe = read_run(folder) if (folder / RUN_FILE).exists() else None
    if curve and wanted != TRAINING:
        points = [_point_columns(point, EVALUATION, point["opponent"]) for point in curve.points]
    elif recipe and wanted != EVALUATION:
        against = recipe.method_settings().curve_opponents()
        training_curve: Sequence[Any] = read_progress(folder).curve or [{}]  # a run that has ended no game still shows
        points = [_point_columns(point, TRAINING, against) for point in training_curve]
    else:
        raise InputError(f"the run in {folder} has no {wanted} curve")
    if recipe:
        fields = recipe.as_dict()
    else:
        fields = {name: getattr(curve, name) for name in ("game", "options", "method", "seed")}
    settings = _setting_columns(fields)
    return [{"run": str(folder), **point, **settings} for point in points]


def read_runs(runs: PathLike | Iterable[PathLike], curve: str | None = None) -> pd.DataFrame:
    """Read the learning curves of many training runs into one frame.

    Args:
        runs: The folder of a run from `train` or `RunLog`, a folder with runs anywhere inside, or a list of either.
        curve: "evaluation" for the games against fixed opponents, or "training" for the games that a run learnt from.
            The default is the evaluation curve where a run has one.

    Returns:
        A frame with a row for each point of each `run`: `steps`, `decisions`, `seconds`, `cpu_seconds`, `games`,
        `win_share`, `wins`, `draws`, `losses`, the kind of `curve`, and whom it is `against`. Each field of the
        `Recipe` is a column too, with options named as `options.players`, and limits as `step_limit` and
        `decision_limit`.

    Example:
        >>> from zoogym.benchmarks.analysis import read_runs
        >>> from zoogym.training import RunLog
        >>> _ = RunLog("runs/a", "okavango", evaluate_every=100, curve_games=10).note("greedy", 100, last=True)
        >>> read_runs("runs")[["steps", "games", "against"]]
           steps  games against
        0    100     10  expert
    """
    wanted = None if curve is None else one_of("curve", curve, [EVALUATION, TRAINING])
    rows = [row for folder in dict.fromkeys(_folders(runs)) for row in _rows(folder, wanted)]
    if not rows:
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
    # The method first, and fields with long values last.
    varied.sort(key=lambda name: (name != "method", recipes[name].str.len().max() > LEGEND_WIDTH))
    telling: list[str] = []
    kinds = 1
    for name in varied:
        kinds_with_it = len(recipes.drop_duplicates([*telling, name]))
        if kinds_with_it > kinds:
            telling.append(name)
            kinds = kinds_with_it
    return telling


def _mean_point(place: float, shares: Array, games: Array) -> MeanPoint:
    """Of some runs. Those that agree by chance still have the noise of their games."""
    effective_games = len(games) ** 2 / (1 / games).sum()
    intervals = [wilson(shares.mean(), effective_games)]
    if len(shares) > 1:
        intervals.append(mean_interval(shares))
    low = max(min(interval.low for interval in intervals), 0)
    high = min(max(interval.high for interval in intervals), 1)
    return MeanPoint(place, shares.mean(), low, high, len(shares))


def _nearby_places(places_by_run: Sequence[Array]) -> list[list[float]]:
    """All the runs' places in order, in groups that lie close together and have at most one place of each run."""
    spacing = np.median(np.concatenate([np.diff(places, prepend=0) for places in places_by_run]))
    groups: list[dict[int, float]] = []  # each by the run's index
    for place, run in sorted((place, run) for run, places in enumerate(places_by_run) for place in places):
        if not groups or run in groups[-1] or place - min(groups[-1].values()) > NEAR * spacing:
            groups.append({})
        groups[-1][run] = place
    return [list(group.values()) for group in groups]


def _mean_of_evaluations(kind: pd.DataFrame, x: str) -> Iterator[MeanPoint]:
    """A run counts from its first evaluation to its last, and is interpolated in between."""
    runs = [run.sort_values(x) for _, run in kind.groupby("run")]
    places_by_run = [np.unique(run[x]) for run in runs]

    def runs_measured_at(place: float) -> list[pd.DataFrame]:
        return [run for run, places in zip(runs, places_by_run, strict=True) if places[0] <= place <= places[-1]]

    for nearby in _nearby_places(places_by_run):
        place = max(nearby, key=lambda place: len(runs_measured_at(place)))
        measured = runs_measured_at(place)
        shares = np.array([np.interp(place, run[x], run.win_share) for run in measured])
        games = np.array([np.interp(place, run[x], run.games) for run in measured])
        yield _mean_point(place, shares, games)


def _spans_between_ends(last_bins: Array) -> Iterator[slice]:
    """Spans of bins, each up to where some runs end. `last_bins` are [run]."""
    start = 0
    while start <= last_bins.max():
        next_end = last_bins[last_bins >= start].min()
        stop = last_bins[last_bins <= next_end + NEAR_BINS].max() + 1
        yield slice(start, stop)
        start = stop


def _mean_of_training(kind: pd.DataFrame, x: str) -> Iterator[MeanPoint]:
    """Neighbouring points are merged by their games, as one rollout may end only a few."""
    run_of, names = pd.factorize(kind.run)  # [point]
    bin_ends = np.linspace(kind[x].min(), kind[x].max(), BINS)
    cells = (run_of, np.searchsorted(bin_ends, kind[x]))
    games, won = np.zeros((2, len(names), BINS))  # each is [run, bin]
    np.add.at(games, cells, kind.games.to_numpy(float))
    np.add.at(won, cells, (kind.games * kind.win_share).to_numpy(float))
    run_ends = kind[x].groupby(run_of).max().to_numpy()
    last_bins = np.searchsorted(bin_ends, run_ends)
    first_bins = (games > 0).argmax(axis=1)
    first_bins[first_bins <= NEAR_BINS] = 0

    for span in _spans_between_ends(last_bins):
        going_on = np.flatnonzero(last_bins >= span.start)
        ends = span.start + np.array(group_ends(games[going_on, span], LEAST_GAMES, first_bins[going_on] - span.start))
        for start, stop in pairwise([span.start, *ends]):
            runs = going_on[games[going_on, start:stop].any(axis=1)]
            games_of_runs = games[runs, start:stop].sum(axis=1)
            shares = won[runs, start:stop].sum(axis=1) / games_of_runs
            yield _mean_point(min(bin_ends[stop - 1], run_ends[runs].min()), shares, games_of_runs)


def mean_curves(frame: pd.DataFrame, x: str = "steps", hue: str | None = None) -> pd.DataFrame:
    """Average learning curves over their seeds, with 95% confidence intervals.

    A run counts only where it was measured. The interval is the wider of Student's over the runs and Wilson's over the
    games. Evaluations at different places are interpolated, and points of training games are merged until each has 50
    games.

    Args:
        frame: A frame from `read_runs`.
        x: The measure of training: "steps", "decisions", "seconds" or "cpu_seconds". Steps differ between methods, so
            compare methods by one of the others.
        hue: The column that tells the curves apart. By default, runs whose recipes differ only in the seed are
            averaged.

    Returns:
        A frame with a row for each point. Its first column names the curve. The others are `x`, `win_share`, `low`,
        `high`, the number of `runs` that count there, and `table`, which names the game and the opponent.

    Example:
        >>> from zoogym.benchmarks.analysis import mean_curves, read_runs
        >>> from zoogym.training import RunLog
        >>> for seed in (0, 1):
        ...     with RunLog(f"runs/{seed}", "okavango", evaluate_every=100, curve_games=10, seed=seed) as log:
        ...         _ = log.note("greedy", 100)
        >>> mean_curves(read_runs("runs")).runs.tolist()
        [2]
    """
    require_columns(frame, ["run", one_of("x", x, SPENT), "games", "win_share", hue])
    frame = frame.dropna(subset="win_share").reset_index(drop=True)
    if frame.empty:
        raise InputError("none of these runs has finished a game")
    if frame[x].isna().any():
        raise InputError(f"the curve of {frame.run[frame[x].isna()].iloc[0]} does not count {x}")
    names = [hue] if hue else _telling_fields(frame) or ["game"]
    labels = frame[names].map(str).agg(", ".join, axis=1)
    table_parts = frame[[name for name in ("game", "against") if name in frame]]
    tables = pd.Series([" against ".join(map(str, row)) for row in table_parts.to_numpy()])
    is_evaluation = frame.get("curve", pd.Series(TRAINING, frame.index)) == EVALUATION
    if is_evaluation.nunique() > 1:  # training games have exploration in them, and so are not the same measure
        tables = tables.where(is_evaluation, tables + " in training")
    rows = []
    for (table, label, evaluated), kind in frame.groupby([tables, labels, is_evaluation], sort=False):
        points = _mean_of_evaluations(kind, x) if evaluated else _mean_of_training(kind, x)
        rows += [(label, *point, table) for point in points]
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
        fewer_runs = curve[curve.runs < curve.runs.max()]
        ax.scatter(fewer_runs[x], fewer_runs.win_share, facecolors="white", edgecolors=line.get_color(), zorder=3)
    ax.set_title(_wrapped(title, TITLE_WIDTH), loc="left", parse_math=False)
    legend = ax.get_legend()
    assert legend is not None
    texts = [legend.get_title(), *legend.get_texts()[-len(lines) :]]
    for text, words in zip(texts, [hue, *curves[hue].unique()], strict=True):
        text.set(text=_wrapped(words, LEGEND_WIDTH), parse_math=False)


def plot_runs(
    frame: pd.DataFrame, x: str = "steps", hue: str | None = None, *, title: str = "", ax: Axes | None = None
) -> Figure:
    """Plot learning curves: the means of `mean_curves`, each in the band of its confidence interval.

    Each game and opponent gets axes of its own. A hollow dot marks a point with fewer runs than others of its line.

    Args:
        frame: A frame from `read_runs`.
        x: The measure of training, as for `mean_curves`.
        hue: The column whose values each get a line. By default each recipe gets one.
        title: The title of the plot.
        ax: The matplotlib axes to draw into, if all curves are of one game and opponent.

    Returns:
        A matplotlib `Figure`.

    Example:
        >>> from zoogym.benchmarks.analysis import plot_runs, read_runs
        >>> from zoogym.training import RunLog
        >>> _ = RunLog("runs/a", "okavango", evaluate_every=100, curve_games=10).note("greedy", 100, last=True)
        >>> plot_runs(read_runs("runs"), x="seconds").savefig("curves.png")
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
