"""Wins that the deciding seat can force before the next chance event, by a depth-first AND/OR search.

In go states, and out comes whether each has such a win. No judge may miss one.
"""

import numpy as np

from zoogym.agents.judging.scratch_states import POSITION, link_narrow_race, narrowed_copy
from zoogym.agents.profile import profile_of
from zoogym.envs.core.header import HEADER, NOBODY, WORDS, Header
from zoogym.envs.core.loop import BOARD, NO_ACTION, step
from zoogym.envs.core.ruleset import Ruleset
from zoogym.runtime.arrays import Array, Bools, ByteRows, Bytes, Ints
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.intrinsics.bits import lowest, without_lowest
from zoogym.runtime.intrinsics.pointers import as_row, scratch
from zoogym.runtime.rows import Row, dtype_of, field, new_row

MOST_MOVES = 16  # of any seat


class Proof(Row):
    engine: Array = field("i8", BOARD + 1)
    searched: Array = field("i8", WORDS)  # actions
    state_size: int = field("i8")
    # Addresses. The last two may be 0.
    forces_win: int = field("i8")
    may_win: int = field("i8")
    narrow_race: int = field("i8")

    seat: int = field("i8")  # whose win is sought


PROOF = dtype_of(Proof)
call_forces_win = by_address(Header, Proof, int, int, returns=int)
call_may_win = by_address(Header, int, returns=int)


@kernel
def forces_win(before: Header, proof: Proof, choice: int, moves_left: int) -> int:
    """After `choice`. One winning move of the seat's own is enough, and one escape of another seat's refutes it."""
    game = narrowed_copy(proof.state_size, proof.narrow_race, before, scratch(POSITION))
    step(proof.engine, game, choice)
    if game.seat < 0 or not moves_left:
        return game.seat == NOBODY and game.winners == 1 << proof.seat
    if proof.may_win and not call_may_win(proof.may_win, (game, proof.seat)):
        return False
    is_own = game.seat == proof.seat
    for word in range(WORDS):
        actions = game.legal[word]
        if is_own:
            actions &= proof.searched[word]
        while actions:
            action = 64 * word + lowest(actions)
            actions = without_lowest(actions)
            wins = call_forces_win(proof.forces_win, (game, proof, action, moves_left - 1))
            if is_own and wins:
                return True
            if not is_own and not wins:
                return False
    return not is_own


@kernel
def find_wins(settings: Bytes, states: ByteRows, actions: Ints, moves: int, found: Bools) -> None:
    proof = as_row(settings, PROOF)
    for row in range(len(states)):
        proof.seat = as_row(states[row], HEADER).seat
        found[row] = False
        if proof.seat >= 0:
            found[row] = call_forces_win(proof.forces_win, (states[row], proof, actions[row], moves)) != 0


def sure_wins(ruleset: Ruleset, states: Array, actions: Array | None = None, further_moves: int = MOST_MOVES) -> Array:
    """[row]: whether its deciding seat has one; with `actions`, after that legal action."""
    spec = ruleset.spec
    profile = profile_of(spec)
    proof = new_row(
        Proof,
        engine=ruleset.engine[: BOARD + 1],
        searched=~profile.unsearched_words,
        state_size=states.shape[1],
        forces_win=forces_win.link(call_forces_win),
        may_win=profile.may_win.link(call_may_win, spec.state) if profile.may_win else 0,
        narrow_race=link_narrow_race(spec) if ruleset.by_place else 0,
    )
    if actions is None:
        actions = np.full(len(states), NO_ACTION)
    found = np.empty(len(states), np.bool_)
    find_wins(proof, states, actions, further_moves, found)
    return found
