"""The fields that every game's state begins with, and the set of legal actions kept there."""

from typing import Any

import numpy as np

from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import below, count, either, has, lowest, nth, shift_down
from zoogym.runtime.rows import Row, dtype_of, field
from zoogym.runtime.simd.flags import write_mask_byte, write_mask_word

MAX_SEATS, MAX_OUTCOMES = 6, 32  # the outcomes of one chance event
WORDS = 5  # of 64 actions each
CHANCE, NOBODY = -1, -2  # in place of a seat
PLAYING, WIN, CLOCK = 0, 1, 2
ENDINGS = {WIN: "win", CLOCK: "clock"}

# A game's luck is an array of generators beside its state: one for each seat's own dice, one for what all
# seats draw from, and one that belongs to no rule and samples actions.
SHARED_STREAM, SAMPLING_STREAM, STREAMS = MAX_SEATS, MAX_SEATS + 1, MAX_SEATS + 2


class Header(Row):
    legal: Array = field("i8", WORDS)  # bit a % 64 of word a // 64 is action a
    round_number: int = field("i2")
    max_rounds: int = field("i2")
    players: int = field("i1")
    seat: int = field("i1")  # who decides: a seat, CHANCE, or NOBODY once the game is over
    turn: int = field("u1")  # whose turn it is
    phase: int = field("u1")
    stream: int = field("u1")  # where the next chance event draws from
    ending: int = field("u1")
    winners: int = field("u1")  # a set of seats


class Chances(Row):
    seats: Array = field("f8", MAX_SEATS)  # each seat's chance to win


class ChanceOutcomes(Row):
    """What can happen at a chance event, in the order of their numbers."""

    listed: int = field("i8")
    odds: Array = field("f8", MAX_OUTCOMES)
    numbers: Array = field("i2", MAX_OUTCOMES)  # as users know them
    codes: Array = field("i2", MAX_OUTCOMES)  # as `apply_chance` takes them. A code also tells the dice of a total


HEADER, CHANCES, OUTCOMES = map(dtype_of, (Header, Chances, ChanceOutcomes))


@helper
def add_outcome(out: ChanceOutcomes, number: int, code: int, odds: float) -> None:
    out.numbers[out.listed] = number
    out.codes[out.listed] = code
    out.odds[out.listed] = odds
    out.listed += 1


@helper
def choice_of(code: int) -> int:
    """The action or outcome in a log's entry, where an outcome stands as its complement."""
    return max(code, ~code)


@helper
def forbid_all(legal: Array) -> None:
    for word in range(WORDS):
        legal[word] = 0


@helper
def allow(legal: Array, first_action: int, bits: int) -> None:
    """Allow `first_action + i` for each member i of `bits`. They must all lie in one word."""
    legal[first_action >> 6] |= bits << (first_action & 63)


@helper
def is_legal(legal: Array, action: int) -> bool:
    return 0 <= action < 64 * WORDS and legal[action >> 6] >> (action & 63) & 1 != 0


@helper
def count_legal(legal: Array) -> int:
    total = 0
    for word in range(WORDS):
        total += count(legal[word])
    return total


@helper
def first_legal(legal: Array) -> int:
    for word in range(WORDS):
        if legal[word]:
            return 64 * word + lowest(legal[word])
    return -1


@helper
def random_legal(legal: Array, noise: int) -> int:
    rank = below(noise, count_legal(legal))
    word, passed, skipped = 0, 0, 0
    for index in range(WORDS - 1):
        passed += count(legal[index])
        word += rank >= passed
        skipped = either(rank >= passed, passed, skipped)
    return 64 * word + nth(legal[word], rank - skipped)


@helper
def write_mask(legal: Array, mask: Array) -> None:
    words = len(mask) >> 6
    for word in range(WORDS):
        if word < words:
            write_mask_word(mask, 64 * word, legal[word])
    rest, bits = len(mask) & 63, legal[min(words, WORDS - 1)]
    if words and rest < 8:  # as in both games. These last bytes overlap the ones before
        write_mask_byte(mask, len(mask) - 8, shift_down(legal[words - 1], 56 + rest) | bits << 8 - rest)
        return
    for action in range(rest):
        mask[64 * words + action] = has(bits, action)


@helper
def win_share(winners: int, players: int, seat: int, prize: int) -> float:
    """A win shared by k counts 1/k of the prize, and a draw is shared by all."""
    sharers = 0
    for other in range(players):
        sharers += winners >> other & 1
    return prize * (winners >> seat & 1) / sharers if winners else prize / players


@helper
def reward(winners: int, players: int, seat: int) -> float:
    return (win_share(winners, players, seat, players) - 1) / (players - 1)


@helper
def share_win(game: Header, out: Chances) -> None:
    """For a game that is over."""
    for seat in range(game.players):
        out.seats[seat] = win_share(game.winners, game.players, seat, 1)


def seat_shares(winners: Any, players: int) -> Array:
    """[..., seat]: the win shares for sets of winners."""
    by_set = [[win_share(won, players, seat, 1) for seat in range(players)] for won in range(1 << players)]
    return np.array(by_set)[winners]


def legal_flags(game: Header, actions: int | None = None) -> Array:
    """uint8 [actions]: 1 where legal."""
    return np.unpackbits(game.legal.view(np.uint8), count=actions, bitorder="little")


def legal_actions(game: Header) -> list[int]:
    return legal_flags(game).nonzero()[0].tolist()


def headers_of(states: Array) -> Array:
    """[row]: a view of the fields of `Header`."""
    return np.ndarray(len(states), HEADER, states, strides=states.strides[:1])
