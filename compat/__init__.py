"""Where things lay in the first release. Programs and pickles that name those paths go on working."""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


def _into(old: str, new: str, modules: str) -> dict[str, str]:
    return {f"{old}.{module}": f"{new}.{module}" for module in modules.split()}


# A module, and those that now hold its names.
MOVED = {
    **_into("envs", "envs.core", "loop ruleset spec"),
    **_into("envs", "envs.vector", "actions batch_kernel"),
    **_into("envs", "envs.adapters", "pettingzoo_envs registration rendering"),
    **_into("envs", "envs.storage", "folders versions"),
    **_into("envs.okavango", "envs.okavango.view", "artwork drawing events narration text"),
    **_into("envs.zoo", "envs.zoo.view", "artwork drawing events layout market_events narration panels text"),
    **_into("agents", "agents.policies", "inputs network policy sb3"),
    **_into("agents.zoo", "agents.zoo.lookahead", "appraisal features offer_features"),
    **_into("training", "training.ppo", "imitation learner network"),
    **_into("benchmarks", "benchmarks.contests", "entrants plan report results store workers"),
    **_into("benchmarks", "benchmarks.statistics", "outcomes ratings"),
    **_into("benchmarks.replays", "ui", "gif judging page replay"),
    "agents.zoo.dice": "envs.zoo.components envs.zoo.moves",
    "envs.crew": "envs.kernel.threads",
    "envs.files": "envs.storage.reading envs.storage.writing",
    "envs.gym_envs": "envs.adapters.gymnasium_envs envs.adapters.vector_envs",
    "envs.happenings": "envs.records.events",
    "envs.history": "envs.game",
    "envs.okavango.board": "envs.okavango.rivers",
    "envs.okavango.rules": "envs.okavango.rivers",
    "envs.players": "envs.core.agent",
    "envs.position": "envs.core.text",
    "envs.records": "envs.records.format",
    "envs.seating": "envs.vector.seated_kernel",
    "envs.status": "envs.core.header",
    "envs.tables": "envs.vector.seated",
    "envs.trace": "envs.records.trace",
    "envs.versus": "envs.vector.single_seat",
    "envs.versus_kernel": "envs.vector.single_seat_kernel",
    "envs.walk": "envs.records.stepper",
    "envs.zoo.auctions": "envs.zoo.market",
    "envs.zoo.payments": "envs.zoo.travel",
    "envs.zoo.state": "envs.zoo.phases envs.zoo.moves",
    "envs.zoo.tables": "envs.zoo.components",
    "envs.zoo.trades": "envs.zoo.market",
    "agents.arena": "envs.core.header",
    "agents.loading": "agents.names",
    "agents.policy_files": "agents.policies.files",
    "agents.search": "agents.search.agent",
    "agents.search_kernel": "agents.search.rollouts",
    "agents.zoo.lookahead": "agents.zoo.lookahead.expectimax",
    "agents.zoo.lookahead_offers": "agents.zoo.lookahead.offers",
    "agents.zoo.lookahead_policy": "agents.policies.lookahead agents.zoo.profile",
    "envs.kernel.vectors": "envs.kernel.simd.vectors envs.kernel.simd.fields",
    "training.lessons": "training.lookahead.games",
    "training.lookahead_learner": "training.lookahead.learner",
    "benchmarks.contests": "benchmarks.contests.running",
    "benchmarks.intervals": "agents.estimates",
    "benchmarks.replays": "ui",
    "benchmarks.schedule": "benchmarks.statistics.schedule agents.arena",
    "benchmarks.tables": "benchmarks.contests.text",
    "cli.sitting": "ui.terminal",
}
RENAMED = {
    **{"Status": "Header", "STATUS": "HEADER", "share_out": "share_win", "Crew": "ThreadTeam", "Walker": "Stepper"},
    **{"Tables": "SeatedGames", "Versus": "SingleSeatGames", "Sitting": "TerminalGame", "COLOURS": "PALETTE"},
    **{"Happening": "Event", "Findings": "EventFinder", "happenings_table": "event_columns", "Lessons": "Samples"},
    **{"find_happenings": "find_events", "Mind": "Evaluator", "Thought": "Memo", "THOUGHT": "MEMO"},
    **{"board_tables": "build_board", "play_on": "play_scripts", "share": "share_slots", "MIND": "EVALUATOR"},
    **{"tournament_tables": "tournament_matchups", "MAX_TABLES": "MAX_MATCHUPS"},
}


def _forward(module: ModuleType) -> None:
    homes = [f"zoogym.{home}" for home in MOVED[module.__name__.removeprefix("zoogym.")].split()]

    def look_up(name: str) -> Any:
        if name == "__all__":  # for `import *`
            holders = (module, *map(importlib.import_module, homes))
            return [found for holder in holders for found in vars(holder) if not found.startswith("_")]
        for home in map(importlib.import_module, () if name.startswith("__") else homes):
            for known in (name, RENAMED.get(name, name)):
                if known in vars(home):
                    return vars(home)[known]
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    module.__getattr__ = look_up  # type: ignore[method-assign]


class _OldPaths:
    """Finds an old module, and gives it the names that have moved. Its file is run first, if it still has one."""

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        if not name.startswith("zoogym.") or name.removeprefix("zoogym.") not in MOVED:
            return None
        found = PathFinder.find_spec(name, path)
        spec = found if found and found.origin else ModuleSpec(name, None, is_package=True)
        spec.loader_state, spec.loader = spec.loader, self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        spec: Any = module.__spec__
        if spec.loader_state:
            spec.loader = module.__loader__ = spec.loader_state
            spec.loader.exec_module(module)
        _forward(module)


def keep_old_paths() -> None:
    if not any(isinstance(finder, _OldPaths) for finder in sys.meta_path):
        sys.meta_path.insert(0, _OldPaths())
        for name in {f"zoogym.{old}" for old in MOVED} & sys.modules.keys():
            _forward(sys.modules[name])
