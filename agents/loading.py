"""Agents by name."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from zoogym.agents.acting import with_act
from zoogym.agents.custom import BatchAgent, import_attribute, instantiate
from zoogym.agents.names import Settings, exists, split_name
from zoogym.agents.policies.files import NAMED_SETTINGS, load_policy, policy_paths
from zoogym.agents.policies.policy import Policy
from zoogym.agents.policies.sb3 import is_sb3_model, policy_of_model, policy_of_zip
from zoogym.agents.profile import profile_of
from zoogym.agents.scripted import RANDOM_VERSION, Expert, ScriptedAgent, choose_randomly
from zoogym.agents.search.agent import SearchAgent, judges_itself
from zoogym.envs.core.agent import Agent, check_agent, compiled_core, name_of
from zoogym.envs.core.ruleset import key_of
from zoogym.envs.core.spec import GameSpec, spec_of
from zoogym.envs.errors import InputError, known_keys, located, show
from zoogym.envs.kernel.compiler import Kernel
from zoogym.envs.storage.paths import as_path

MODULE_ATTRIBUTE = re.compile(r"\w[\w.]*:\w[\w.]*")
MAX_NAME = 4000
FEWEST_TO_JUDGE = 200  # rollouts, where each may be a whole game
PRETRAINED = Path(__file__).with_name("pretrained")
Maker = Callable[[str, GameSpec, int | None, Settings], Agent]


def _scripted(kind: str, version: int, choose: Kernel) -> Maker:
    def make(name: str, spec: GameSpec, seed: int | None, settings: Settings) -> Agent:
        known_keys("setting", settings, ())
        return ScriptedAgent(name, spec, seed, choose, None, [kind, version])

    return make


def _search(name: str, spec: GameSpec, seed: int | None, settings: Settings) -> Agent:
    defaults = profile_of(spec).search
    known_keys("setting", settings, defaults)
    guide = load_agent(settings.get("guide", defaults["guide"]), spec.name, seed)
    judge = settings.get("judge", None if judges_itself(guide) else defaults["judge"])
    return SearchAgent(name, spec, seed, guide, settings, None if judge is None else load_agent(judge, spec.name, seed))


def _shipped(path: Path, *known: str) -> Maker:
    def make(name: str, spec: GameSpec, seed: int | None, settings: Settings) -> Agent:
        known_keys("setting", settings, known)
        return load_policy(path, spec, name=name, seed=seed, **settings)

    return make


def built_in_agents(spec: GameSpec) -> dict[str, Maker]:
    profile = profile_of(spec)
    scripted = {"random": (RANDOM_VERSION, choose_randomly), **profile.scripted}
    makers = {kind: _scripted(kind, *player) for kind, player in scripted.items()}
    pretrained, champion = PRETRAINED / spec.name, PRETRAINED / f"{spec.name}-champion"
    further: list[tuple[str, Maker, Any]] = [
        ("expert", Expert, profile.expert),
        ("search", _search, profile.search),
        ("pretrained", _shipped(pretrained, "temperature"), exists(str(pretrained))),
        ("champion", _shipped(champion, *NAMED_SETTINGS), exists(str(champion))),
    ]
    return makers | {kind: maker for kind, maker, is_there in further if is_there}


def find_source(name: str) -> tuple[Any, Settings]:
    """For a `module:attribute`, that object and its settings. Any other name comes back as it is."""
    base, settings = split_name(name)
    if MODULE_ATTRIBUTE.fullmatch(base) and not exists(base):
        return import_attribute(base), settings
    return name, {}


def _by_name(name: str, spec: GameSpec, seed: int | None) -> Agent:
    (base, settings), makers = split_name(name), built_in_agents(spec)
    if base in makers:
        with located(f"agent {show(name)}"):
            return makers[base](name, spec, seed, settings)
    if not base or not exists(base):
        raise InputError(
            f"unknown agent {show(name)}; an agent is {', '.join(makers)}, "
            "the path of a run, policy or SB3 model, or module:attribute"
        )
    model = base if base.lower().endswith(".zip") else f"{base}.zip"
    if as_path(model).is_file() and not policy_paths(base)[0].exists():
        known_keys("setting of a model", settings, ["temperature", "statistics"])
        return policy_of_zip(model, spec, name=name, seed=seed, **settings)
    known_keys("setting of a policy", settings, NAMED_SETTINGS)
    return load_policy(base, spec, name=name, seed=seed, **settings)


def _is_bare_network(thing: Any) -> bool:
    is_module = (torch := sys.modules.get("torch")) is not None and isinstance(thing, torch.nn.Module)
    return is_module and not hasattr(thing, "choose") and not hasattr(thing, "choose_batch")


def build_agent(source: Any, settings: Settings, spec: GameSpec, seed: int | None) -> Agent:
    if isinstance(source, str):
        return _by_name(source, spec, seed)
    if is_sb3_model(source):
        known_keys("setting of a policy", settings, ["temperature"])
        return policy_of_model(source, spec, name=type(source).__name__, seed=seed, **settings)
    if _is_bare_network(source):
        known_keys("setting of a policy", settings, ["temperature"])
        return Policy.from_torch(source, spec.name, name=type(source).__name__, seed=seed, **settings)
    made = instantiate(source, seed, settings)
    if is_sb3_model(made) or _is_bare_network(made):
        return build_agent(made, {}, spec, seed)
    return made if hasattr(check_agent(made, spec), "choose") else BatchAgent(made, seed)


def resolve(agent: Any) -> tuple[Any, Settings]:
    """What `build_agent` takes, from anything that `load_agent` does."""
    if not isinstance(agent, str | os.PathLike):
        return agent, {}
    name = os.fspath(agent)
    if len(name) > MAX_NAME:
        raise InputError(f"an agent's name is at most {MAX_NAME:,} characters")
    return find_source(name)


def load_agent(agent: Any, game: str, seed: int | None = None) -> Agent:
    """An agent for `game`, from its name, a path, `module:attribute`, an object, a function, an SB3 model or an MLP.

    Settings follow a name in brackets. `seed` is for the agent's own randomness.
    """
    key_of(seed)
    return with_act(build_agent(*resolve(agent), spec_of(game), seed), seed)


def as_search(agent: Any, game: str, seed: int | None = 0) -> SearchAgent:
    """A search agent as it is; any other that plays inside the kernel, as the guide of one."""
    loaded = load_agent(agent, game, seed)
    if isinstance(core := compiled_core(loaded), SearchAgent):
        return core
    rollouts = max(profile_of(spec_of(game)).search.get("rollouts", 0), FEWEST_TO_JUDGE)
    return SearchAgent(name_of(loaded), spec_of(game), seed, loaded, {"rollouts": rollouts})
