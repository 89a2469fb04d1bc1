"""Matches, tournaments and speed."""

from zoogym.benchmarks.contests import match, tournament
from zoogym.benchmarks.results import Results

__all__ = ["Results", "match", "tournament"]
