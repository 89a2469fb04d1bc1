"""Questions about games and agents, answered as tidy pandas frames and matplotlib figures. See docs/study.md."""

from zoogym.benchmarks.analysis.comparing import compare
from zoogym.benchmarks.analysis.comparison import Comparison
from zoogym.benchmarks.analysis.figures import heat_map, plot_bands, plot_intervals
from zoogym.benchmarks.analysis.frames import events, outcomes, rounds
from zoogym.benchmarks.analysis.games import play_games
from zoogym.benchmarks.analysis.positions import move_chances
from zoogym.benchmarks.analysis.runs import mean_curves, plot_runs, read_runs
from zoogym.benchmarks.analysis.summaries import summarise
from zoogym.benchmarks.analysis.sweeps import sweep
from zoogym.ui import Replay

__all__ = [
    "Comparison",
    "Replay",
    "compare",
    "events",
    "heat_map",
    "mean_curves",
    "move_chances",
    "outcomes",
    "play_games",
    "plot_bands",
    "plot_intervals",
    "plot_runs",
    "read_runs",
    "rounds",
    "summarise",
    "sweep",
]
