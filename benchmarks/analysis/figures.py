"""Figures of the analysis frames. They are made without pyplot, so they need no screen and no closing."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_hex
from matplotlib.figure import Figure

from zoogym.agents.judging.estimates import RESULTS
from zoogym.benchmarks.analysis.summaries import require_columns
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.render.marks import INK, MUTED, PALETTE, PAPER, WHITE, WIDTH
from zoogym.envs.render.raster import rasterise
from zoogym.envs.views import drawing_view
from zoogym.runtime.errors import InputError, nearest, printable, show
from zoogym.runtime.files.writing import png_of

MARKERS, DASHES = "osD^vP", ("-", "--", ":", "-.")
COUNTS_STYLE: dict[str, Any] = {"size": 7, "color": MUTED, "bbox": {"color": WHITE, "pad": 1}}  # hides a line
SHARES = re.compile(r"(adjusted_)?(win_share|difference)|win_chance|clock|luck_share|seat_\d")  # shown in per cent
BOARD_COLUMNS, BOARD_ROWS = slice(0, 950), slice(44, 926)  # the part of a picture that is the board


class Chart(Figure):
    """A figure that shows in a notebook even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        return png_of(self)


def plain_text(text: object) -> str:
    """matplotlib would read what stands between dollar signs as a formula."""
    return printable(str(text)).replace("$", r"\$")


def _axes(ax: Axes | None, height: float, title: str) -> tuple[Any, Axes]:
    ax = ax or Chart((7, height), layout="constrained").add_subplot()
    ax.set_title(plain_text(title), loc="left")
    ax.spines[["top", "right"]].set_visible(False)
    return ax.figure, ax


def _series(frame: pd.DataFrame, key: str, value: str, hue: str | None) -> Iterator[tuple[str, list[Any]]]:
    """For each group of rows: its name, and its keys, values, lows and highs."""
    require_columns(frame, [key, value, hue])
    ends = [f"{value}_{end}" if f"{value}_{end}" in frame else end for end in ("low", "high")]
    require_columns(frame, ends)
    for name, rows in frame.groupby(hue, sort=False, observed=True) if hue else [("", frame)]:
        yield plain_text(name), [rows[column].to_numpy() for column in (key, value, *ends)]


def _describe(axis: Any, value: str, hue: str | None) -> None:
    axis.set_label_text(f"{plain_text(value).replace('_', ' ')}, with its 95% interval")
    axis.grid(color="#e6e6e6")
    axis.axes.set_axisbelow(True)
    if SHARES.fullmatch(str(value)):
        axis.set_major_formatter(lambda share, _: f"{round(100 * share, 6) + 0:g}%")
    if hue:
        axis.axes.legend(title=plain_text(hue), frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def plot_intervals(
    frame: pd.DataFrame,
    by: str,
    value: str,
    hue: str | None = None,
    *,
    reference: float | None = None,
    title: str = "",
    ax: Axes | None = None,
) -> Figure:
    """Plot a dot with its confidence interval for each row of a frame.

    Args:
        frame: A frame from `summarise`, `sweep`, `move_chances` or `Results`. The interval is read from the columns
            VALUE_low and VALUE_high if it has them, and otherwise from `low` and `high`.
        by: The column that labels the rows.
        value: The column to plot.
        hue: A column whose values each get a colour of their own.
        reference: A value to mark with a dashed line, such as the fair share.
        title: The title of the plot.
        ax: The matplotlib axes to draw into. By default a new figure is made.

    Returns:
        A matplotlib `Figure`. Save it with `savefig`, or let a notebook show it.

    Example:
        >>> from zoogym.benchmarks import match
        >>> from zoogym.benchmarks.analysis import plot_intervals
        >>> results = match("okavango", ["expert", "greedy"], games=20)
        >>> plot_intervals(results.agents, "label", "win_share", reference=0.5).savefig("wins.png")
    """
    series = list(_series(frame, by, value, hue))
    places = {key: place for place, key in enumerate(dict.fromkeys(map(plain_text, frame[by])))}
    figure, ax = _axes(ax, 1.2 + len(places) * (0.2 + 0.1 * len(series)), title)
    has_counts = value == "win_share" and set(RESULTS) <= set(frame.columns)
    for index, (name, (keys, values, lows, highs)) in enumerate(series):
        rows = np.array([places[plain_text(key)] for key in keys]) + 0.7 * ((index + 0.5) / len(series) - 0.5)
        ax.hlines(rows, lows, highs, color=PALETTE[index % 6], linewidth=2)
        ax.plot(values, rows, MARKERS[index % 6], color=PALETTE[index % 6], markersize=5, label=name)
        if has_counts:
            counts = list(frame.groupby(hue, sort=False, observed=True) if hue else [("", frame)])[index][1][
                list(RESULTS)
            ]
            for row, high, (wins, draws, losses) in zip(rows, highs, counts.to_numpy(), strict=True):
                text = f"{wins:,} W, {draws:,} D, {losses:,} L"
                ax.annotate(text, (high, row), (5, 0), textcoords="offset points", va="center", **COUNTS_STYLE)
    if reference is not None:
        ax.axvline(reference, color=MUTED, linestyle="--", linewidth=1)
    if has_counts:  # they need room to the right
        left, right = ax.get_xlim()
        ax.set_xlim(left, right + 0.3 * (right - left))
        ax.set_xticks([tick for tick in ax.get_xticks() if max(left, 0) <= tick <= min(ax.get_xlim()[1], 1)])
    ax.set_yticks(range(len(places)), list(places))
    ax.set(ylim=(len(places) - 0.5, -0.5), ylabel=plain_text(by))
    _describe(ax.xaxis, value, hue)
    return figure


def plot_bands(
    frame: pd.DataFrame,
    x: str,
    value: str,
    hue: str | None = None,
    *,
    reference: float | None = None,
    title: str = "",
    ax: Axes | None = None,
) -> Figure:
    """Plot a line in the band of its confidence interval, for a value that depends on a number such as the round.

    Args:
        frame: A frame with intervals, as for `plot_intervals`.
        x: The column for the horizontal axis.
        value: The column to plot.
        hue: A column whose values each get a line of their own.
        reference: A value to mark with a dashed line.
        title: The title of the plot.
        ax: The matplotlib axes to draw into. By default a new figure is made.

    Returns:
        A matplotlib `Figure`.

    Example:
        >>> from zoogym.benchmarks.analysis import play_games, plot_bands, rounds, summarise
        >>> standings = rounds(play_games("okavango", ["expert", "greedy"], games=10))
        >>> means = summarise(standings.query("round <= 5"), "distance", by=["agent", "round"])
        >>> plot_bands(means, "round", "distance", hue="agent").savefig("progress.png")
    """
    series = list(_series(frame, x, value, hue))
    figure, ax = _axes(ax, 3.4, title)
    for index, (name, (keys, values, lows, highs)) in enumerate(series):
        colour, marker = PALETTE[index % 6], MARKERS[index % 6] if len(keys) < 20 else ""
        ax.fill_between(keys, lows, highs, color=colour, alpha=0.2, linewidth=0)
        ax.plot(keys, values, color=colour, linestyle=DASHES[index % 4], marker=marker, markersize=4, label=name)
    if reference is not None:
        ax.axhline(reference, color=MUTED, linestyle="--", linewidth=1)
    ax.set_xlabel(plain_text(x))
    _describe(ax.yaxis, value, hue)
    return figure


def _heat_values(values: Any, squares: list[str]) -> dict[str, float]:
    if not isinstance(values, Mapping | pd.Series):
        raise InputError(f"a heat map takes a dict or series of numbers by square, not {show(values)}")
    numbers = {}
    for square, value in values.items():
        if square not in squares:
            raise InputError(f"this board has no square {show(square)}; nearest: {nearest(str(square), squares)}")
        if not (pd.api.types.is_number(value) or value is pd.NA):
            raise InputError(f"the value for square {show(square)} must be a number, not {show(value)}")
        if value is not pd.NA and math.isfinite(value):  # type: ignore[arg-type]
            numbers[str(square)] = float(value)  # type: ignore[arg-type]
    return numbers


def heat_map(
    game: str, values: Any, *, title: str = "", colours: str = "YlOrRd", ax: Axes | None = None, **options: Any
) -> Figure:
    """Draw a number for each square on the game's board.

    Args:
        game: "okavango" or "zoo".
        values: A dict or a pandas series of numbers, by the squares' names as the frame of `events` has them.
        title: The title of the plot.
        colours: The name of a matplotlib colour map.
        ax: The matplotlib axes to draw into. By default a new figure is made.
        **options: The game's options, such as ZOO's `board`.

    Returns:
        A matplotlib `Figure`.

    Example:
        >>> from zoogym.benchmarks.analysis import events, heat_map, play_games
        >>> moves = events(play_games("okavango", ["expert", "greedy"], games=10), "move")
        >>> heat_map("okavango", moves.square.value_counts(), title="Moves to each square").savefig("moves.png")
    """
    ruleset = Ruleset(game, options)
    drawing = drawing_view(ruleset.spec)
    numbers = _heat_values(values, drawing.square_names(ruleset.options))
    scale = Normalize(min([0, *numbers.values()]), max([0, *numbers.values()]) or 1)
    if colours not in list(matplotlib.colormaps):
        raise InputError(f"matplotlib has no colour map {show(colours)}; try 'YlOrRd' or 'viridis'")
    palette = ScalarMappable(scale, colours)
    heat = {}
    for square, number in numbers.items():
        red, green, blue, _ = palette.to_rgba(np.array(number))
        text = f"{number:,.0f}" if abs(number) >= 10 else f"{number:.{1 if abs(number) < 0.1 else 2}g}"
        heat[square] = to_hex((red, green, blue)), text, INK if 0.3 * red + 0.6 * green + 0.1 * blue > 0.5 else WHITE
    ax = ax or Chart((7.6, 6.6), layout="constrained", facecolor=PAPER).add_subplot()
    ax.imshow(rasterise(drawing.draw_heat(ruleset.options, heat), WIDTH)[BOARD_ROWS, BOARD_COLUMNS])
    ax.set_axis_off()
    figure, _ = _axes(ax, 0, title)
    figure.colorbar(palette, ax=ax, shrink=0.7)
    return figure
