"""A game as it went."""

import functools
from dataclasses import dataclass
from typing import Any

from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.records.trace import Trace, trace_logs


@dataclass
class History:
    ruleset: Ruleset
    log: Any
    notes: dict[str, Any]

    @functools.cached_property
    def trace(self) -> Trace:
        return trace_logs(self.ruleset, [self.log])

    @property
    def names(self) -> tuple[str, ...]:
        """[seat]: its agent, or an empty text where the game does not say."""
        given, players = self.notes.get("agents"), self.ruleset.players
        return tuple(map(str, given)) if isinstance(given, list | tuple) and len(given) == players else ("",) * players
