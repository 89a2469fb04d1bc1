"""From anything that stands for an agent to the agent."""

import dataclasses
import functools
import os
import zipfile
from typing import Any

from zoogym.agents.base import BaseAgent
from zoogym.agents.loading.catalogue import built_in_agents, make_level
from zoogym.agents.loading.files import NAMED_SETTINGS, load_policy, policy_paths
from zoogym.agents.loading.names import Settings, exists, split_name
from zoogym.agents.loading.objects import Source
from zoogym.agents.loading.sources import SOURCE_AND_ATTRIBUTE, import_attribute
from zoogym.agents.loading.unseen import make_unseen, unseen_names
from zoogym.agents.networks.onnx_agent import OnnxAgent
from zoogym.agents.networks.policy import MAX_WEIGHTS_BYTES
from zoogym.agents.networks.sb3 import policy_of_zip
from zoogym.agents.profile import profile_of
from zoogym.agents.search.agent import SearchAgent
from zoogym.envs.core.ruleset import key_of
from zoogym.envs.core.spec import GameSpec, spec_of
from zoogym.runtime.errors import InputError, known_keys, located, show
from zoogym.runtime.files.paths import as_path
from zoogym.runtime.files.reading import read_bytes

MAX_NAME = 4000
MAX_NETWORK_BYTES = 4 * MAX_WEIGHTS_BYTES
FEWEST_TO_JUDGE = 200  # rollouts, where each may be a whole game


def built_in_names(spec: GameSpec) -> list[str]:
    return list(built_in_agents(spec, load_agent))


def _from_file(base: str, settings: Settings, spec: GameSpec, **named: Any) -> BaseAgent:
    """A file is known by what it holds, whatever its name ends in."""
    description, weights = policy_paths(base)
    path = base if as_path(base).is_file() else f"{as_path(base)}.zip"
    if as_path(base).is_dir() and not description.exists() and description.with_suffix(".onnx").exists():
        path = str(description.with_suffix(".onnx"))  # a RunLog saves a network that is no MLP so
    is_other_file = as_path(path).is_file() and as_path(path) not in (description, weights)
    looks_like_policy = description.exists() or as_path(base).is_dir()
    # A JSON file with no weights beside it may be the user's own notes on a model.
    if (description.exists() and weights.exists()) or (looks_like_policy and not is_other_file):
        known_keys("setting of a policy", settings, NAMED_SETTINGS)
        return load_policy(base, spec, **named, **settings)
    if zipfile.is_zipfile(as_path(path)) or path.lower().endswith(".zip"):
        known_keys("setting of a model", settings, ["temperature", "statistics", "observation"])
        return policy_of_zip(path, spec, **named, **settings)
    if path.endswith(".safetensors"):
        raise InputError(f"{path}: its description, {description.name}, is not beside it")
    known_keys("setting of a network", settings, ["temperature", "observation"])
    content = read_bytes(path, MAX_NETWORK_BYTES)
    with located(path):
        return OnnxAgent(content, spec, **named, **settings)


def _by_name(name: str, spec: GameSpec, seed: int | None, further: Settings) -> BaseAgent:
    base, settings = split_name(name)
    settings |= further
    makers = built_in_agents(spec, load_agent)
    hidden = {"level": functools.partial(make_level, load_agent)} if settings or not exists(base) else {}
    hidden |= {unseen: functools.partial(make_unseen, unseen) for unseen in unseen_names(spec)}
    if maker := (makers | hidden).get(base):
        with located(f"agent {show(name)}"):
            return maker(name, spec, seed, settings)
    if not base or not exists(base):
        levels = ["level(1) to level(8)"] if profile_of(spec).levels else []
        raise InputError(
            f"unknown agent {show(name)}; an agent is {', '.join([*makers, *levels])}, "
            "the path of a run, policy, ONNX file or SB3 model, module:attribute, or file.py:attribute"
        )
    if base.endswith(".py"):
        raise InputError(f"name the agent in {base} too, as in {base}:Mine")
    return _from_file(base, settings, spec, name=name, seed=seed)


def resolve(agent: Any) -> Source | str:
    """The name of a built-in agent or a file as it is, and anything else as a source."""
    if not isinstance(agent, str | os.PathLike):
        return Source(agent)
    name = os.fspath(agent)
    if len(name) > MAX_NAME:
        raise InputError(f"an agent's name is at most {MAX_NAME:,} characters")
    base, settings = split_name(name)
    parts = SOURCE_AND_ATTRIBUTE.fullmatch(base)
    if not parts or exists(base):
        return name
    thing, imports = import_attribute(*parts.groups())
    return thing if isinstance(thing, str) else Source(thing, settings, imports)


def build_agent(source: Source | str, spec: GameSpec, seed: int | None, **further: Any) -> BaseAgent:
    """`further` are settings beside those in the agent's name."""
    if isinstance(source, str):
        return _by_name(source, spec, seed, further)
    if further:
        source = dataclasses.replace(source, settings=source.settings | further)
    return source.load(spec, seed)


def load_agent(agent: Any, game: str, seed: int | None = None, *, observation: Any = None) -> BaseAgent:
    """Turn a name, a file or an object of your own into an agent.

    Contests and environments call this for you, so they take all the same things.

    Args:
        agent: One of the following.

            - The name of a built-in agent: "random", "greedy", "expert", "search", "pretrained", "sparring",
              "champion", "champion-2", or "level(1)" to "level(8)". Settings follow in brackets, as in
              "search(rollouts=200)". See docs/agents.md for how each plays.
            - The path of a training run's folder, a saved policy, an ONNX file or a Stable-Baselines3 model.
            - An object that follows `Agent`, a class or factory of those, or a function from an observation and an
              action mask to an action. In text, name it as "module:attribute" or "file.py:attribute".
            - A torch module or a Stable-Baselines3 model, which plays as a snapshot of its present weights.
            - An OpenSpiel bot.
        game: "okavango" or "zoo". One agent plays any seat under any options.
        seed: The seed of the agent's own random choices.
        observation: The observation function that a network was trained with, if any. A file never holds code, so a
            saved network of that kind is refused without its function.

    Returns:
        An agent with the methods `choose(game)` and `act(positions)`, and with `evaluate(positions)` if it can estimate
        who will win. `Policy` describes all three. An object of your own is not copied: the agent reads its other
        attributes from your object, and sets them there. A subclass of a built-in agent plays in compiled code only if
        it replaces none of the methods that play.

    Example:
        >>> from zoogym.agents import load_agent
        >>> from zoogym.envs import new_game
        >>> agent = load_agent("greedy", "okavango", seed=0)
        >>> game = new_game("okavango", seed=0)
        >>> while not game.over:
        ...     game.play(agent.choose(game))
        >>> game.ending
        'win'
    """
    key_of(seed)
    if observation is None:
        return build_agent(resolve(agent), spec_of(game), seed)
    if not callable(observation):
        raise InputError(f"observation must be a function of (positions, seat), not {show(observation)}")
    return build_agent(resolve(agent), spec_of(game), seed, observation=observation)


def load_for_training(agent: Any, game: str, seed: int | None = None) -> BaseAgent:
    """As `load_agent`, for an agent that a learner plays, imitates, starts from or is watched against."""
    loaded = load_agent(agent, game, seed)
    if loaded.is_unseen:
        raise InputError(
            f"{show(loaded.name)} is a test opponent of the suite, or plays by one. A score means nothing if training "
            f"has met those; choose another, such as {', '.join(built_in_names(loaded.spec))}"
        )
    return loaded


def as_search(agent: Any, game: str, seed: int | None = 0) -> SearchAgent:
    """Make a Monte Carlo search that uses an agent as its rollout policy, to estimate what moves are worth.

    Args:
        agent: Anything that `load_agent` takes. A search, such as "search(rollouts=2000)", keeps its own settings.
        game: "okavango" or "zoo".
        seed: The seed of the rollouts.

    Returns:
        A `SearchAgent`.

    Example:
        >>> from zoogym.agents import as_search
        >>> from zoogym.envs import new_game
        >>> search = as_search("greedy", "okavango")
        >>> len(search.win_chances(new_game("okavango", seed=0)))
        2
    """
    loaded = load_agent(agent, game, seed)
    if isinstance(loaded, SearchAgent):
        return loaded
    spec = spec_of(game)
    rollouts = max(profile_of(spec).search.get("rollouts", 0), FEWEST_TO_JUDGE)
    return SearchAgent(loaded.name, spec, seed, loaded, {"rollouts": rollouts})
