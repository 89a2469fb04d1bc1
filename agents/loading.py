"""Agents by name."""

import ast
import importlib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from zoogym.agents.custom import import_attribute, instantiate
from zoogym.agents.policy import NetworkAgent
from zoogym.agents.policy_files import load_policy, policy_paths
from zoogym.agents.sb3 import is_sb3_model, policy_of_model, policy_of_zip
from zoogym.agents.scripted import Expert, ScriptedAgent, choose_randomly
from zoogym.agents.search import SEARCH_DEFAULTS, SearchAgent
from zoogym.envs.errors import InputError, known_keys, show
from zoogym.envs.files import as_path, located
from zoogym.envs.players import Agent, check_agent, name_of
from zoogym.envs.ruleset import key_of
from zoogym.envs.spec import GameSpec, spec_of

WITH_SETTINGS = re.compile(r"([^()]+)\((.*)\)", re.DOTALL)
MODULE_ATTRIBUTE = re.compile(r"\w[\w.]*:\w[\w.]*")
MAX_NAME = 4000
FEWEST_TO_JUDGE = 200  # rollouts, where each may be a whole game
PRETRAINED = Path(__file__).with_name("pretrained")
Settings = dict[str, Any]


def _random(name: str, spec: GameSpec, seed: int | None, settings: Settings) -> Agent:
    known_keys("setting", settings, ())
    return ScriptedAgent(name, spec, seed, choose_randomly, None)


def _greedy(name: str, spec: GameSpec, seed: int | None, settings: Settings) -> Agent:
    known_keys("setting", settings, ())
    return ScriptedAgent(name, spec, seed, importlib.import_module(f"zoogym.agents.{spec.name}.greedy").choose, None)


def _search(name: str, spec: GameSpec, seed: int | None, settings: Settings) -> Agent:
    defaults = SEARCH_DEFAULTS[spec.name]
    known_keys("setting", settings, defaults)
    guide = load_agent(settings.get("guide", defaults["guide"]), spec.name, seed)
    judge = load_agent(
        settings.get("judge", guide if isinstance(guide, NetworkAgent) else defaults["judge"]), spec.name, seed
    )
    return SearchAgent(name, spec, seed, guide, settings, judge)


def _pretrained(name: str, spec: GameSpec, seed: int | None, settings: Settings) -> Agent:
    known_keys("setting", settings, ["temperature"])
    return load_policy(PRETRAINED / spec.name, spec, name=name, seed=seed, **settings)


BUILT_IN: dict[str, Callable[[str, GameSpec, int | None, Settings], Agent]] = {
    "random": _random,
    "greedy": _greedy,
    "expert": Expert,
    "search": _search,
    "pretrained": _pretrained,
}


def _setting(node: ast.expr) -> Any:
    """A literal, or else the text as it stands, so that names need no quotes."""
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        text = ast.unparse(node)
        return {"true": True, "false": False}.get(text, text.replace(" / ", "/").replace(" - ", "-"))


def _exists(name: str) -> bool:
    return os.path.exists(as_path(name)) or os.path.exists(f"{as_path(name)}.json")


def split_name(name: str) -> tuple[str, Settings]:
    """`search(rollouts=200)` as "search" and its settings."""
    parts = WITH_SETTINGS.fullmatch(name.strip())
    if not parts or _exists(name):
        return name.strip(), {}
    try:
        parsed = ast.parse(f"agent({parts[2]})", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        parsed = None
    if not isinstance(parsed, ast.Call) or parsed.args or not all(item.arg for item in parsed.keywords):
        raise InputError(f"write an agent's settings as name(setting=value, ...), with paths in quotes: {show(name)}")
    return parts[1].strip(), {str(item.arg): _setting(item.value) for item in parsed.keywords}


def find_source(name: str) -> tuple[Any, Settings]:
    """For a `module:attribute`, that object and its settings. Any other name comes back as it is."""
    base, settings = split_name(name)
    if MODULE_ATTRIBUTE.fullmatch(base) and not _exists(base):
        return import_attribute(base), settings
    return name, {}


def _by_name(name: str, spec: GameSpec, seed: int | None) -> Agent:
    base, settings = split_name(name)
    if base in BUILT_IN:
        with located(f"agent {show(name)}"):
            return BUILT_IN[base](name, spec, seed, settings)
    if not base or not _exists(base):
        raise InputError(
            f"unknown agent {show(name)}; an agent is {', '.join(BUILT_IN)}, "
            "the path of a run, policy or SB3 model, or module:attribute"
        )
    known_keys("setting of a policy", settings, ["temperature"])
    is_model = base.lower().endswith(".zip") and not policy_paths(base)[0].exists()
    return (policy_of_zip if is_model else load_policy)(base, spec, name=name, seed=seed, **settings)


def build_agent(source: Any, settings: Settings, spec: GameSpec, seed: int | None) -> Agent:
    if isinstance(source, str):
        return _by_name(source, spec, seed)
    if is_sb3_model(source):
        known_keys("setting of a policy", settings, ["temperature"])
        return policy_of_model(source, spec, name=type(source).__name__, seed=seed, **settings)
    made = instantiate(source, seed, settings)
    return build_agent(made, {}, spec, seed) if is_sb3_model(made) else check_agent(made, spec)


def resolve(agent: Any) -> tuple[Any, Settings]:
    """What `build_agent` takes, from anything that `load_agent` does."""
    if not isinstance(agent, str | os.PathLike):
        return agent, {}
    name = os.fspath(agent)
    if len(name) > MAX_NAME:
        raise InputError(f"an agent's name is at most {MAX_NAME:,} characters")
    return find_source(name)


def load_agent(agent: Any, game: str, seed: int | None = None) -> Agent:
    """An agent for `game`, from its name, a path, `module:attribute`, an object, a function or an SB3 model.

    Settings follow a name in brackets. `seed` is for the agent's own randomness.
    """
    key_of(seed)
    return build_agent(*resolve(agent), spec_of(game), seed)


def as_search(agent: Any, game: str, seed: int | None = 0) -> SearchAgent:
    """A search agent as it is; any other that plays inside the kernel, as the guide of one."""
    loaded = load_agent(agent, game, seed)
    if isinstance(loaded, SearchAgent):
        return loaded
    rollouts = max(SEARCH_DEFAULTS[game]["rollouts"], FEWEST_TO_JUDGE)
    return SearchAgent(name_of(loaded), spec_of(game), seed, loaded, {"rollouts": rollouts})
