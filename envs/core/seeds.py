"""One seed for many games, and the seed by which each of those can be played again by itself."""

from typing import Any

from zoogym.envs.core.ruleset import key_of

# A slot's seed has, from its highest bits down: the seed of all, 32 bits for the slot, and this mark.
MARK, MARK_BITS, SLOT_BITS = 0x510751075EED5EED, 64, 32


def slot_seed(seed: int, slot: int) -> int:
    return (seed << SLOT_BITS | slot) << MARK_BITS | MARK if slot else seed


def seed_and_slot(seed: Any) -> tuple[int, int]:
    """The reverse of `slot_seed`. Any other seed is that of slot 0."""
    key_of(seed)  # refuses what is no seed
    marked, mark = divmod(int(seed), 1 << MARK_BITS)
    return divmod(marked, 1 << SLOT_BITS) if marked and mark == MARK else (int(seed), 0)


def slot_seeds(seed: Any, slots: list[int]) -> list[int]:
    shared, first = seed_and_slot(seed)
    return [slot_seed(shared, first + slot) for slot in slots]
