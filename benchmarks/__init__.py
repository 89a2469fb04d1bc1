"""Matches, tournaments and speed."""

from zoogym.benchmarks.contests.results import Results
from zoogym.benchmarks.contests.running import match, tournament

__all__ = ["Results", "match", "tournament"]
