"""An agent as all other code sees it. Built-in agents are of this class, and a user's object is wrapped in one."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar

import numpy as np

from zoogym.agents.asking import ask_chances, ask_method
from zoogym.agents.judging.chances import for_next_place, with_known_results
from zoogym.agents.judging.judges import CompiledJudge
from zoogym.agents.methods import ACT, CHOOSE, EVALUATE, PLAYING, is_ours, playing_methods
from zoogym.envs.core.compiled_policy import CompiledPolicy, Revision
from zoogym.envs.core.header import CHANCE
from zoogym.envs.core.loop import NO_ACTION
from zoogym.envs.core.player import AgentError, Request
from zoogym.envs.core.ruleset import Ruleset, key_of
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array, Ints
from zoogym.runtime.attributes import Guarded
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.intrinsics.bits import derive

REPLACEABLE = (*PLAYING, EVALUATE, "logits", "values")  # by a subclass, or on one object


@kernel
def spread_noise(key: int, noise: Ints) -> None:
    for row in range(len(noise)):
        noise[row] = derive(key, row)


def hash_of(*facts: Any) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def require_decision(game: Game, spec: GameSpec) -> None:
    if not isinstance(game, Game):
        raise InputError(f"expected a game, not {show(game)}")
    if game.ruleset.spec is not spec:
        raise InputError(f"this agent plays {spec.name}, not {game.name}")
    if game.over:
        raise InputError("there is nothing to choose: the game is over")
    if game.seat == CHANCE:
        raise InputError("there is nothing to choose: a chance event is due")


class BaseAgent(Guarded, ABC):
    """A kind of agent gives `_decide`, and `_chances` if it judges. It never sees a game's generators."""

    FIXED: Collection[str] = ("spec",)
    # What its play depends on, each with a check of (agent, value). These can be set at any time.
    SETTINGS: ClassVar[Mapping[str, Callable[[Any, Any], Any]]] = {}
    judges_own_rollouts = True  # as the guide of a search, if it can judge
    _seed: int | None = None

    def __init__(self, name: str, spec: GameSpec, seed: int | None) -> None:
        self.name = name
        self.spec = spec
        self._seed = seed
        self._generator = np.random.default_rng(key_of(seed) % 2**64)

    def __setattr__(self, name: str, value: Any) -> None:
        is_change = name in self.SETTINGS and name in vars(self)
        super().__setattr__(name, self.SETTINGS[name](self, value) if name in self.SETTINGS else value)
        if is_change or name in REPLACEABLE:
            Revision.number += 1

    def _unread(self) -> Collection[str]:
        return {"seed", "temperature", "rollouts"} - set(self.SETTINGS)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_linked"}

    def __repr__(self) -> str:
        return f"<agent {self.name} for {self.spec.name}>"

    # Playing.

    def choose(self, game: Game) -> str:
        """One of `game.legal_moves()`."""
        require_decision(game, self.spec)
        noise = self._noise(1)
        request = Request(Positions.of(game), noise, lambda _: game.clone(int(noise[0]) % 2**63))
        return game.move_of(self._decide_for(CHOOSE, request)[0])

    def act(self, positions: Positions) -> Array:
        """[N] actions, and -1 where no seat decides."""
        self.check_positions(positions)
        rows = np.flatnonzero(positions.seat >= 0)
        actions = np.full(len(positions), NO_ACTION)
        try:
            if len(rows):
                actions[rows] = self._decide_for(ACT, Request(positions[rows], self._noise(len(rows))))
        except AgentError as error:
            if error.row is not None:
                error.args = (f"row {rows[error.row]}: {error}",)
            raise
        return actions

    def decide(self, request: Request) -> Array:
        """[row]: a legal action, or else an `AgentError`."""
        if method := self._replaced_play():
            return ask_method(self.name, self, method, request)
        return self._decide(request)

    def _decide_for(self, method: str, request: Request) -> Array:
        """A method that has been replaced reaches ours only to get the play that it builds on."""
        return self.decide(request) if is_ours(getattr(self, method)) else self._decide(request)

    @abstractmethod
    def _decide(self, request: Request) -> Array: ...

    def _replaced_play(self) -> str | None:
        """The method by which it plays, if that is a user's."""
        if all(is_ours(getattr(self, name)) for name in PLAYING if hasattr(self, name)):
            return None
        return next((name for name in playing_methods(self) if not is_ours(getattr(self, name))), None)

    @property
    def is_altered(self) -> bool:
        """Whether a user has replaced one of its methods."""
        return not all(is_ours(getattr(self, name)) for name in REPLACEABLE if hasattr(self, name))

    @property
    def needs_history(self) -> bool:
        return self._replaced_play() == CHOOSE

    @property
    def is_batched(self) -> bool:
        """Whether it plays in Python, and gains by being asked for many rows at once."""
        return self.compiled_policy is None and not self.needs_history

    @property
    def plays_by_noise_alone(self) -> bool:
        """Whether a row's move is sure not to depend on the other rows, or on earlier ones."""
        return not self.is_altered

    @property
    def draws_at_random(self) -> bool:
        """Whether it is known to. Scripts break ties so, and a network does above temperature 0."""
        if "temperature" in self.SETTINGS:
            return bool(vars(self)["temperature"])
        return self.compiled_policy is not None

    @property
    def compiled_policy(self) -> CompiledPolicy | None:
        """None if it plays in Python. A compiled policy may hold addresses, so it is made anew for a copy."""
        revision, compiled = vars(self).get("_linked", (None, None))
        if revision != Revision.number:
            compiled = None if self._replaced_play() else self._link()
            self._linked = Revision.number, compiled
        return compiled

    def _link(self) -> CompiledPolicy | None:
        return None

    def rollout_weights(self) -> Array:
        """Its compiled policy's weights for a rollout, where opening trades is slow and shows nothing."""
        assert self.compiled_policy
        return self.compiled_policy.weights

    # Judging.

    @property
    def can_judge(self) -> bool:
        return not is_ours(self.evaluate) or self._judges()

    @property
    def scores_positions(self) -> bool:
        """Whether advice goes by its `evaluate`. Those that judge inside the kernel do better by rollouts."""
        return self.can_judge and self.compiled_judge() is None

    def _judges(self) -> bool:
        return False

    def evaluate(self, positions: Positions) -> Array:
        """[N, players]: each seat's chance to win."""
        self.check_positions(positions)
        if not self._judges():
            raise InputError(f"{show(self.name)} cannot judge positions: that needs values, or a method evaluate")
        return with_known_results(positions, self._chances)

    def _chances(self, positions: Positions) -> Array:
        """For positions whose winners are not known."""
        raise NotImplementedError

    def next_place_chances(self, positions: Positions) -> Array:
        """As `evaluate`; but where a game goes on for places, each seat's chance of the best that is still open."""
        races = for_next_place(positions)
        if is_ours(self.evaluate):
            return self.evaluate(races)
        return with_known_results(races, lambda rows: ask_chances(self.name, self.evaluate, rows))

    def chances_after(self, positions: Positions, actions: Array) -> Array:
        """[row, seat]: the same, after a legal action in each row."""
        return self.next_place_chances(for_next_place(positions).step(actions))

    def compiled_judge(self) -> CompiledJudge | None:
        """None unless it judges inside the kernel."""
        return self._link_judge() if self._judges() and is_ours(self.evaluate) else None

    def _link_judge(self) -> CompiledJudge | None:
        return None

    # What it is.

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """A hash of all that decides how it plays: its kind, the declared version of that, and its settings."""

    def fingerprint_under(self, ruleset: Ruleset) -> str:
        """The same, of what decides its play under these options."""
        return self.fingerprint

    @property
    def is_unseen(self) -> bool:
        """Whether it is one of a suite's test opponents, or is made of one."""
        return any(issubclass(type(part), BaseAgent) and part.is_unseen for part in vars(self).values())

    @property
    def unwrapped(self) -> Any:
        """The object that it stands for."""
        return self

    def check_positions(self, positions: Any) -> None:
        if not isinstance(positions, Positions):
            raise InputError(f"expected Positions, not {show(positions)}; Positions.of(games) makes them")
        self.check_game(positions.ruleset.spec)

    def check_game(self, spec: GameSpec) -> None:
        if spec is not self.spec:
            raise InputError(f"agent {show(self.name)} plays {self.spec.name}, not {spec.name}")

    def seed_unless_given(self, seed: int) -> None:
        if self._seed is None:
            self.reseed(seed)

    def reseed(self, seed: int) -> None:
        self._generator = np.random.default_rng(seed)

    def _key(self) -> int:
        return int(self._generator.integers(-(2**63), 2**63))

    def _noise(self, rows: int) -> Array:
        noise = np.empty(rows, np.int64)
        spread_noise(self._key(), noise)
        return noise
