"""All that decides a training run: the settings of every method as one flat record, as files and flags give them."""

import copy
import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from zoogym.agents.loading.load import load_agent
from zoogym.agents.networks.effects_agent import EffectsAgent
from zoogym.agents.networks.policy import ActorCritic, MlpAgent
from zoogym.agents.profile import profile_of
from zoogym.envs.core.options import overlaid
from zoogym.envs.core.spec import GAMES, spec_of
from zoogym.runtime.errors import InputError, known_keys, one_of, show
from zoogym.runtime.files.paths import PathLike
from zoogym.runtime.files.reading import read_toml
from zoogym.runtime.files.writing import json_text
from zoogym.training.limits import LIMITS, first_stages_share, with_shared_limits, without_limits
from zoogym.training.lookahead.settings import LookaheadSettings
from zoogym.training.ppo.settings import EFFECTS, VECTOR, PpoSettings
from zoogym.training.settings import LOOKAHEAD, PPO, SELF, CommonSettings

__all__ = ["Recipe", "make_recipe", "read_recipe"]

METHODS: dict[str, type[CommonSettings]] = {PPO: PpoSettings, LOOKAHEAD: LookaheadSettings}
FOR_THE_WHOLE_RUN = ("game", "method", "observation", "widths", "scorer_widths", "start_from", "first_stage")
MAX_BYTES = 64 << 20  # with the optimiser's, a run's weights must stay within what a policy file may hold

# The order of `Recipe`'s arguments and of `read_runs`' columns is public. A field that is not listed comes last.
FIELD_ORDER = """
    game options variants opponents seed minutes steps widths num_envs rollout_steps minibatch epochs learning_rate
    final_learning_rate gamma gae_lambda entropy value_weight shaping final_shaping keep_potential start_from imitate
    imitation_steps snapshot_steps pool_size checkpoint_seconds evaluation_games method keep_checkpoints temperature
    exploration house_rules house_opponents yardstick confidence thorough_share first_stage imitation_share decisions
    evaluate_every evaluate_against curve_games checkpoint_steps effort league exploiter_share odd_share depth
"""
_OrderedFields: Any = dataclasses.make_dataclass(
    "_OrderedFields", [(name, Any) for name in FIELD_ORDER.split()], frozen=True
)


@dataclass(frozen=True)
class Recipe(PpoSettings, LookaheadSettings, _OrderedFields):
    """All that decides a run; docs/training.md describes each field. `make_recipe` makes and checks one."""

    def as_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def in_effect(self) -> dict[str, Any]:
        """Without the other method's fields."""
        own_fields = METHODS[self.method].__dataclass_fields__
        return {name: value for name, value in self.as_dict().items() if name in own_fields}

    def method_settings(self) -> Any:
        """Its `PpoSettings` or its `LookaheadSettings`."""
        return METHODS[self.method](**self.in_effect())


def method_of(policy: MlpAgent) -> str:
    """The method that trains such a policy."""
    return PPO if isinstance(policy, ActorCritic) else LOOKAHEAD


def _checked(name: str, value: Any, settings: type[CommonSettings] = Recipe) -> Any:
    return settings.__dataclass_fields__[name].metadata["check"](name, value)


def _check_limits(values: Mapping[str, Any]) -> None:
    """Of both stages, before they are divided between them."""
    for stage in (values, _checked("first_stage", values.get("first_stage", {}))):
        for name in LIMITS:
            _checked(name, stage.get(name, 0))


def _is_network_open(given: Mapping[str, Any]) -> bool:
    """Whether the policy that it starts from has a say. A stored run names all, and its start may be gone."""
    is_named = {"method", "widths"} <= given.keys() and (given["method"] != PPO or "observation" in given)
    return bool(given.get("start_from")) and not is_named


def _network_of(start_from: str, game: str) -> dict[str, Any]:
    """The fields that give a network like that policy's."""
    policy = load_agent(start_from, game)
    if not isinstance(policy, MlpAgent) or not policy.widths:
        return {}
    fields = {"method": method_of(policy), "widths": policy.widths}
    if isinstance(policy, EffectsAgent):
        return fields | {"observation": EFFECTS, "scorer_widths": policy.scorer_widths}
    return fields | {"observation": VECTOR}


def _defaults(game: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """For every field of the method: the method's own, then the game's, then those that fit what is `given`."""
    fitting: dict[str, Any] = {}
    if given.get("checkpoint_steps"):
        fitting["keep_checkpoints"] = 0
    if given.get("start_from"):
        fitting["imitate"] = ""
    network = _network_of(given["start_from"], game) if _is_network_open(given) else {}
    method = one_of("method", given.get("method", network.get("method", PPO)), list(METHODS))
    settings = METHODS[method]
    fitting |= {name: value for name, value in network.items() if name in settings.__dataclass_fields__}
    defaults = dataclasses.asdict(settings(game, method)) | settings.defaults_for(game, {**fitting, **given}) | fitting
    return copy.deepcopy(defaults)


def default_values(recipe: Recipe) -> dict[str, Any]:
    """For every field, by the recipe's game, its method and what that observes."""
    return Recipe(**_defaults(recipe.game, {"method": recipe.method, "observation": recipe.observation})).as_dict()


def _check_variants(recipe: Recipe) -> None:
    """A variant's board file is read into it, as a run must not depend on a file that may change."""
    spec = spec_of(recipe.game)
    for variant in recipe.variants:
        options = spec.check_options(overlaid(recipe.options, variant))
        if "board" in variant:
            variant["board"] = options["board"]


def _check_network_size(recipe: Recipe) -> None:
    spec = spec_of(recipe.game)
    sizes = [spec.observation_size, *recipe.widths, spec.actions]
    weights = sum(inputs * outputs for inputs, outputs in pairwise(sizes))
    if 4 * weights > MAX_BYTES:
        raise InputError(f"widths give a network of more than {MAX_BYTES >> 20} MB", "widths")


def _check(recipe: Recipe) -> None:
    _check_variants(recipe)
    _check_network_size(recipe)
    for name, value in recipe.in_effect().items():  # a method may take a narrower range than the other
        _checked(name, value, METHODS[recipe.method])
    recipe.method_settings().check()
    if recipe.yardstick == SELF:
        raise InputError("the yardstick must be another agent, not 'self'", "yardstick")
    if recipe.first_stage:
        first_stage_of(recipe)
    json_text({"about": {"recipe": recipe.as_dict()}})  # as a policy's file holds it


def make_recipe(values: Mapping[str, Any]) -> Recipe:
    """What is left out takes the default of the game and method, or fits the policy that it starts from."""
    known_keys("recipe field", values, Recipe.__dataclass_fields__)
    spec = spec_of(one_of("game", values.get("game"), list(GAMES)))
    given = {name: _checked(name, value) for name, value in values.items()}
    fields = _defaults(spec.name, given) | given
    if not any(fields[name] for name in LIMITS):
        fields["minutes"] = profile_of(spec).minutes
        if fields["first_stage"].keys() & LIMITS:  # the default must not cut short a stage that has its own limit
            fields["first_stage"] = dict.fromkeys(LIMITS, 0) | fields["first_stage"]
    if fields["first_stage"]:
        _check_limits(fields)
        fields = with_shared_limits(fields, first_stages_share(fields))
    fields["options"] = spec.check_options(fields["options"])
    recipe = Recipe(**fields)
    _check(recipe)
    return recipe


def changed_recipe(values: Mapping[str, Any], changes: Mapping[str, Any]) -> Recipe:
    """`changes` go on top. A new limit replaces all old ones, and bounds both stages together."""
    if isinstance(values.get("game"), str):
        values = {**values, "game": values["game"].strip().lower()}
    if "game" in values and "game" in changes and values["game"] != changes["game"]:
        raise InputError(f"the recipe is for {show(values['game'])}, not {changes['game']}", "game")
    fields = {**values, **changes}
    fields["options"] = overlaid(_checked("options", values.get("options", {})), changes.get("options", {}))
    if changes.keys() & LIMITS:
        fields |= {name: 0 for name in LIMITS if name not in changes}
        if values.get("first_stage") and "first_stage" not in changes:
            _check_limits(values)
            _check_limits(fields)
            fields["first_stage"] = without_limits(values["first_stage"])
            fields = with_shared_limits(fields, first_stages_share(values))
    return make_recipe(fields)


def first_stage_of(recipe: Recipe) -> Recipe:
    """The run that this one starts from: its own fields, with those of its `first_stage` on top."""
    for name in FOR_THE_WHOLE_RUN:
        if name in recipe.first_stage:
            raise InputError(f"{name} is set for the whole run, and not in first_stage", "first_stage")
    _checked("options", recipe.first_stage.get("options", {}))
    return changed_recipe(recipe.as_dict() | {"first_stage": {}, "evaluation_games": 0}, recipe.first_stage)


def read_recipe(path: PathLike, changes: Mapping[str, Any]) -> Recipe:
    """A TOML recipe, with `changes` on top."""
    return read_toml(path, lambda values: changed_recipe(values, changes))
