"""The settings that every method of training has, and how a setting is declared.

A setting is one dataclass field: its default, the check of a user's value, and the conditions without which it would
do nothing. That one line puts it into recipes, TOML files, `--set`, run.json and `read_runs`. The docstring of
`Recipe` says what each means.
"""

# ruff: noqa: RUF009  # `setting` gives a dataclass field

import copy
import dataclasses
import functools
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from zoogym.runtime.errors import InputError, list_of, real_number, show, whole_number

SELF = "self"  # among the opponents: the learner, or its snapshots
PPO = "ppo"
LOOKAHEAD = "lookahead"
MOST_STEPS = 10**15
MOST_GAMES = 10**7
MAX_ROLLOUT = 1 << 21  # steps held in memory: about 6 GB
CURVE_GAMES = 400

Check = Callable[[str, Any], Any]  # (the setting's name, a user's value) -> the value to keep


class Condition(NamedTuple):
    """What must hold of the other settings, for a setting to have an effect."""

    holds: Callable[[Any], Any]
    otherwise: str  # ends the sentence "NAME would do nothing ..."


def setting(default: Any, check: Check, *conditions: Condition) -> Any:
    metadata = {"check": check, "conditions": conditions}
    if isinstance(default, list | dict):
        return dataclasses.field(default_factory=default.copy, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


def whole(low: int, high: int) -> Check:
    return functools.partial(whole_number, low=low, high=high)


def real(low: float, high: float) -> Check:
    return functools.partial(real_number, low=low, high=high)


def of_type(kind: type) -> Check:
    def check(name: str, value: Any) -> Any:
        if type(value) is not kind:
            raise InputError(f"{name} must be a {kind.__name__}, not {show(value)}", name)
        return value

    return check


def agent_names(least: int) -> Check:
    def check(name: str, value: Any) -> list[str]:
        listed = [value] if type(value) is str else value
        return [agent.strip() for agent in list_of(name, listed, str, "names", least)]

    return check


def _option_tables(name: str, value: Any) -> list[dict[str, Any]]:
    return [copy.copy(table) for table in list_of(name, value, dict, "tables of options", 0)]


IMITATES = Condition(lambda settings: settings.imitate, "without imitate")
# Only the first stage imitates. An empty `imitate` is what the second stage does anyway.
IS_FIRST_STAGE = Condition(lambda settings: not settings.first_stage, "beside the first stage's own")
IS_FIRST_STAGE_OR_EMPTY = Condition(
    lambda settings: not settings.first_stage or not settings.imitate, IS_FIRST_STAGE.otherwise
)
HAS_CURVE = Condition(lambda settings: settings.evaluate_every, "without evaluate_every")
IS_EVALUATED = Condition(
    lambda settings: settings.evaluate_every or settings.evaluation_games, "without evaluate_every or evaluation_games"
)


@dataclass(frozen=True)
class CommonSettings:
    """Each method extends these with its hyperparameters."""

    game: str = dataclasses.field(metadata={"check": of_type(str), "conditions": ()})
    method: str = setting(PPO, of_type(str))
    options: dict[str, Any] = setting({}, of_type(dict))
    variants: list[dict[str, Any]] = setting([], _option_tables)
    opponents: list[str] = setting(["greedy"], agent_names(least=1))
    seed: int = setting(0, whole(0, 2**32 - 1))
    first_stage: dict[str, Any] = setting({}, of_type(dict))

    # The run stops at the first of these limits; 0 is none.
    minutes: float = setting(0.0, real(0, 1e6))
    steps: int = setting(0, whole(0, MOST_STEPS))
    decisions: int = setting(0, whole(0, MOST_STEPS))  # of every seat in the learner's games

    # The warm start.
    start_from: str = setting("", of_type(str))
    imitate: str = setting("", of_type(str), IS_FIRST_STAGE_OR_EMPTY)
    imitation_steps: int = setting(500_000, whole(1, MOST_STEPS), IS_FIRST_STAGE, IMITATES)
    imitation_share: float = setting(0.5, real(0.001, 1), IS_FIRST_STAGE, IMITATES)

    # What is saved and measured. None of it changes what is learnt.
    checkpoint_seconds: float = setting(60.0, real(0, 1e9))
    checkpoint_steps: int = setting(0, whole(0, MOST_STEPS))
    keep_checkpoints: int = setting(20, whole(0, 10**6))  # 0 keeps all, and retired snapshots too
    evaluate_every: int = setting(0, whole(0, MOST_STEPS))
    evaluate_against: list[str] = setting([], agent_names(least=0), IS_EVALUATED)
    curve_games: int = setting(CURVE_GAMES, whole(1, MOST_GAMES), HAS_CURVE)
    evaluation_games: int = setting(2000, whole(0, MOST_GAMES))

    @staticmethod
    def defaults_for(game: str, given: Mapping[str, Any]) -> dict[str, Any]:
        """The defaults that depend on the game, or on what the user has `given`."""
        return {}

    def check(self) -> None:
        """Refuses values that do not go together."""
        if SELF in self.evaluate_against:
            raise InputError("evaluate_against must name other agents, not 'self'", "evaluate_against")

    def all_opponents(self) -> list[str]:
        """The names of all that the learner may meet, each once."""
        return list(dict.fromkeys(self.opponents))

    def curve_opponents(self) -> str:
        """Whom the training curve's win share is against, in words. One that is listed twice plays twice as often."""
        names = sorted(name for name in self.all_opponents() if name != SELF) or [SELF]
        listed = Counter(self.opponents)
        if len({listed[name] for name in names}) == 1:
            return ", ".join(names)
        return ", ".join(f"{name} ({listed[name]} times)" if listed[name] > 1 else name for name in names)

    def curve_variants(self) -> list[dict[str, Any]]:
        """The variants of the options in the training curve's games."""
        return self.variants or [{}]
