"""An agent as all other code sees it. Built-in agents are of this class, and a user's object is wrapped in one."""

import hashlib
import json
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar

import numpy as np

from zoogym.agents.asking import ask_chances, ask_method
from zoogym.agents.judging.chances import for_next_place, with_known_results
from zoogym.agents.judging.judges import CompiledJudge
from zoogym.agents.memory import GameFollower
from zoogym.agents.methods import ACT, CHOOSE, EVALUATE, PLAYING, most_derived
from zoogym.agents.playouts import chances_by_rollouts
from zoogym.envs.core.compiled_policy import CompiledPolicy
from zoogym.envs.core.header import CHANCE
from zoogym.envs.core.loop import NO_ACTION
from zoogym.envs.core.player import AgentError, Request, Watcher
from zoogym.envs.core.ruleset import key_of
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array, Ints
from zoogym.runtime.attributes import Guarded
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.intrinsics.bits import derive

REPLACEABLE = (*PLAYING, EVALUATE, "logits", "values")  # by a user's subclass, or on one object


@kernel
def spread_noise(key: int, noise: Ints) -> None:
    for row in range(len(noise)):
        noise[row] = derive(key, row)


def hash_of(*facts: Any) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def require_game(agent: "BaseAgent", spec: GameSpec) -> None:
    if spec is not agent.spec:
        raise InputError(f"agent {show(agent.name)} plays {agent.spec.name}, not {spec.name}")


def require_positions(agent: "BaseAgent", positions: Any) -> None:
    if not isinstance(positions, Positions):
        raise InputError(f"expected Positions, not {show(positions)}; Positions.of(games) makes them")
    require_game(agent, positions.ruleset.spec)


def require_decision(game: Game, spec: GameSpec) -> None:
    if not isinstance(game, Game):
        raise InputError(f"expected a game, not {show(game)}")
    if game.ruleset.spec is not spec:
        raise InputError(f"this agent plays {spec.name}, not {game.name}")
    if game.over:
        raise InputError("there is nothing to choose: the game is over")
    if game.seat == CHANCE:
        raise InputError("there is nothing to choose: a chance event is due")


def is_loaded(thing: Any) -> bool:
    """Whether it is a `BaseAgent`. An object that forwards its attributes to one may lie to `isinstance`."""
    return issubclass(type(thing), BaseAgent)


class BaseAgent(Guarded, ABC):
    """A kind of agent gives `_decide` and `fingerprint`, and `_judges` and `_chances` if it judges positions.

    It never sees a game's generators.
    """

    FIXED: Collection[str] = ("spec",)
    # What its play depends on, each with a check of (agent, value). These can be set at any time.
    SETTINGS: ClassVar[Mapping[str, Callable[[Any, Any], Any]]] = {}
    judges_own_rollouts = True  # as the guide of a search, if it can judge
    _stock_methods: ClassVar[Mapping[str, Any]] = {}  # those of the nearest class that is zoogym's own
    # Users' code runs inside this, so that an agent from a file imports the modules that lie beside that file.
    _imports: AbstractContextManager[Any] = nullcontext()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.__module__.startswith("zoogym."):
            cls._stock_methods = {name: getattr(cls, name, None) for name in REPLACEABLE}

    def __init__(self, name: str, spec: GameSpec, seed: int | None) -> None:
        self.name = name
        self.spec = spec
        self._seed = seed
        self._generator = np.random.default_rng(key_of(seed) % 2**64)
        self._followed_games = GameFollower()

    def __repr__(self) -> str:
        return f"<agent {self.name} for {self.spec.name}>"

    def for_game(self, spec: GameSpec) -> "BaseAgent":
        """The agent as it plays that game. Only a habit can be of more than one."""
        require_game(self, spec)
        return self

    # Playing.

    def choose(self, game: Game) -> str:
        """Choose a move in one game.

        Args:
            game: A `Game` in which a seat decides. It is left unchanged.

        Returns:
            One of `game.legal_moves()`.
        """
        require_decision(game, self.spec)
        noise = self._noise(1)
        episodes = self._followed_games.episode_of(game)
        request = Request(Positions.of(game), noise, episodes, lambda _: game.clone(int(noise[0]) % 2**63))
        return game.move_of(self._decide_for(CHOOSE, request)[0])

    def act(self, positions: Positions) -> Array:
        """Choose an action in each of many positions.

        Args:
            positions: N `Positions` of the agent's game.

        Returns:
            An int64 array [N] of legal actions, with -1 where no seat decides.
        """
        require_positions(self, positions)
        rows = np.flatnonzero(positions.seat >= 0)
        actions = np.full(len(positions), NO_ACTION)
        if not len(rows):
            return actions
        try:
            actions[rows] = self._decide_for(ACT, Request.without_past(positions[rows], self._noise(len(rows))))
        except AgentError as error:
            if error.row is not None:
                error.args = (f"row {rows[error.row]}: {error}",)
            raise
        return actions

    def decide(self, request: Request) -> Array:
        """[row]: a legal action, or else an `AgentError`."""
        with self._imports:
            method = self._replaced_play()
            return ask_method(self.name, self, method, request) if method else self._decide(request)

    def _decide_for(self, method: str, request: Request) -> Array:
        """A user's method reaches the stock one through `super()`, to get the play that it builds on."""
        return self._decide(request) if self.replaces(method) else self.decide(request)

    @abstractmethod
    def _decide(self, request: Request) -> Array: ...

    def _noise(self, rows: int) -> Array:
        noise = np.empty(rows, np.int64)
        spread_noise(self._key(), noise)
        return noise

    def _key(self) -> int:
        return int(self._generator.integers(-(2**63), 2**63))

    @property
    def compiled_policy(self) -> CompiledPolicy | None:
        """None if it plays in Python."""
        return None

    @property
    def needs_history(self) -> bool:
        return self._replaced_play() == CHOOSE or any(part.needs_history for part in self.parts)

    @property
    def has_reset(self) -> bool:
        return any(part.has_reset for part in self.parts)

    # Judging.

    @property
    def can_judge(self) -> bool:
        return self.replaces(EVALUATE) or self._judges()

    @property
    def scores_positions(self) -> bool:
        """Whether its figures for a position can be shown as win chances. If not, it advises by rollouts."""
        return self.can_judge and self.has_unshaped_values

    @property
    def has_unshaped_values(self) -> bool:
        """False for a value head that may have learnt another reward than the game's. That only ranks positions."""
        return True

    def evaluate(self, positions: Positions) -> Array:
        """Estimate each seat's probability of winning.

        A network whose values were learnt from a shaped reward does not use them here. It plays 128 rollouts from each
        position instead, which is much slower.

        Args:
            positions: N `Positions` of the agent's game. Chance nodes and finished games may be among them.

        Returns:
            A float array [N, players], whose rows sum to 1.

        Raises:
            InputError: If the agent cannot evaluate positions, as a network without a value head cannot.
        """
        self._require_judging(positions)
        with self._imports:
            if self.has_unshaped_values:
                return with_known_results(positions, self._chances)
            return with_known_results(positions, lambda rows: chances_by_rollouts(self, rows))

    def next_place_chances(self, positions: Positions) -> Array:
        """What a search ranks positions by: as `evaluate`, but never by rollouts in place of values.

        Where a game goes on for places, it gives each seat's chance of the best place that is still open.
        """
        races = for_next_place(positions)
        with self._imports:
            if self.replaces(EVALUATE):
                return with_known_results(races, lambda rows: ask_chances(self.name, self.evaluate, rows))
            self._require_judging(positions)
            return with_known_results(races, self._chances)

    def chances_after(self, positions: Positions, actions: Array) -> Array:
        """[row, seat]: the same, after a legal action in each row."""
        return self.next_place_chances(for_next_place(positions).step(actions))

    def compiled_judge(self) -> CompiledJudge | None:
        """None unless it judges inside the kernel."""
        return None

    def _judges(self) -> bool:
        return False

    def _require_judging(self, positions: Positions) -> None:
        require_positions(self, positions)
        if not self._judges():
            raise InputError(f"{show(self.name)} cannot judge positions: {self._why_it_cannot_judge()}")

    def _why_it_cannot_judge(self) -> str:
        return "that needs values, or a method evaluate"

    def _chances(self, positions: Positions) -> Array:
        """For positions whose winners are not known."""
        raise NotImplementedError

    # What it is made of.

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """A hash of all that decides how it plays: its kind, the declared version of that, and its settings."""

    @property
    def parts(self) -> list["BaseAgent"]:
        """The agents that it plays by, such as a search's guide."""
        return [value for value in vars(self).values() if is_loaded(value)]

    @property
    def users_objects(self) -> list[Any]:
        """What a user has written of it."""
        if self.replaces(*REPLACEABLE):
            return [self]
        return [thing for part in self.parts for thing in part.users_objects]

    @property
    def is_unseen(self) -> bool:
        """Whether it is one of a suite's test opponents, or is made of one."""
        return any(part.is_unseen for part in self.parts)

    def replaces(self, *methods: str) -> bool:
        """Whether a user has put another method in place of any of these."""
        kind = type(self)
        return any(name in vars(self) or getattr(kind, name, None) is not kind._stock_methods[name] for name in methods)

    def _replaced_play(self) -> str | None:
        """The method by which it plays, if that is a user's."""
        replaced = [name for name in PLAYING if self.replaces(name)]
        return most_derived(self, replaced)[0] if replaced else None

    # Settings. Whatever holds an agent's compiled policy watches the agent, and asks again after a change.

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.SETTINGS:
            value = self.SETTINGS[name](self, value)
        super().__setattr__(name, value)
        if name in self.SETTINGS or name in REPLACEABLE:
            self.agent_changed()

    def _unread(self) -> Collection[str]:
        return {"seed", "temperature", "rollouts"} - set(self.SETTINGS)

    def add_watcher(self, watcher: Watcher) -> None:
        vars(self).setdefault("_watchers", weakref.WeakSet()).add(watcher)
        for part in self.parts:
            part.add_watcher(self)

    def agent_changed(self) -> None:
        for watcher in list(vars(self).get("_watchers", ())):
            watcher.agent_changed()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_watchers"}
