"""The built-in agents, by name."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from zoogym.agents import levels
from zoogym.agents.base import BaseAgent
from zoogym.agents.loading.files import NAMED_SETTINGS, PRETRAINED, load_policy
from zoogym.agents.loading.names import Settings, exists
from zoogym.agents.profile import profile_of
from zoogym.agents.scripted import RANDOM_VERSION, Expert, ScriptedAgent, choose_randomly
from zoogym.agents.search.agent import SearchAgent, judges_itself
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.compiling.compiler import Kernel
from zoogym.runtime.errors import InputError, known_keys, whole_number

PLANNERS = ("sparring", "champion", "champion-2")

Maker = Callable[[str, GameSpec, int | None, Settings], BaseAgent]
Loader = Callable[[Any, str, int | None], BaseAgent]


def _scripted(kind: str, version: int, choose: Kernel) -> Maker:
    def make(name: str, spec: GameSpec, seed: int | None, settings: Settings) -> BaseAgent:
        known_keys("setting", settings, ())
        return ScriptedAgent(name, spec, seed, choose, kind, version)

    return make


def _search(load: Loader, name: str, spec: GameSpec, seed: int | None, settings: Settings) -> BaseAgent:
    profile = profile_of(spec)
    known_keys("setting", settings, profile.search)
    names = {**profile.search, **settings}
    guide = load(names["guide"], spec.name, seed)
    is_own_judge = "judge" not in settings and judges_itself(guide)
    judge = guide if is_own_judge else load(names["judge"], spec.name, seed)
    search = SearchAgent(name, spec, seed, guide, settings, judge)
    for role in ["guide"] if is_own_judge else ["guide", "judge"]:
        if role not in settings and (stand_in := profile.knows_one_board.get(names[role])):
            search.replace_on_other_boards(getattr(search, role), load(stand_in, spec.name, seed))
    return search


def make_level(load: Loader, name: str, spec: GameSpec, seed: int | None, settings: Settings) -> BaseAgent:
    parts = levels.level_parts(spec)
    if list(settings) != ["number"]:
        raise InputError(f"a level takes its number alone, from level(1) to level({levels.LEVELS})")
    number = whole_number("the level", settings["number"], 1, levels.LEVELS)
    if number == 1 and parts.guesses:
        lowest, guessing = (load(player, spec.name, seed) for player in (levels.LOWEST, levels.GUESSING))
        return levels.Lapsing(name, seed, lowest, guessing, parts.guesses, ~parts.guessing_phases)
    if number in (1, levels.LEVELS):
        plain = levels.LOWEST if number == 1 else levels.HIGHEST
        return built_in_agents(spec, load)[plain](name, spec, seed, {})
    careful, careless = (load(player, spec.name, seed) for player in (levels.CAREFUL, levels.CARELESS))
    return levels.Lapsing(name, seed, careful, careless, parts.lapses[number - 2], parts.steady_phases)


def _shipped(path: Path, *known: str) -> Maker:
    def make(name: str, spec: GameSpec, seed: int | None, settings: Settings) -> BaseAgent:
        known_keys("setting", settings, known)
        return load_policy(path, spec, name=name, seed=seed, **settings)

    return make


def built_in_agents(spec: GameSpec, load: Loader) -> dict[str, Maker]:
    """`load` is for the agents that one of them is made of."""
    profile = profile_of(spec)
    scripted = {"random": (RANDOM_VERSION, choose_randomly), **profile.scripted}
    makers = {kind: _scripted(kind, *player) for kind, player in scripted.items()}
    if profile.expert:
        makers["expert"] = Expert
    if profile.search:
        makers["search"] = functools.partial(_search, load)
    if exists(str(pretrained := PRETRAINED / spec.name)):
        makers["pretrained"] = _shipped(pretrained, "temperature")
    for name in PLANNERS:
        if exists(str(path := PRETRAINED / f"{spec.name}-{name}")):
            makers[name] = _shipped(path, *NAMED_SETTINGS)
    return makers
