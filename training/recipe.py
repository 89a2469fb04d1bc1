"""All that decides a training run."""

import copy
import dataclasses
import operator
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from zoogym.agents.loading.load import load_agent
from zoogym.agents.networks.mlp import MAX_LAYERS, MAX_WIDTH
from zoogym.agents.networks.policy import MlpAgent
from zoogym.agents.profile import profile_of
from zoogym.agents.search.lookahead import LookaheadPolicy
from zoogym.agents.search.planning.policy import EFFORTS, MAX_DEPTH, THOROUGH, PlanningPolicy, planning_parts
from zoogym.envs.core.options import overlaid
from zoogym.envs.core.spec import GAMES, spec_of
from zoogym.runtime.errors import InputError, known_keys, one_of, real_number, show, whole_number
from zoogym.runtime.files.paths import PathLike
from zoogym.runtime.files.reading import read_toml
from zoogym.runtime.files.writing import json_text

__all__ = ["Recipe", "make_recipe", "read_recipe"]

SELF = "self"
PPO, LOOKAHEAD = METHODS = "ppo", "lookahead"
ONLY_FOR = {
    PPO: ("rollout_steps", "gamma", "entropy", "value_weight", "shaping", "final_shaping", "keep_potential"),
    LOOKAHEAD: (
        *("temperature", "exploration", "house_rules", "house_opponents", "confidence", "thorough_share", "effort"),
        *("league", "exploiter_share", "odd_share", "depth"),
    ),
}
FOR_THE_WHOLE_RUN = ("game", "method", "widths", "start_from", "first_stage")
IMITATION = ("imitate", "imitation_steps", "imitation_share")
LIMITS = ("minutes", "decisions", "steps")
MOST_STEPS, CURVE_GAMES = 10**15, 400
MAX_LOOKAHEAD_GAMES = 2048  # in a rollout
MAX_ROLLOUT = 1 << 21  # steps held in memory: about 6 GB
MAX_BYTES = 64 << 20  # with the optimiser's, a run's weights must stay within what a policy file may hold


def _between(default: Any, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Recipe:
    """All that decides a run; docs/training.md describes each field. `make_recipe` makes and checks one."""

    game: str
    options: dict[str, Any] = field(default_factory=dict)
    variants: list[dict[str, Any]] = field(default_factory=list)
    opponents: list[str] = field(default_factory=lambda: ["greedy"])
    seed: int = _between(0, 0, 2**32 - 1)
    # The run stops at the first of these limits; 0 is none.
    minutes: float = _between(0.0, 0, 1e6)
    steps: int = _between(0, 0, MOST_STEPS)

    widths: list[int] = field(default_factory=lambda: [192, 96])
    num_envs: int = _between(256, 1, 65_536)
    rollout_steps: int = _between(32, 2, 65_536)
    minibatch: int = _between(1024, 2, MAX_ROLLOUT)
    epochs: int = _between(2, 1, 100)
    learning_rate: float = _between(1.5e-3, 0, 1)
    final_learning_rate: float = _between(1e-4, 0, 1)
    gamma: float = _between(0.99, 0, 1)
    gae_lambda: float = _between(0.9, 0, 1)
    entropy: float = _between(0.01, 0, 1)
    value_weight: float = _between(0.5, 0, 100)
    shaping: float = _between(1.0, 0, 1e6)
    final_shaping: float = _between(1.0, 0, 1e6)
    keep_potential: bool = True

    start_from: str = ""
    imitate: str = ""
    imitation_steps: int = _between(500_000, 1, MOST_STEPS)
    snapshot_steps: int = _between(250_000, 1, MOST_STEPS)
    pool_size: int = _between(8, 1, 256)

    checkpoint_seconds: float = _between(60.0, 0, 1e9)
    evaluation_games: int = _between(2000, 0, 10**7)
    method: str = PPO
    keep_checkpoints: int = _between(20, 0, 10**6)  # 0 keeps all, and retired snapshots too

    temperature: float = _between(1.0, 0, 100)
    exploration: float = _between(0.0, 0, 1)
    house_rules: float = _between(0.0, 0, 1)
    house_opponents: list[str] = field(default_factory=list)
    yardstick: str = ""
    confidence: float = _between(1.0, 0.1, 10)
    thorough_share: float = _between(0.0, 0, 1)
    first_stage: dict[str, Any] = field(default_factory=dict)
    imitation_share: float = _between(0.5, 0.001, 1)
    decisions: int = _between(0, 0, MOST_STEPS)  # a third limit: those of every seat in the learner's games
    evaluate_every: int = _between(0, 0, MOST_STEPS)
    evaluate_against: list[str] = field(default_factory=list)
    curve_games: int = _between(CURVE_GAMES, 1, 10**7)
    checkpoint_steps: int = _between(0, 0, MOST_STEPS)
    effort: str = THOROUGH
    league: bool = False
    exploiter_share: float = _between(0.0, 0, 1)
    odd_share: float = _between(0.0, 0, 1)
    depth: int = _between(1, 1, MAX_DEPTH)

    def as_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def in_effect(self) -> dict[str, Any]:
        """Without the other method's fields."""
        foreign = ONLY_FOR[PPO if self.method == LOOKAHEAD else LOOKAHEAD]
        return {name: value for name, value in self.as_dict().items() if name not in foreign}

    def all_opponents(self) -> list[str]:
        """Each once, with those of the games under house rules."""
        has_house_games = self.method == LOOKAHEAD and self.house_rules
        return list(dict.fromkeys([*self.opponents, *(self.house_opponents if has_house_games else ())]))

    def curve_opponents(self) -> str:
        """Whom the curve's win share is against, in words. One that is listed twice plays twice as often."""
        if self.method == LOOKAHEAD and self.yardstick:
            return self.yardstick
        fixed = sorted(name for name in self.all_opponents() if name != SELF) or [SELF]
        listed = Counter(self.opponents)
        is_even = len({listed[name] for name in fixed}) == 1
        return ", ".join(name if is_even or listed[name] < 2 else f"{name} ({listed[name]} times)" for name in fixed)


LOOKAHEAD_DEFAULTS = {
    **{"widths": [128, 32], "num_envs": 32, "minibatch": 256, "epochs": 1, "gae_lambda": 0.9},
    **{"learning_rate": 2e-3, "final_learning_rate": 2e-5, "imitate": "expert", "imitation_steps": 300_000},
}


def _list_of(name: str, value: Any, kind: type, what: str, least: int, most: int = 64) -> list[Any]:
    if (
        not isinstance(value, list | tuple)
        or not least <= len(value) <= most
        or any(type(v) is not kind for v in value)
    ):
        raise InputError(f"{name} must be a list of {least} to {most} {what}, not {show(value)}", name)
    return list(value)


def _checked(name: str, value: Any) -> Any:
    declared = Recipe.__dataclass_fields__[name]
    if "range" in declared.metadata:
        return (whole_number if declared.type is int else real_number)(name, value, *declared.metadata["range"])
    if name == "widths":
        return [
            whole_number(name, width, 1, MAX_WIDTH)
            for width in _list_of(name, value, int, "numbers", 1, MAX_LAYERS - 1)
        ]
    if name in ("opponents", "house_opponents", "evaluate_against"):
        names = _list_of(name, [value] if type(value) is str else value, str, "names", int(name == "opponents"))
        return [item.strip() for item in names]
    if name == "effort":
        return one_of(name, value, EFFORTS)
    if name == "variants":
        return [dict(variant) for variant in _list_of(name, value, dict, "tables of options", 0)]
    kind = dict if name in ("options", "first_stage") else declared.type
    if type(value) is not kind:
        raise InputError(f"{name} must be a {getattr(kind, '__name__', kind)}, not {show(value)}", name)
    return value


def method_of(policy: MlpAgent) -> str:
    return LOOKAHEAD if isinstance(policy, LookaheadPolicy | PlanningPolicy) else PPO


def usual_curve_opponents(game: str) -> list[str]:
    return ["expert" if profile_of(spec_of(game)).expert else "random"]


def _defaults(game: str, given: Mapping[str, Any]) -> dict[str, Any]:
    fitting: dict[str, Any] = {"imitate": ""} if given.get("start_from") else {}
    if given.get("checkpoint_steps"):
        fitting["keep_checkpoints"] = 0
    if given.get("start_from") and not {"method", "widths"} <= given.keys():
        first = load_agent(given["start_from"], game)
        if isinstance(first, MlpAgent) and first.widths:
            fitting |= {"method": method_of(first), "widths": first.widths}
    method = one_of("method", given.get("method", fitting.get("method", PPO)), METHODS)
    profile = profile_of(spec_of(game))
    if method == PPO:
        return {**profile.recipe, **fitting}
    if not profile.planning:
        others = ", ".join(other for other in GAMES if profile_of(spec_of(other)).planning)
        raise InputError(f"the method lookahead is for {others}, not {game}", "method")
    fitting |= {"yardstick": ""} if set(given.get("opponents", [SELF])) != {SELF} else {}
    fitting |= {"thorough_share": 0.0} if given.get("effort", THOROUGH) != THOROUGH else {}
    fitting |= {"odd_share": 0.0} if "opponents" in given else {}
    return {**LOOKAHEAD_DEFAULTS, **profile.planning.recipe, **fitting}


def _check_rollout(recipe: Recipe) -> None:
    rollout = recipe.num_envs * recipe.rollout_steps
    if recipe.method == LOOKAHEAD:
        whole_number("num_envs", recipe.num_envs, 1, MAX_LOOKAHEAD_GAMES)
        whole_number("the first of widths", recipe.widths[0], 1, planning_parts(spec_of(recipe.game)).widest)
    elif rollout > MAX_ROLLOUT:
        raise InputError(f"num_envs times rollout_steps must be at most {MAX_ROLLOUT:,}, not {rollout:,}", "num_envs")
    elif rollout % min(recipe.minibatch, rollout):
        raise InputError(f"minibatch must divide num_envs times rollout_steps, which is {rollout:,}", "minibatch")


def _check_league(recipe: Recipe) -> None:
    if recipe.method != LOOKAHEAD:
        return
    if recipe.league and SELF not in recipe.opponents:
        raise InputError(
            f"a league needs {SELF!r} among the opponents, for its snapshots' share of the seats", "league"
        )
    if recipe.odd_share and not planning_parts(spec_of(recipe.game)).odd_trader:
        raise InputError(f"{recipe.game} has no trades, so odd_share would do nothing", "odd_share")


def _first_share(fields: Mapping[str, Any]) -> float:
    """The first stage's share of the run: by a limit that both stages have, or else half."""
    for name in reversed(LIMITS):
        first, second = (_checked(name, stage.get(name, 0)) for stage in (fields["first_stage"], fields))
        if first and second:
            return first / (first + second)
    return 0.5


def _shared_limits(fields: Mapping[str, Any], share: float) -> dict[str, Any]:
    """A limit that the first stage does not name is the whole run's. Gives the fields with each stage's part of it."""
    first, second = {}, {}
    for name in LIMITS:
        if (whole := _checked(name, fields.get(name, 0))) and name not in fields["first_stage"]:
            first[name] = max(round(whole * share), 1) if name != "minutes" else whole * share
            second[name] = whole - first[name] or whole  # one step cannot be split, and 0 is no limit
    return second | {"first_stage": fields["first_stage"] | first}


def _reasons_for_no_effect(recipe: Recipe) -> dict[str, str]:
    """By field, in one stage."""
    reasons = dict.fromkeys(recipe.as_dict().keys() - recipe.in_effect().keys(), f"with the method {recipe.method}")
    conditions = {
        "without imitate": (not recipe.imitate, ["imitation_steps", "imitation_share"]),
        "without league": (
            recipe.method == LOOKAHEAD and not recipe.league,
            ["snapshot_steps", "pool_size", "exploiter_share"],
        ),
        "without house_rules": (not recipe.house_rules, ["house_opponents"]),
        f"without {SELF!r} among the opponents": (SELF not in recipe.opponents, ["snapshot_steps", "pool_size"]),
        f"unless effort is {THOROUGH!r}": (recipe.effort != THOROUGH and recipe.thorough_share > 0, ["thorough_share"]),
        "without shaping": (not recipe.shaping and not recipe.final_shaping, ["keep_potential"]),
        "without evaluate_every": (not recipe.evaluate_every, ["curve_games"]),
        "without evaluate_every or evaluation_games": (
            not recipe.evaluate_every and not recipe.evaluation_games,
            ["evaluate_against"],
        ),
        "in PPO without evaluation_games": (recipe.method == PPO and not recipe.evaluation_games, ["yardstick"]),
    }
    for reason, (holds, names) in conditions.items():
        reasons = dict.fromkeys(names if holds else (), reason) | reasons
    return reasons


def unused_fields(recipe: Recipe) -> dict[str, str]:
    """Those that have been changed from their defaults but do nothing in the run, each with the reason."""
    usual, reasons = _usual(recipe), _reasons_for_no_effect(recipe)
    unused_in_first = {}
    if recipe.first_stage:
        first_reasons = _reasons_for_no_effect(first_stage_of(recipe))
        unused_in_first = {
            f"first_stage.{name}": first_reasons[name]
            for name, value in recipe.first_stage.items()
            if name in first_reasons and value != usual[name]
        }
        reasons |= dict.fromkeys(IMITATION if recipe.imitate else IMITATION[1:], "beside the first stage's own")
        used_in_first = usual.keys() - recipe.first_stage.keys() - first_reasons.keys()
        reasons = {name: first_reasons.get(name, why) for name, why in reasons.items() if name not in used_in_first}
    changed = [name for name, value in recipe.as_dict().items() if value != usual[name]]
    return {name: reasons[name] for name in changed if name in reasons} | unused_in_first


def _usual(recipe: Recipe) -> dict[str, Any]:
    defaults = _defaults(recipe.game, {"method": recipe.method})
    return Recipe(recipe.game, **defaults).as_dict()


def changed_fields(recipe: Recipe) -> dict[str, Any]:
    """Those that differ from the defaults of its game and method, but for the seed."""
    usual = _usual(recipe) | {"options": spec_of(recipe.game).check_options({}), "seed": recipe.seed}
    usual["method"] = recipe.method
    return {name: value for name, value in recipe.in_effect().items() if value != usual[name]}


def without_unused_fields(recipe: Recipe) -> Recipe:
    """The same run. Stored runs may have such fields."""
    usual, unused = _usual(recipe), unused_fields(recipe)
    first = {
        name: usual[name] if f"first_stage.{name}" in unused else value for name, value in recipe.first_stage.items()
    }
    return dataclasses.replace(recipe, first_stage=first, **{name: usual[name] for name in unused if name in usual})


def make_recipe(values: Mapping[str, Any]) -> Recipe:
    """What is left out takes the default of the game and method, or fits the policy that it starts from."""
    known_keys("recipe field", values, Recipe.__dataclass_fields__)
    game = one_of("game", values.get("game"), list(GAMES))
    given = {name: _checked(name, value) for name, value in values.items()}
    fields = copy.deepcopy(_defaults(game, given)) | given
    if not any(fields.get(name) for name in LIMITS):
        fields["minutes"] = profile_of(spec_of(game)).minutes
        if fields.get("first_stage", {}).keys() & LIMITS:  # a default must not cut it short
            fields["first_stage"] = dict.fromkeys(LIMITS, 0) | fields["first_stage"]
    if fields.get("first_stage"):
        fields |= _shared_limits(fields, _first_share(fields))
    spec = spec_of(game)
    fields["options"] = spec.check_options(fields.get("options", {}))
    recipe = Recipe(**fields)
    for variant in recipe.variants:
        if "board" in variant:  # a run must not depend on a file that may change
            variant["board"] = spec.check_options(overlaid(recipe.options, variant))["board"]
        spec.check_options(overlaid(recipe.options, variant))
    if 4 * sum(map(operator.mul, [spec.observation_size, *recipe.widths], [*recipe.widths, spec.actions])) > MAX_BYTES:
        raise InputError(f"widths give a network of more than {MAX_BYTES >> 20} MB", "widths")
    _check_rollout(recipe)
    _check_league(recipe)
    if recipe.yardstick == SELF:
        raise InputError("the yardstick must be another agent, not 'self'", "yardstick")
    if SELF in recipe.evaluate_against:
        raise InputError("evaluate_against must name other agents, not 'self'", "evaluate_against")
    if recipe.first_stage:
        first_stage_of(recipe)
    json_text({"about": {"recipe": recipe.as_dict()}})  # as a policy's file holds it
    return recipe


def changed_recipe(values: Mapping[str, Any], changes: Mapping[str, Any]) -> Recipe:
    """`changes` go on top. A new limit replaces all old ones, and bounds both stages together."""
    if isinstance(values.get("game"), str):
        values = {**values, "game": values["game"].strip().lower()}
    if "game" in values and "game" in changes and values["game"] != changes["game"]:
        raise InputError(f"the recipe is for {show(values['game'])}, not {changes['game']}", "game")
    options = overlaid(_checked("options", values.get("options", {})), changes.get("options", {}))
    fields = {**values, **changes, "options": options}
    if changes.keys() & LIMITS:
        fields |= {name: 0 for name in LIMITS if name not in changes}
        if "first_stage" not in changes and _checked("first_stage", values.get("first_stage", {})):
            fields["first_stage"] = {name: value for name, value in values["first_stage"].items() if name not in LIMITS}
            fields |= _shared_limits(fields, _first_share(values))
    return make_recipe(fields)


def first_stage_of(recipe: Recipe) -> Recipe:
    """The run that this one starts from: its own fields, with those of its `first_stage` on top."""
    if fixed := [name for name in FOR_THE_WHOLE_RUN if name in recipe.first_stage]:
        raise InputError(f"{fixed[0]} is set for the whole run, and not in first_stage", "first_stage")
    changes = recipe.first_stage | {"options": _checked("options", recipe.first_stage.get("options", {}))}
    return changed_recipe(recipe.as_dict() | {"first_stage": {}, "evaluation_games": 0}, changes)


def read_recipe(path: PathLike, changes: Mapping[str, Any]) -> Recipe:
    """A TOML recipe, with `changes` on top."""
    return read_toml(path, lambda values: changed_recipe(values, changes))
