"""What a habit with a condition costs in a match against `expert`. Run it as a module, with an agent and the games."""

import sys
import time
import warnings
from typing import Any

from zoogym.agents import Habit
from zoogym.benchmarks.contests.running import match

RULES: dict[str, dict[str, dict[str, Any]]] = {
    "zoo": {
        "instead": {"instead": {"pay": "pass"}, "when": lambda facts: facts.price > 8000},
        "avoid": {"avoid": ["trade *", "plane"], "when": lambda facts: (facts.phase == "travel") & (facts.lead < 2)},
        "prefer": {"prefer": lambda effects: effects.species, "when": lambda facts: facts.lacking <= 3},
    },
    "okavango": {
        "instead": {"instead": {"insert north *": "insert west *"}, "when": lambda facts: facts.lead > 0},
        "avoid": {"avoid": "insert north *", "when": lambda facts: facts.lead > 0},
        "prefer": {"prefer": lambda effects: effects.rivals_setback, "when": lambda facts: facts.lead < 0},
        "prefer, always": {"prefer": lambda effects: effects.turn_progress},
        "prefer, always, a push ahead": {"prefer": lambda effects: effects.worst_lead},
    },
}
RIVALS = {"zoo": ["expert", "expert"], "okavango": ["expert"]}


def match_seconds(game: str, agent: Any, games: int, repeats: int = 3) -> float:
    """The least of a few, as the first also loads the kernels."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        match(game, [agent, *RIVALS[game]], games)
        times.append(time.perf_counter() - started)
    return min(times)


def main(agent: str = "expert", games: str = "2000") -> None:
    warnings.simplefilter("ignore", UserWarning)  # of what a habit could not do
    for game, rules in RULES.items():
        plain = match_seconds(game, agent, int(games))
        for name, rule in rules.items():
            ratio = match_seconds(game, Habit(agent, **rule), int(games)) / plain
            print(f"{game}, {agent} with {name}: {ratio:.1f} times its own {plain:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
