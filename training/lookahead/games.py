"""The learner's games, a job at a time. A job's result depends on its arguments alone, so it can run anywhere."""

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
from zoogym.training.lookahead import journal as journals

FIRST_ENTRIES = 1024
ODD_TRADER = LEARNER - 1


class Job(NamedTuple):
    options: dict[str, Any]
    lineups: Array  # [game, seat]: an agent's index, LEARNER or ODD_TRADER
    rivals: Array  # [game]: the set of seats whose play is not the learner's or its teacher's
    key: int
    exploration: float
    trace_decay: float


class Samples(NamedTuple):
    priors: Array  # float32 [position, MAX_SEATS]
    targets: Array
    passes: Array  # [position]: how many rows of `inputs` are its own
    inputs: Any  # sparse [pass, input]
    seats: Array  # [pass, output]
    questions: Any  # sparse [question, input]
    answers: Array  # [question]: 1 for yes


class Played(NamedTuple):
    samples: Samples
    shares: Array  # [game, seat]
    seconds: float
    decisions: int  # of every seat


def _matrix(rows: journals.Sparse, used: int, inputs: int) -> Any:
    stop = rows.starts[used]
    strengths = rows.strengths[:stop].clip(-MOST_INPUT, MOST_INPUT)
    return sparse.csr_array((strengths, rows.sources[:stop], rows.starts[: used + 1]), (used, inputs))


def joined(samples: Sequence[Samples]) -> Samples:
    columns = zip(*samples, strict=True)
    return Samples(*(sparse.vstack(parts) if sparse.issparse(parts[0]) else np.concatenate(parts) for parts in columns))


def play(job: Job, policy: PlanningPolicy, *agents: Player) -> Played:
    started, ruleset, parts = time.perf_counter(), Ruleset(policy.spec, job.options), planning_parts(policy.spec)
    lineups, seated, numbers = job.lineups.copy(), list(agents), np.arange(len(job.lineups))
    for game, seat in np.argwhere(lineups == ODD_TRADER):
        assert parts.odd_trader
        lineups[game, seat] = len(seated)
        seated.append(parts.odd_trader(policy, job.key + len(seated)))
    games = SeatedGames(Openings([ruleset]), seated, len(lineups), False)
    games.seed(job.key, numbers, numbers)
    games.seatings["agents"][:, : ruleset.players], games.seatings["waiting"] = lineups, LEARNER
    journal, weights = journals.new_journal(FIRST_ENTRIES), policy.planner_row()
    for slot, rivals in enumerate(job.rivals.tolist()):
        behaviour = journals.Behaviour(rivals, job.exploration, parts.averages_luck)
        seating = games.seatings[slot : slot + 1]
        choice = NO_ACTION
        while True:
            game = games.states[slot], seating, games.logs[slot]
            journals.practise(ruleset.engine, games.policies, weights, *game, choice, behaviour, journal)
            if seating["waiting"][0] == OVER:
                break
            if seating["waiting"][0] == LEARNER:
                journal, choice = journals.doubled(journal), NO_ACTION
            else:
                choice = games.answer()[slot]
    used, passes, answers = journal.used
    journals.write_targets(journal.entries[:used], job.trace_decay)
    entries = journal.entries[:used][journal.entries["passes"][:used] > 0]
    samples = Samples(
        entries["priors"],
        entries["targets"],
        entries["passes"],
        _matrix(journal.passes, passes, parts.inputs),
        journal.passes.labels[:passes, : parts.outputs],
        _matrix(journal.answers, answers, max(parts.answer_inputs, 1)),
        journal.answers.labels[:answers, 0],
    )
    shares = seat_shares(headers_of(games.states)["winners"], ruleset.players)
    return Played(samples, shares, time.perf_counter() - started, int(games.seatings["decisions"].sum()))
