"""The `search` agent: Monte Carlo search by rollouts, and the win chances that it gives.

In goes a decision. Each move is followed by rollouts of a rollout policy, the *guide*, in the same sampled futures.
A *judge* scores the rollouts that stop early. Out comes the best move, or each move's win chance with an interval.
`rollouts` has the kernel, and `batched_rollouts` the same search for a guide or a judge that runs in Python.
"""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from zoogym.agents.base import BaseAgent, hash_of, require_decision
from zoogym.agents.compiled import CompiledAgent
from zoogym.agents.judging.estimates import Estimate, mean_interval, wilson
from zoogym.agents.judging.scratch_states import link_narrow_race
from zoogym.agents.judging.wins import sure_wins
from zoogym.agents.profile import profile_of
from zoogym.agents.scripted import Expert
from zoogym.agents.search import rollouts as kernels
from zoogym.agents.search.batched_rollouts import RolloutAgents, choose_by_rollouts, sample_futures
from zoogym.agents.wrapper import as_agent
from zoogym.envs.core.compiled_policy import CompiledPolicy, call_choose
from zoogym.envs.core.header import legal_actions
from zoogym.envs.core.loop import NO_ACTION
from zoogym.envs.core.player import Request
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, known_keys, printable, real_number, show, whole_number
from zoogym.runtime.rows import dtype_of, fields_of, new_row

VERSION = 1
NO_WIDTH = 1e-6
SURE = Estimate(1.0, math.nan, math.nan)
MAX_ROLLOUTS = 10_000_000
FEWEST_PER_MOVE = 10
MOST_KEPT = 100_000  # rollouts whose results are held at once


class MoveEstimate(NamedTuple):
    """What one move is worth to the seat that decides. `SearchAgent.analyse` gives a list of these named tuples.

    Attributes:
        move: The move's name.
        win_chance: The seat's probability of winning after the move: its mean result over the rollouts.
        low: The lower end of the 95% confidence interval. It covers only the noise of sampling, and not a judge's own
            error. It is NaN for a sure win, or if the rollouts that a judge scored were all alike.
        high: The upper end of that interval.
        rollouts: How many rollouts followed this move.

    Example:
        >>> from zoogym.agents import as_search
        >>> from zoogym.envs import new_game
        >>> best = as_search("greedy", "okavango").analyse(new_game("okavango", seed=0))[0]
        >>> bool(best.low < best.win_chance < best.high)
        True
    """

    move: str
    win_chance: float
    low: float
    high: float
    rollouts: int


def judges_itself(guide: BaseAgent) -> bool:
    return guide.can_judge and guide.judges_own_rollouts


def _checked_guide(search: "SearchAgent", guide: Any) -> BaseAgent:
    if isinstance(guide, SearchAgent):
        raise InputError(f"a guide is any agent but a search, not {show(guide.name)}")
    return as_agent(guide, search.spec)


def _checked_judge(search: "SearchAgent", judge: Any) -> BaseAgent:
    agent = as_agent(judge, search.spec)
    if not agent.can_judge or isinstance(agent, SearchAgent):
        raise InputError(f"a judge is the expert, or has values or a method evaluate; not {show(agent.name)}")
    return agent


class SearchAgent(CompiledAgent):
    """A Monte Carlo search, which tries each legal move in the same sampled futures.

    It drops the worse half of the moves as it goes, or with a guide or judge in Python spreads its rollouts evenly. It
    leaves the making of ZOO's offers to its guide, as rollouts cannot show what the real partner would accept.

    `load_agent("search", game)` and `as_search` give one. You can set its attributes at any time, or in its name, as in
    "search(rollouts=200, guide='greedy')".

    Attributes:
        guide: The rollout policy, which plays every seat. It can be any agent but another search.
        judge: The agent that scores a rollout which stops early. The default is the guide if that can evaluate
            positions, and otherwise a built-in agent.
        rollouts: The most rollouts for one decision. The agent "search" has 400 in Okavango, and 96 in ZOO.
        horizon: After how many rounds a rollout stops and is scored. With 0 it is played to the end. `analyse` and
            `win_chances` also play to the end, unless the judge gives real probabilities, as a champion does.
        caution: By how many standard errors a move must lead the guide's own choice to be played in its place.

    Example:
        >>> from zoogym.agents import load_agent
        >>> from zoogym.envs import new_game
        >>> search = load_agent("search(rollouts=50, guide='greedy')", "okavango", seed=0)
        >>> game = new_game("okavango", seed=0)
        >>> len(search.analyse(game)) == len(game.legal_moves())
        True
    """

    SETTINGS: ClassVar = {
        "guide": _checked_guide,
        "judge": _checked_judge,
        "rollouts": lambda _, value: whole_number("rollouts", value, 1, MAX_ROLLOUTS),
        "horizon": lambda _, value: whole_number("horizon", value, 0, 10_000),
        "caution": lambda _, value: real_number("caution", value, 0, 100),
    }
    # A default guide or judge that knows only the default board, and the agent that takes its place on any other.
    _stand_in: tuple[BaseAgent, BaseAgent] | None = None

    def __init__(
        self,
        name: str,
        spec: GameSpec,
        seed: int | None,
        guide: Any,
        settings: Mapping[str, Any],
        judge: Any = None,
    ) -> None:
        super().__init__(name, spec, seed)
        known_keys("setting", settings, self.SETTINGS)
        given = {"horizon": 0, "caution": 0, **profile_of(spec).search, **settings}
        self.guide = guide
        if judge is None:
            judge = self.guide if judges_itself(self.guide) else Expert("expert", spec, seed, {})
        self.judge = judge
        self.rollouts = given["rollouts"]
        self.horizon = given["horizon"]
        self.caution = given["caution"]

    def replace_on_other_boards(self, agent: BaseAgent, stand_in: BaseAgent) -> None:
        self._stand_in = agent, stand_in
        self._usual_board = Ruleset(self.spec, {}).board

    def _agents_by_board(self) -> tuple[RolloutAgents, RolloutAgents]:
        """For the default board, and for any other."""
        usual = RolloutAgents(self.guide, self.judge)
        if self._stand_in is None:
            return usual, usual
        replaced, stand_in = self._stand_in
        other = RolloutAgents(*(stand_in if agent is replaced else agent for agent in usual))
        return usual, other

    def _agents_for(self, ruleset: Ruleset) -> RolloutAgents:
        usual, other = self._agents_by_board()
        return usual if usual == other or np.array_equal(ruleset.board, self._usual_board) else other

    def _link(self) -> CompiledPolicy | None:
        usual_agents, other_agents = self._agents_by_board()
        if not (usual_agents.is_compiled and other_agents.is_compiled):
            return None
        usual = self._link_with(usual_agents)
        if usual_agents == other_agents:
            return usual
        other = self._link_with(other_agents)
        row = new_row(kernels.ByBoard)
        searches = fields_of(row, kernels.ByBoard)
        searches.search = kernels.choose.link(call_choose, self.spec.state, self.spec.board, usual.weights)
        searches.usual = usual.weights.ctypes.data
        searches.other = other.weights.ctypes.data
        searches.usual_board = self._usual_board.ctypes.data
        searches.board_size = self._usual_board.nbytes
        return CompiledPolicy(self.spec, kernels.choose_by_board, row, (usual, other))

    def _link_with(self, agents: RolloutAgents) -> CompiledPolicy:
        spec = self.spec
        guide = agents.guide.compiled_policy
        judge = agents.judge.compiled_judge()
        assert guide
        assert judge
        in_rollouts = guide.weights
        if isinstance(agents.guide, CompiledAgent):
            in_rollouts = agents.guide.rollout_weights()
        row = new_row(kernels.RolloutSettings)
        search = fields_of(row, kernels.RolloutSettings)
        search.engine[:] = spec.addresses
        search.state_size = dtype_of(spec.state).itemsize
        search.rollouts = self.rollouts
        search.horizon = self.horizon
        search.caution = self.caution
        search.unsearched[:] = profile_of(spec).unsearched_words
        search.knows_chances = judge.knows_chances
        search.roll_out = kernels.roll_out.link(kernels.call_roll_out)
        search.narrow_race = link_narrow_race(spec)
        search.guide, search.guide_weights = guide.addresses
        search.rollout_weights = in_rollouts.ctypes.data
        search.judge = judge.address(spec)
        search.judge_weights = judge.weights.ctypes.data
        return CompiledPolicy(spec, kernels.choose, row, (guide, judge, in_rollouts))

    def _decide(self, request: Request) -> Array:
        if self.compiled_policy or self._link():
            return super()._decide(request)
        agents = self._agents_for(request.positions.ruleset)
        return choose_by_rollouts(agents, request, self.rollouts, self.horizon, self.caution)

    @property
    def fingerprint(self) -> str:
        """A hash of its version, its settings, and its guides and judges on all boards."""
        usual, other = map(self._fingerprint_with, self._agents_by_board())
        return usual if usual == other else hash_of(usual, other)

    def fingerprint_under(self, ruleset: Ruleset) -> str:
        return self._fingerprint_with(self._agents_for(ruleset))

    def _fingerprint_with(self, agents: RolloutAgents) -> str:
        settings = self.rollouts, self.horizon, self.caution, getattr(agents.judge, "shaping", 0)
        return hash_of("search", VERSION, agents.guide.fingerprint, agents.judge.fingerprint, *settings)

    def analyse(self, game: Game, at_least: int = 1) -> list[MoveEstimate]:
        """Estimate the deciding seat's probability of winning after each legal move.

        Under ZOO's option `play_on`, once a seat has finished, that is the chance of the best place still open.

        Args:
            game: A `Game` in which a seat decides.
            at_least: The fewest rollouts for each move. A move always gets its part of `rollouts`, and ten or more.

        Returns:
            A list with a `MoveEstimate` for each legal move, the best first.
        """
        require_decision(game, self.spec)
        actions = legal_actions(game.state)
        each = max(self.rollouts // len(actions), FEWEST_PER_MOVE)
        batches = math.ceil(whole_number("at_least", at_least, 1, MAX_ROLLOUTS) / each)
        shares = self.sample(game, actions, each, batches)
        states = np.tile(game.state_bytes(), (len(actions), 1))
        wins = sure_wins(game.ruleset, states, np.array(actions))
        at_once = sure_wins(game.ruleset, states, np.array(actions), further_moves=0)
        estimates = [
            MoveEstimate(game.move_of(action), *(SURE if is_won else self._interval(game, row)), len(row))
            for action, row, is_won in zip(actions, shares, wins, strict=True)
        ]
        chances = np.array([found.win_chance for found in estimates])
        return [estimates[index] for index in np.lexsort([~at_once, ~wins, -chances])]

    def sample(self, game: Game, actions: list[int], rollouts: int, batches: int = 1) -> Array:
        """[action, rollout]: the deciding seat's result in fresh futures, which are the same for each action."""
        starts = Positions.of(game)[np.zeros(len(actions), np.int64)]
        if not self._agents_for(game.ruleset).is_compiled:
            rollouts *= batches
            batches = 1
        keys = [np.full(len(actions), self._key()) for _ in range(batches)]
        shares = [self._roll_out(starts, np.array(actions), key, rollouts)[..., game.seat] for key in keys]
        return np.hstack(shares).astype(float)

    def win_chances(self, game: Game) -> list[float]:
        """Estimate each seat's probability of winning one game, by rollouts.

        Args:
            game: A `Game`, in progress or finished.

        Returns:
            A list with a probability for each seat. They sum to 1.
        """
        if not isinstance(game, Game) or game.ruleset.spec is not self.spec:
            require_decision(game, self.spec)
        return self.evaluate(Positions.of(game))[0].tolist()

    @property
    def scores_positions(self) -> bool:
        return False

    def _judges(self) -> bool:
        return True

    def _chances(self, positions: Positions) -> Array:
        return self.sampled_chances(positions, self.rollouts)

    def sampled_chances(self, positions: Positions, rollouts: int) -> Array:
        """[row, seat], from that many rollouts for each row."""
        chances = np.empty((len(positions), positions.players))
        keys = np.array([self._key() for _ in chances], np.int64)
        at_once = max(MOST_KEPT // rollouts, 1)
        for first in range(0, len(chances), at_once):
            part = slice(first, first + at_once)
            shares = self._roll_out(positions[part], np.full(len(keys[part]), NO_ACTION), keys[part], rollouts)
            chances[part] = shares.mean(axis=1, dtype=float).clip(0)
        return chances / chances.sum(axis=1, keepdims=True)

    def assumes(self, ruleset: Ruleset) -> str:
        agents = self._agents_for(ruleset)
        guide = printable(agents.guide.name)
        rounds = self._analysis_horizon(ruleset)
        if not rounds:
            return f"{guide} plays every seat to the end"
        span = "1 round" if rounds == 1 else f"{rounds} rounds"
        return f"{guide} plays {span} on and {printable(agents.judge.name)} judges that"

    def _analysis_horizon(self, ruleset: Ruleset) -> int:
        """Under a judge that does not know every seat's chance, games are played to their ends."""
        return self.horizon if self._agents_for(ruleset).knows_chances else 0

    def _interval(self, game: Game, shares: Array) -> Estimate:
        if self._analysis_horizon(game.ruleset):
            mean, low, high = np.clip(mean_interval(shares), 0, 1).tolist()
            return Estimate(mean, low, high) if high - low > NO_WIDTH else Estimate(mean, math.nan, math.nan)
        return wilson(float(shares.mean()), len(shares))

    def _roll_out(self, starts: Positions, actions: Array, keys: Array, rollouts: int) -> Array:
        """[row, rollout, seat]"""
        ruleset = starts.ruleset
        agents = self._agents_for(ruleset)
        horizon = self._analysis_horizon(ruleset)
        shape = len(starts), rollouts, ruleset.players
        if not agents.is_compiled:
            return sample_futures(agents, horizon, starts, actions, keys, np.full(len(starts), rollouts)).reshape(shape)
        shares = np.empty(shape, np.float32)
        compiled = self._link_with(agents)
        board = ruleset.board.ctypes.data
        kernels.sample_outcomes(starts.state_bytes(), board, compiled.weights, actions, keys, horizon, shares)
        return shares
