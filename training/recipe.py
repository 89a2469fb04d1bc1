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
    """All the settings of a training run, as a frozen dataclass. `make_recipe` and `read_recipe` make and check one.

    The same fields can be keys of a TOML file for `zoogym train --recipe`, or be given as `--set FIELD=VALUE`. Defaults
    depend on the game, the method and the observation. Those below are for PPO on effects, unless they say otherwise;
    `make_recipe` shows any others. A field that would do nothing in a run is refused unless it has its default.

    Attributes:
        game: "okavango" or "zoo". It is the only field that you must give.
        method: "ppo" (the default) for MaskablePPO, or "lookahead" for a value network that learns by TD(λ) and plays
            by a search over whole turns.
        options: A dict of the game's options.
        variants: A list of dicts of options, from which each game draws one. PPO on effects mixes player counts and
            rules by default, unless you give `options` or `opponents`.
        opponents: The names of the agents in the other seats. "self" is self-play, and a name that is listed twice
            plays twice as often. The default is "greedy", "expert" and "sparring"; on the vector it is "greedy". For
            lookahead it is "self", in ZOO with some "expert" and "greedy".
        seed: The seed of the run (default 0). With `steps` as its limit, a run repeats exactly on the same machine and
            number of threads.
        minutes: Stop after this much training time. If no limit is given, it is 3 for Okavango and 15 for ZOO. A run
            stops at the first of its three limits, at the end of a rollout, and 0 means no limit.
        steps: Stop after this many steps. A step is one of the learner's decisions in PPO, and a position in lookahead.
        decisions: Stop after this many decisions by all seats, which is the same measure for every method.
        first_stage: A dict of the fields that differ in an earlier stage of training. The run first trains with those,
            into its subfolder "first-stage", and then goes on from that policy. `start_from` and `imitate` act on the
            first stage alone. A limit that both stages name bounds each by itself; any other limit, and any from a
            flag, bounds the two together.
        start_from: The name or path of a policy to start from. Its method, observation and widths become the defaults.
        imitate: The name of an agent to imitate first. The default is none, but "expert" for lookahead in ZOO.
        imitation_steps: The most steps of imitation (default 500,000; 300,000 for lookahead).
        imitation_share: The largest share of the run that imitation may take (default 0.5).
        observation: PPO only. What the learner sees: "effects" (the default) or "vector".
        widths: The sizes of the hidden layers (default [64]; [192, 96] on the vector; [128, 32] for lookahead).
        scorer_widths: PPO on effects only. The hidden layers that score one action (default [64, 32]).
        num_envs: The games played side by side (default 128). For lookahead, the games between two updates.
        rollout_steps: PPO only. The steps of each game between two updates, SB3's `n_steps` (default 16).
        minibatch: The steps in one gradient update (default 256 in Okavango, 512 in ZOO). In PPO it must divide
            `num_envs * rollout_steps`.
        epochs: The passes over each rollout (default 2; 1 for lookahead).
        learning_rate: The learning rate at the start (default 0.002).
        final_learning_rate: The learning rate falls linearly to this (default 0.0001; 0.00002 for lookahead).
        gamma: PPO only. The discount (default 0.99 in Okavango, 0.997 in ZOO).
        gae_lambda: The λ of GAE, or of lookahead's TD(λ) (default 0.9; 0.6 for lookahead in Okavango).
        entropy: PPO only. The weight of the entropy bonus, SB3's `ent_coef` (default 0.04 in Okavango, 0.01 in ZOO).
        value_weight: PPO only. The weight of the value loss, SB3's `vf_coef` (default 0.5).
        clip_range: PPO only. MaskablePPO's keyword of that name (default 0.2).
        clip_range_vf: PPO only. MaskablePPO's keyword, with 0 (the default) for None.
        max_grad_norm: PPO only. MaskablePPO's keyword (default 0.5).
        target_kl: PPO only. MaskablePPO's keyword, with 0 (the default) for None.
        normalize_advantage: PPO only. MaskablePPO's keyword (default True).
        shaping: PPO only. The weight of reward shaping at the start, as for `make_vec_env` (default 1).
        final_shaping: PPO only. The weight of shaping goes linearly to this (default 1).
        keep_potential: PPO only. As for `make_vec_env` (default True).
        snapshot_steps: The steps between two frozen copies of the learner that join its opponents, in PPO's self-play
            and in a league (default 250,000).
        pool_size: How many of those copies are kept (default 8). The one that is easiest to beat is retired.
        temperature: Lookahead only. Above 0 the learner also tries moves that score a little worse (default 0 in
            Okavango, 1 in ZOO).
        exploration: Lookahead only. The share of decisions that are random (default 0.02 in Okavango, 0 in ZOO).
        effort: Lookahead only. How many moves the policy weighs: "thorough" (the default), "quick" or "hasty". A
            thorough policy trains as a quick one, except in the last `thorough_share` of the run.
        thorough_share: Lookahead only. That last share of the run (default 0.4 in Okavango, 0 in ZOO).
        house_rules: Lookahead only. The share of games with options, tiles, prices and boards drawn at random (default
            0).
        house_opponents: Lookahead only. The opponents in those games, if they are not the usual ones.
        league: Lookahead only. Whether past copies of the learner join its opponents (default False). It needs "self"
            among the `opponents`.
        exploiter_share: In a league, a second learner starts from each snapshot, trains only to beat the first learner,
            and joins the pool at the next snapshot. It plays this many times `num_envs` games in each rollout (default
            0).
        odd_share: Lookahead in ZOO only. The share of the other seats that go to players with trading quirks drawn for
            one game, such as refusing all offers or taking losses (default 0.1, or 0 if you give `opponents`).
        confidence: Lookahead only. A factor on the saved policy's log-odds, to calibrate its probabilities (default 1).
        depth: Lookahead only. How many turns the saved policy searches, from 1 (the default) to 4. It trains with 1.
        checkpoint_seconds: The seconds between two saves (default 60).
        checkpoint_steps: Keep a checkpoint on passing each multiple of this many steps (default 0, for none).
        keep_checkpoints: How many checkpoints are kept, spread over the run, with 0 for all. The default is 20, or 0
            with `checkpoint_steps`.
        evaluate_every: The steps between two points of the evaluation curve (default 0, for no such curve).
        evaluate_against: The opponents for that curve; with none it is "expert". Those that you name are also played at
            the end.
        curve_games: The games against each of them, for each point (default 400).
        evaluation_games: The games against each opponent at the end of the run (default 2,000).
        yardstick: One more agent that the policy is measured against, and does not learn from. The default is none, but
            "pretrained" for lookahead in Okavango.

    Example:
        >>> from zoogym.training.recipe import make_recipe
        >>> recipe = make_recipe({"game": "zoo", "method": "lookahead"})
        >>> recipe.widths, recipe.minutes, recipe.imitate
        ([128, 32], 15.0, 'expert')
    """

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
    """Make a recipe for `train` from a dict, and check it.

    Args:
        values: Fields of `Recipe` by name. "game" is required. The others default to what suits the game and the
            method, or the policy in "start_from".

    Returns:
        A `Recipe` with every field filled in.

    Example:
        >>> from zoogym.training.recipe import make_recipe
        >>> recipe = make_recipe({"game": "okavango", "steps": 100_000, "entropy": 0.02})
        >>> recipe.method, recipe.opponents
        ('ppo', ['greedy', 'expert', 'sparring'])
    """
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
    """Read a recipe from a TOML file, whose keys are the fields of `Recipe`.

    Args:
        path: The file to read.
        changes: Fields that override those of the file, or an empty dict. A limit among them ("minutes", "steps" or
            "decisions") replaces all of the file's limits.

    Returns:
        A `Recipe` with every field filled in.

    Example:
        >>> from pathlib import Path
        >>> from zoogym.training.recipe import read_recipe
        >>> _ = Path("mine.toml").write_text("game = 'zoo'")
        >>> read_recipe("mine.toml", {"seed": 3}).seed
        3
    """
    return read_toml(path, lambda values: changed_recipe(values, changes))
