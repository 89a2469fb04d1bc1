"""The `search` agent, and the win chances that it gives."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from zoogym.agents.acting import check_positions
from zoogym.agents.advice.wins import sure_wins
from zoogym.agents.estimates import Estimate, mean_interval, wilson
from zoogym.agents.judges import decided
from zoogym.agents.policies.policy import NetworkAgent
from zoogym.agents.profile import link_narrow_race, profile_of
from zoogym.agents.scripted import CompiledAgent, Expert, hash_of, require_compiled, require_decision
from zoogym.agents.search.rollouts import Search, call_roll_out, choose, roll_out, sample_outcomes
from zoogym.envs.core.agent import Agent, Script, compiled_core, name_of
from zoogym.envs.core.header import legal_actions
from zoogym.envs.core.loop import NO_ACTION
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.errors import InputError, known_keys, printable, real_number, show, whole_number
from zoogym.envs.game import Game
from zoogym.envs.kernel.rows import Array, dtype_of, fields_of, new_row
from zoogym.envs.positions import Positions

VERSION, NO_WIDTH = 1, 1e-6
SURE = Estimate(1.0, math.nan, math.nan)
MAX_ROLLOUTS, FEWEST_PER_MOVE = 10_000_000, 10


class MoveEstimate(NamedTuple):
    """What one move is worth to the seat that decides."""

    move: str
    win_chance: float  # if the guide plays every seat to the end, or as a lookahead judge sees it
    low: float  # the 95% interval of the sampling; NaN for a sure win, or if it has no width
    high: float
    rollouts: int


def _checked_guide(search: "SearchAgent", guide: Any) -> CompiledAgent:
    core = require_compiled("a guide", guide, search.spec)
    if isinstance(core, SearchAgent):
        raise InputError(f"a guide is a scripted agent or a saved policy, not {show(name_of(guide))}")
    return core


def judges_itself(guide: Any) -> bool:
    return isinstance(core := compiled_core(guide), NetworkAgent) and core.has_values


def _checked_judge(search: "SearchAgent", judge: Any) -> CompiledAgent:
    if not isinstance(compiled_core(judge), Expert) and not judges_itself(judge):
        raise InputError(f"a judge is an expert or a saved policy with values, not {show(name_of(judge))}")
    return require_compiled("a judge", judge, search.spec)


class SearchAgent(CompiledAgent):
    """It tries each move in the same sampled futures, with `guide` playing all seats for `horizon` rounds.

    `judge` scores where that leads. Without one, a policy is its own judge, and a scripted guide's is the expert.
    """

    SETTINGS: ClassVar = {
        "guide": _checked_guide,
        "judge": _checked_judge,
        "rollouts": lambda _, value: whole_number("rollouts", value, 1, MAX_ROLLOUTS),
        "horizon": lambda _, value: whole_number("horizon", value, 0, 10_000),
        "caution": lambda _, value: real_number("caution", value, 0, 100),
    }

    def __init__(
        self,
        name: str,
        spec: GameSpec,
        seed: int | None,
        guide: Agent,
        settings: Mapping[str, Any],
        judge: Agent | None = None,
    ) -> None:
        super().__init__(name, spec, seed)
        known_keys("setting", settings, self.SETTINGS)
        given = {"horizon": 0, "caution": 0, **profile_of(spec).search, **settings}
        self.guide = _checked_guide(self, guide)
        usual_judge = self.guide if judges_itself(self.guide) else None
        self.judge = _checked_judge(self, judge or usual_judge or Expert("expert", spec, seed, {}))
        self.rollouts, self.horizon, self.caution = given["rollouts"], given["horizon"], given["caution"]

    def _link(self) -> Script:
        row, spec, guide = new_row(Search), self.spec, require_compiled("a guide", self.guide, self.spec).script
        search, judge, in_rollouts = fields_of(row, Search), self.judge.judge_script(), self.guide.without_offers()
        assert judge is not None
        search.engine[:], search.state_size = spec.addresses, dtype_of(spec.state).itemsize
        search.rollouts, search.horizon, search.caution = self.rollouts, self.horizon, self.caution
        search.roll_out, (search.guide, search.guide_weights) = roll_out.link(call_roll_out), guide.addresses
        search.rollout_weights, search.judge_weights = in_rollouts.ctypes.data, judge.weights.ctypes.data
        search.judge = judge.address(spec)
        search.narrow_race, search.knows_chances = link_narrow_race(spec), judge.knows_chances
        search.unsearched[:] = profile_of(spec).unsearched_words
        return Script(spec, choose, row, (guide, judge, in_rollouts))

    @property
    def fingerprint(self) -> str:
        settings = self.rollouts, self.horizon, self.caution, getattr(self.judge, "shaping", 0)
        return hash_of("search", VERSION, self.guide.fingerprint, self.judge.fingerprint, *settings)

    def analyse(self, game: Game, at_least: int = 1) -> list[MoveEstimate]:
        """Each legal move's win chance for the seat that decides, best first, from `at_least` rollouts or more.

        Where a game goes on for places, that is its chance of the best place that is still open.
        """
        require_decision(game, self.spec)
        actions = legal_actions(game.state)
        each = max(self.rollouts // len(actions), FEWEST_PER_MOVE)
        batches = range(0, whole_number("at_least", at_least, 1, MAX_ROLLOUTS), each)
        shares = np.hstack(
            [self._shares(game.ruleset, game.state_bytes(), actions, each)[..., game.seat] for _ in batches]
        ).astype(float)
        start = game.ruleset, np.tile(game.state_bytes(), (len(actions), 1)), np.array(actions)
        wins, at_once = sure_wins(*start), sure_wins(*start, further_moves=0)
        estimates = [
            MoveEstimate(game.move_of(action), *(SURE if is_won else self._interval(row)), len(row))
            for action, row, is_won in zip(actions, shares, wins, strict=True)
        ]
        chances = np.array([found.win_chance for found in estimates])
        return [estimates[index] for index in np.lexsort([~at_once, ~wins, -chances])]

    def win_chances(self, game: Game) -> list[float]:
        """Each seat's chance to win."""
        if not isinstance(game, Game) or game.ruleset.spec is not self.spec:
            require_decision(game, self.spec)
        return self.evaluate(Positions.of(game))[0].tolist()

    def evaluate(self, positions: Positions) -> Array:
        """[N, players]: each seat's chance to win, from `rollouts` for each row."""
        return self.sampled_chances(positions, self.rollouts)

    def sampled_chances(self, positions: Positions, rollouts: int) -> Array:
        check_positions(self, positions)
        chances = np.empty((len(positions), positions.players))
        for row, state in enumerate(positions.state_bytes()):
            shares = self._shares(positions.ruleset, state, [NO_ACTION], rollouts)
            chances[row] = shares[0].mean(axis=0, dtype=float).clip(0)
        return decided(positions, chances / chances.sum(axis=1, keepdims=True))

    @property
    def _analysis_horizon(self) -> int:
        """Under a judge that does not know every seat's chance, games are played to their ends."""
        return self.horizon if fields_of(self.script.weights, Search).knows_chances else 0

    @property
    def assumes(self) -> str:
        guide, rounds = printable(name_of(self.guide)), self._analysis_horizon
        if not rounds:
            return f"{guide} plays every seat to the end"
        return f"{guide} plays {rounds} round{'s' * (rounds > 1)} on and {printable(name_of(self.judge))} judges that"

    def _interval(self, shares: Array) -> Estimate:
        if self._analysis_horizon:
            mean, low, high = np.clip(mean_interval(shares), 0, 1).tolist()
            return Estimate(mean, low, high) if high - low > NO_WIDTH else Estimate(mean, math.nan, math.nan)
        return wilson(float(shares.mean()), len(shares))

    def _shares(self, ruleset: Ruleset, state: Array, actions: list[int], rollouts: int) -> Array:
        shares, script = np.empty((len(actions), rollouts, ruleset.players), np.float32), self.script
        start = state, ruleset.board.ctypes.data, script.weights
        sample_outcomes(*start, np.array(actions), self.noise(), self._analysis_horizon, shares)
        return shares
