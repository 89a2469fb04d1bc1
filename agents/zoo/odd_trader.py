"""Training's odd traders: each plays as some other agent does, but has a way of its own with offers and bids."""

import math

import numpy as np

from zoogym.agents.base import BaseAgent, hash_of
from zoogym.agents.compiled import CompiledAgent
from zoogym.agents.scripted import Expert
from zoogym.agents.zoo.expert_market import answer_gain
from zoogym.agents.zoo.expert_values import account_of
from zoogym.agents.zoo.expert_weights import ZooWeights
from zoogym.envs.core.compiled_policy import CompiledPolicy, call_choose
from zoogym.envs.core.header import random_legal
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.intrinsics.bits import below, derive
from zoogym.runtime.intrinsics.pointers import copy_of
from zoogym.runtime.rows import Row, field, fields_of, new_row


class Quirks(Row):
    kernel: int = field("i8")  # the address of the other agent's own kernel
    weights: int = field("i8")
    valuation: ZooWeights = field(ZooWeights)  # the expert's, by which it answers
    laxness: float = field("f8")  # it takes an offer that loses it up to so many turns
    whims: int = field("i8")  # in 100 answers and bids, so many are random
    opens_trades: int = field("i8")


@kernel
def choose(state: State, board: Board, quirks: Quirks, noise: int) -> int:
    if state.phase in (phases.ANSWER, phases.AUCTION) and below(derive(noise, -1), 100) < quirks.whims:
        return random_legal(state.legal, derive(noise, -2))
    if state.phase == phases.ANSWER:
        account = account_of(state, board, quirks.valuation, state.seat)
        gain = answer_gain(state, board, quirks.valuation, account)
        return moves.ACCEPT if gain + quirks.laxness > 0 else moves.REJECT
    seen = copy_of(state)
    if not quirks.opens_trades:
        seen.offers_left = 0
    return call_choose(quirks.kernel, (seen, board, quirks.weights, noise))


class OddTrader(CompiledAgent):
    """`seed` draws its quirks, and whether it otherwise plays as `learner` or as the expert."""

    def __init__(self, learner: BaseAgent, seed: int) -> None:
        super().__init__("an odd trader", learner.spec, seed)
        generator = np.random.default_rng(seed)
        self._expert = Expert("expert", learner.spec, seed, {})
        self._base = learner if generator.random() < 0.5 else self._expert
        stubborn = -math.inf
        firm = generator.uniform(-8, 2)
        lax = math.exp(generator.uniform(1, 4.5))
        laxness = generator.choice([stubborn, firm, lax], p=[0.25, 0.3, 0.45])
        whims = generator.integers(100)
        has_whims = generator.random() < 0.25
        self._quirks = {
            "laxness": laxness,
            "whims": whims if has_whims else 0,
            "opens_trades": generator.integers(2),
        }

    def _link(self) -> CompiledPolicy:
        compiled, expert = self._base.compiled_policy, self._expert.compiled_policy
        assert compiled
        assert expert
        address, weights = compiled.addresses
        valuation = fields_of(expert.weights, ZooWeights)
        row = new_row(Quirks, kernel=address, weights=weights, valuation=valuation, **self._quirks)
        return CompiledPolicy(self.spec, choose, row, compiled)

    @property
    def fingerprint(self) -> str:
        return hash_of("odd trader", self._base.fingerprint, self._seed)
