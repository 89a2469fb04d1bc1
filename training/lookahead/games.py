"""Playing a few of the learner's games into samples. They depend on the arguments alone, so it can run anywhere."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from zoogym.agents.search.planning.integer_network import MOST_INPUT
from zoogym.agents.search.planning.policy import PlanningPolicy, planning_parts
from zoogym.envs.core.header import headers_of, seat_shares
from zoogym.envs.core.loop import NO_ACTION
from zoogym.envs.core.player import Player
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.vector.openings import Openings
from zoogym.envs.vector.seated import SeatedGames
from zoogym.envs.vector.seated_kernel import LEARNER, OVER
from zoogym.runtime.arrays import Array
from zoogym.training.lookahead.actor_kernel import BUFFER_FULL, ActorSettings, act
from zoogym.training.lookahead.rollout_buffer import RolloutBuffer, SparseRows, doubled, new_buffer, write_targets

FIRST_BUFFER_SIZE = 1024  # positions
ODD_TRADER = LEARNER - 1


class GameGroup(NamedTuple):
    """Games with the same options, which one worker plays."""

    options: dict[str, Any]
    lineups: Array  # [game, seat]: an agent's index, LEARNER or ODD_TRADER
    rivals: Array  # [game]: the set of seats whose play is not the learner's or its teacher's
    key: int  # seeds their luck and their agents' noise
    exploration: float
    trace_decay: float  # λ


class TrainingSamples(NamedTuple):
    """A position takes one or more passes of the value network, and each pass scores some of the seats."""

    priors: Array  # float32 [position, MAX_SEATS]: log-odds to which the network's outputs are added
    targets: Array  # float32 [position, MAX_SEATS]: win chances
    passes: Array  # [position]: how many rows of `inputs` are its own
    inputs: Any  # sparse [pass, input]
    seats: Array  # [pass, output]: the seat that it scores
    questions: Any  # sparse [question, input]: the offers that were made
    answers: Array  # [question]: 1 for yes


class PlayedGroup(NamedTuple):
    samples: TrainingSamples
    win_shares: Array  # [game, seat]
    seconds: float
    decisions: int  # of every seat


def joined(samples: Sequence[TrainingSamples]) -> TrainingSamples:
    def stacked(parts: Sequence[Any]) -> Any:
        return sparse.vstack(parts) if sparse.issparse(parts[0]) else np.concatenate(parts)

    return TrainingSamples(*map(stacked, zip(*samples, strict=True)))


def _seated_games(group: GameGroup, policy: PlanningPolicy, agents: Sequence[Player]) -> SeatedGames:
    ruleset = Ruleset(policy.spec, group.options)
    make_odd_trader = planning_parts(policy.spec).training.odd_trader
    lineups = group.lineups.copy()
    seated = list(agents)
    for game, seat in np.argwhere(lineups == ODD_TRADER):
        assert make_odd_trader
        lineups[game, seat] = len(seated)
        seated.append(make_odd_trader(policy, group.key + len(seated)))
    games = SeatedGames(Openings([ruleset]), seated, len(lineups), False)
    numbers = np.arange(len(lineups))
    games.seed(group.key, numbers, numbers)
    games.seatings["agents"][:, : ruleset.players] = lineups
    games.seatings["waiting"] = LEARNER
    return games


def _play_out(
    games: SeatedGames, slot: int, weights: Array, settings: ActorSettings, buffer: RolloutBuffer
) -> RolloutBuffer:
    """Gives the buffer, which may have grown."""
    engine = games.rulesets[0].engine
    seating = games.seatings[slot : slot + 1]
    choice = NO_ACTION
    while True:
        act(engine, games.policies, weights, games.states[slot], seating, games.logs[slot], choice, settings, buffer)
        waiting = seating["waiting"][0]
        if waiting == OVER:
            return buffer
        if waiting == BUFFER_FULL:
            buffer = doubled(buffer)
            choice = NO_ACTION
        else:
            choice = games.answer()[slot]


def _matrix(rows: SparseRows, used: int, inputs: int) -> Any:
    stop = rows.starts[used]
    values = rows.values[:stop].clip(-MOST_INPUT, MOST_INPUT)  # as the policy's integer network does
    return sparse.csr_array((values, rows.columns[:stop], rows.starts[: used + 1]), (used, inputs))


def _samples_of(buffer: RolloutBuffer, policy: PlanningPolicy, trace_decay: float) -> TrainingSamples:
    parts = planning_parts(policy.spec)
    used_positions, used_passes, used_answers = buffer.used
    positions = buffer.positions[:used_positions]
    write_targets(positions, trace_decay)
    positions = positions[positions["passes"] > 0]  # there is nothing to learn at a game's end
    return TrainingSamples(
        priors=positions["priors"],
        targets=positions["targets"],
        passes=positions["passes"],
        inputs=_matrix(buffer.passes, used_passes, parts.layout.inputs),
        seats=buffer.passes.labels[:used_passes, : parts.layout.outputs],
        questions=_matrix(buffer.answers, used_answers, max(parts.layout.answer_inputs, 1)),
        answers=buffer.answers.labels[:used_answers, 0],
    )


def play(group: GameGroup, policy: PlanningPolicy, *agents: Player) -> PlayedGroup:
    """`policy` plays the learner's seats, and `agents` are those of the lineups."""
    started = time.perf_counter()
    games = _seated_games(group, policy, agents)
    weights = policy.planner_row()
    averages_luck = planning_parts(policy.spec).training.averages_luck
    buffer = new_buffer(FIRST_BUFFER_SIZE)
    for slot, rivals in enumerate(group.rivals.tolist()):
        buffer = _play_out(games, slot, weights, ActorSettings(rivals, group.exploration, averages_luck), buffer)
    return PlayedGroup(
        samples=_samples_of(buffer, policy, group.trace_decay),
        win_shares=seat_shares(headers_of(games.states)["winners"], games.rulesets[0].players),
        seconds=time.perf_counter() - started,
        decisions=int(games.seatings["decisions"].sum()),
    )
