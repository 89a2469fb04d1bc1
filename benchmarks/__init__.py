"""Matches, tournaments, the suites and speed."""

from zoogym.benchmarks.contests.results import Results
from zoogym.benchmarks.contests.running import match, tournament
from zoogym.benchmarks.suite.board import scoreboard
from zoogym.benchmarks.suite.board_text import scoreboard_text
from zoogym.benchmarks.suite.scoring import Score, score

__all__ = ["Results", "Score", "match", "score", "scoreboard", "scoreboard_text", "tournament"]
