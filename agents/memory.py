"""Agents with memory: telling episodes apart where no table numbers them, and giving each an object of its own."""

import copy
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from zoogym.agents.asking import FAILURES, ask_for_move, blaming
from zoogym.envs.core.player import Episodes, Request, Table, agent_error, first_new_episode
from zoogym.envs.game import Game
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import show


@dataclass(eq=False)
class FollowedEpisode:
    number: int
    seat: int | None
    game: "weakref.ref[Game]"  # as it was last asked about
    start: bytes  # the state that its game began in
    history: bytes  # that game's events before the episode's last decision

    def is_left(self, game: Game) -> bool:
        """Whether it is over, given that a new episode begins in `game`."""
        own = self.game()
        if own is not None and own.over:
            return True
        return self.seat == game.seat and (own is None or own is game)


class GameFollower:
    """The table of an agent that is asked through `choose(game)`.

    A game goes on an episode if its history goes on from the one that the seat last saw. So a copy of the game counts
    as the game, and a move that is taken back begins a new episode.
    """

    def __init__(self) -> None:
        self._episodes: list[FollowedEpisode] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return GameFollower, ()

    def live_episodes(self) -> set[int]:
        return {episode.number for episode in self._episodes}

    def episode_of(self, game: Game) -> Episodes:
        history = game.history.tobytes() if game.has_history else b""
        episode = self._continued_by(game, history)
        is_start = episode is None
        if episode is None:
            self._episodes = [earlier for earlier in self._episodes if not earlier.is_left(game)]
            start = game.ruleset.opening.tobytes()
            episode = FollowedEpisode(first_new_episode(), game.seat, weakref.ref(game), start, history)
            self._episodes.append(episode)
        episode.game = weakref.ref(game)
        episode.history = history
        return Episodes(np.array([episode.number]), np.array([is_start]), self)

    def _continued_by(self, game: Game, history: bytes) -> FollowedEpisode | None:
        start = game.ruleset.opening.tobytes()
        candidates = [
            episode
            for episode in self._episodes
            if (episode.seat, episode.start) == (game.seat, start)
            and len(history) > len(episode.history)
            and history.startswith(episode.history)
        ]
        # Games that are played side by side can begin alike.
        return max(candidates, key=lambda episode: (episode.game() is game, len(episode.history)), default=None)


class InstancePool:
    """An object with `choose` and `reset`, and the copies of it that episodes which are in play together need."""

    def __init__(self, thing: Any, shared: Callable[[], list[Any]]) -> None:
        """`shared` lists what the copies hold in common with the object: its weights, generators and models."""
        self.thing = thing
        self.make: Callable[[], Any] | None = None  # another like it, if it cannot be copied
        self._shared = shared
        self._idle = [thing]
        self._busy: dict[int, Any] = {}  # by episode
        self._tables: weakref.WeakSet[Table] = weakref.WeakSet()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_tables": None}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields, _tables=weakref.WeakSet())

    def decide(self, name: str, request: Request) -> Array:
        episodes = request.episodes
        if episodes.table is not None:
            self._tables.add(episodes.table)
        if episodes.starts.any():
            self._release_finished()
        actions = np.empty(len(episodes.ids), np.int64)
        for row, episode in enumerate(episodes.ids.tolist()):
            if episode not in self._busy:
                self._begin(name, episode, row)
            actions[row] = ask_for_move(name, self._busy[episode].choose, request, row)
            if episodes.table is None:
                self._idle.append(self._busy.pop(episode))
        return actions

    def _release_finished(self) -> None:
        live = set[int]().union(*(table.live_episodes() for table in self._tables))
        finished = [episode for episode in self._busy if episode not in live]
        self._idle += [self._busy.pop(episode) for episode in finished]

    def _begin(self, name: str, episode: int, row: int) -> None:
        instance = self._idle.pop() if self._idle else self._another(name, row)
        self._busy[episode] = instance
        with blaming(name, row, " in reset"):
            instance.reset()

    def _another(self, name: str, row: int) -> Any:
        try:
            return self._copy()
        except FAILURES as error:
            if self.make is None:
                raise agent_error(
                    name,
                    "has reset, so it plays one seat of one game at a time, and more are in play here. "
                    f"It cannot be copied ({show(error, 100)}); give its class in its place",
                    row,
                ) from error
        with blaming(name, row):
            return self.make()

    def _copy(self) -> Any:
        twin = copy.deepcopy(self.thing, {id(part): part for part in self._shared()})
        if twin.choose == self.thing.choose:
            raise TypeError("a copy shares its method choose")
        return twin


# One object may be loaded several times, as when it is named for two seats.
_pools: "weakref.WeakValueDictionary[int, InstancePool]" = weakref.WeakValueDictionary()


def pool_of(thing: Any, shared: Callable[[], list[Any]]) -> InstancePool:
    return _pools.setdefault(id(thing), InstancePool(thing, shared))
