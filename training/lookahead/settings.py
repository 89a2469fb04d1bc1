"""The hyperparameters of the method `lookahead`."""

# ruff: noqa: RUF009  # `setting` gives a dataclass field

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from zoogym.agents.networks.widths import layer_widths
from zoogym.agents.profile import profile_of
from zoogym.agents.search.planning.planner import EFFORTS, QUICK, THOROUGH
from zoogym.agents.search.planning.policy import MAX_DEPTH, planning_parts
from zoogym.envs.core.spec import GAMES, spec_of
from zoogym.runtime.errors import InputError, one_of, whole_number
from zoogym.training.settings import (
    MAX_ROLLOUT,
    MOST_STEPS,
    SELF,
    CommonSettings,
    Condition,
    agent_names,
    of_type,
    real,
    setting,
    whole,
)

MAX_GAMES = 2048  # in a rollout

HAS_LEAGUE = Condition(lambda settings: settings.league, "without league")
HAS_HOUSE_RULES = Condition(lambda settings: settings.house_rules, "without house_rules")
IS_THOROUGH_OR_ZERO = Condition(
    lambda settings: settings.effort == THOROUGH or not settings.thorough_share, f"unless effort is {THOROUGH!r}"
)


@dataclass(frozen=True)
class LookaheadSettings(CommonSettings):
    widths: list[int] = setting([128, 32], layer_widths)
    num_envs: int = setting(32, whole(1, MAX_GAMES))
    minibatch: int = setting(256, whole(2, MAX_ROLLOUT))
    epochs: int = setting(1, whole(1, 100))
    learning_rate: float = setting(2e-3, real(0, 1))
    final_learning_rate: float = setting(2e-5, real(0, 1))
    gae_lambda: float = setting(0.9, real(0, 1))  # the λ of TD(λ)

    # How the learner plays its games.
    temperature: float = setting(1.0, real(0, 100))
    exploration: float = setting(0.0, real(0, 1))
    effort: str = setting(THOROUGH, functools.partial(one_of, allowed=EFFORTS))
    thorough_share: float = setting(0.0, real(0, 1), IS_THOROUGH_OR_ZERO)

    # Whom it plays, and under which rules.
    yardstick: str = setting("", of_type(str))
    house_rules: float = setting(0.0, real(0, 1))
    house_opponents: list[str] = setting([], agent_names(least=0), HAS_HOUSE_RULES)
    odd_share: float = setting(0.0, real(0, 1))
    league: bool = setting(False, of_type(bool))
    snapshot_steps: int = setting(250_000, whole(1, MOST_STEPS), HAS_LEAGUE)
    pool_size: int = setting(8, whole(1, 256), HAS_LEAGUE)
    exploiter_share: float = setting(0.0, real(0, 1), HAS_LEAGUE)

    # These act on the saved policy alone.
    confidence: float = setting(1.0, real(0.1, 10))
    depth: int = setting(1, whole(1, MAX_DEPTH))

    @staticmethod
    def defaults_for(game: str, given: Mapping[str, Any]) -> dict[str, Any]:
        planning = profile_of(spec_of(game)).planning
        if not planning:
            others = ", ".join(other for other in GAMES if profile_of(spec_of(other)).planning)
            raise InputError(f"the method lookahead is for {others}, not {game}", "method")
        defaults = {"imitate": "expert", "imitation_steps": 300_000, **planning.training.recipe}
        if "opponents" in given:
            defaults["odd_share"] = 0.0
            if set(given["opponents"]) != {SELF}:  # the games against those make the curve
                defaults["yardstick"] = ""
        if given.get("effort", THOROUGH) != THOROUGH:
            defaults["thorough_share"] = 0.0
        return defaults

    @property
    def training_effort(self) -> str:
        """The search's effort before the last `thorough_share` of the run."""
        return QUICK if self.effort == THOROUGH else self.effort

    def check(self) -> None:
        super().check()
        parts = planning_parts(spec_of(self.game))
        whole_number("the first of widths", self.widths[0], 1, parts.layout.widest)
        if self.league and SELF not in self.opponents:
            raise InputError(
                f"a league needs {SELF!r} among the opponents, for its snapshots' share of the seats", "league"
            )
        if self.odd_share and not parts.training.odd_trader:
            raise InputError(f"{self.game} has no trades, so odd_share would do nothing", "odd_share")

    def all_opponents(self) -> list[str]:
        in_house_games = self.house_opponents if self.house_rules else []
        return list(dict.fromkeys([*self.opponents, *in_house_games]))

    def curve_opponents(self) -> str:
        return self.yardstick or super().curve_opponents()

    def curve_variants(self) -> list[dict[str, Any]]:
        return [{}] if self.yardstick else super().curve_variants()
