"""Playing groups of games while the networks learn: in threads, or on a Ray cluster."""

import functools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import torch

from zoogym.agents.search.planning.policy import PlanningPolicy
from zoogym.training.lookahead.games import PlayedGroup, play
from zoogym.training.lookahead.league import Pairing

RETRIES = 8  # of a group whose worker is lost

Result = TypeVar("Result")


class Assignment(NamedTuple):
    policy: PlanningPolicy  # in the learner's seats
    pairing: Pairing

    @property
    def players(self) -> list[Any]:
        return [self.policy, *self.pairing.agents]

    def play(self) -> PlayedGroup:
        return play(self.pairing.group, *self.players)


@functools.cache
def _remote_play(ray: Any) -> Any:
    return ray.remote(max_retries=RETRIES)(play)


def _play_on_ray(ray: Any, assignments: Sequence[Assignment]) -> list[PlayedGroup]:
    players = {id(player): player for assignment in assignments for player in assignment.players}
    references = {key: ray.put(player) for key, player in players.items()}  # so that each is sent once
    tasks = []
    for assignment in assignments:
        own_references = [references[id(player)] for player in assignment.players]
        tasks.append(_remote_play(ray).remote(assignment.pairing.group, *own_references))
    return ray.get(tasks)


def play_while(
    learn: Callable[[], Result], assignments: Sequence[Assignment], ray: Any
) -> tuple[list[PlayedGroup], Result]:
    """The policies hold copies of their weights, so no result depends on where or when the games are played.

    After an error or Ctrl-C it does not wait for its threads.
    """
    # Asking for a compiled policy links it, which two threads must not do at once.
    compiled = [player.compiled_policy for assignment in assignments for player in assignment.players]
    # The longest first, so that the workers finish together.
    order = sorted(range(len(assignments)), key=lambda index: -assignments[index].pairing.group.lineups.size)
    in_order = [assignments[index] for index in order]

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    workers = ThreadPoolExecutor(threads if all(compiled) else 1)  # an agent in Python may not be safe for threads
    try:
        learning = workers.submit(learn)
        played = _play_on_ray(ray, in_order) if ray else workers.map(Assignment.play, in_order)
        by_index = dict(zip(order, played, strict=True))
        return [by_index[index] for index in range(len(assignments))], learning.result()
    finally:
        workers.shutdown(wait=False, cancel_futures=True)
        torch.set_num_threads(threads)
