"""The picture of a run's learning curve: of its evaluations, or else of its training games."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from zoogym.agents.judging.estimates import RESULTS, wilson
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.errors import printable
from zoogym.runtime.files.writing import png_of, write_atomically
from zoogym.training.curves import LEAST_GAMES, CurvePoint, EvaluationCurve, group_ends, merged
from zoogym.training.settings import CommonSettings

MOST_POINTS = 60  # of a training curve
LONGEST_NAMES = 45  # letters
RESULT_COLOURS = ["#cfe3f3", "#e4e4e4", "#fbe9df"]


def _shortened(names: str) -> str:
    return printable(f"{names[:LONGEST_NAMES]}…" if len(names) > LONGEST_NAMES else names)


@contextmanager
def _never_fatal(path: Path) -> Iterator[None]:
    """A viewer may hold the file open, or the user's settings for matplotlib may not work."""
    try:
        yield
    except Exception as error:
        warnings.warn(f"{path.name} was not drawn, and the run goes on: {error}", stacklevel=1)


def _new_axes() -> Any:
    from matplotlib.figure import Figure

    return Figure(figsize=(7, 4), dpi=110, layout="constrained").subplots()


def _write(path: Path, axes: Any, title: str, kind_of_games: str, fair_share: float) -> None:
    axes.axhline(100 * fair_share, color="grey", linestyle="--", label="fair share")
    axes.set_title(title, parse_math=False)
    axes.set(xlabel="million steps", ylabel=f"of the {kind_of_games} games (%)", ylim=(-2, 102))
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3)
    legend = axes.figure.legend(loc="outside lower center", ncols=5, frameon=False, fontsize="small")
    for text in legend.get_texts():
        text.set_parse_math(False)
    write_atomically(path, png_of(axes.figure))


def _million_steps(points: Sequence[CurvePoint]) -> list[float]:
    return [point["steps"] / 1e6 for point in points]


def _draw_win_shares(axes: Any, points: Sequence[CurvePoint], estimates: Sequence[Any], label: str) -> None:
    """Each estimate is a share and its interval's two ends."""
    shares, lows, highs = 100 * np.array(estimates).T
    errors = [shares - lows, highs - shares]
    axes.errorbar(_million_steps(points), shares, errors, marker=".", elinewidth=0.6, label=label)


def _draw_results(axes: Any, points: Sequence[CurvePoint]) -> None:
    """Wins, draws and losses as stacked areas, where they were counted."""
    counted = [point for point in points if point["wins"] is not None]
    if counted:
        counts = np.array([(point["wins"], point["draws"], point["losses"]) for point in counted]).T
        axes.stackplot(
            _million_steps(counted), 100 * counts / counts.sum(axis=0), labels=RESULTS, colors=RESULT_COLOURS
        )


def draw_evaluation_curve(path: Path, curve: EvaluationCurve) -> None:
    with _never_fatal(path):
        axes = _new_axes()
        for opponent in dict.fromkeys(point["opponent"] for point in curve.points):
            points = [point for point in curve.points if point["opponent"] == opponent]
            estimates = [(point["win_share"], *point["interval"]) for point in points]
            _draw_win_shares(axes, points, estimates, f"against {_shortened(opponent)}")
        title = f"{spec_of(curve.game).title}: win share, with its 95% interval"
        _write(path, axes, title, "evaluation", fair_share=1 / curve.options["players"])


def draw_training_curve(path: Path, curve: Sequence[CurvePoint], settings: CommonSettings) -> None:
    with _never_fatal(path):
        axes = _new_axes()
        if curve:
            games = np.array([point["games"] for point in curve])
            least_games = max(LEAST_GAMES, games.sum() // MOST_POINTS)
            ends = group_ends(games[None], least_games, first_places=np.zeros(1))
            points = [merged(curve[start:end]) for start, end in pairwise([0, *ends])]
            estimates = [wilson(point["win_share"], point["games"]) for point in points]
            _draw_win_shares(axes, points, estimates, "win share, 95% interval")
            _draw_results(axes, points)
        fair_shares = [1 / (settings.options | variant)["players"] for variant in settings.curve_variants()]
        title = f"{spec_of(settings.game).title} against {_shortened(settings.curve_opponents())}"
        _write(path, axes, title, "training", fair_share=float(np.mean(fair_shares)))
