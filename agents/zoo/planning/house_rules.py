"""Options drawn at random, so that a policy learns boards and prices as such."""

from typing import Any

import numpy as np

from zoogym.envs.zoo.components import ANIMALS, CIRCUITS, GRANTS, MAX_GRANT, MAX_PRICE, SPECIES_NAMES


def random_board(generator: np.random.Generator) -> dict[str, Any]:
    """Each species has a home circuit, and on a board with room some stand several times or abroad."""
    size = np.exp(generator.uniform(np.log(3), np.log(45)))  # of a circuit
    cities = generator.uniform(0.05, 0.3)  # their share of the further squares
    homes = np.array_split(generator.permutation(SPECIES_NAMES), len(CIRCUITS))
    circuits = {}
    for name, natives in zip(CIRCUITS, homes, strict=True):
        squares = natives.tolist()
        while len(squares) < size * generator.uniform(0.85, 1.3) or len(squares) == len(natives):
            animals = natives if generator.random() < 0.6 else SPECIES_NAMES
            squares.append("town" if generator.random() < cities else str(generator.choice(animals)))
        circuits[name] = generator.permutation(squares).tolist()
    share = generator.uniform(0.4, 1)
    world = [square for listed in circuits.values() for square in listed[: round(share * len(listed))]]
    return {"world": world, "circuits": circuits, "squares": {"town": "city Town"} | {name: name for name in ANIMALS}}


def _changed(usual: dict[str, int], most: int, generator: np.random.Generator) -> dict[str, int]:
    share = generator.choice([0.1, 0.4, 1])
    names = [name for name in usual if generator.random() < share]
    amounts = {}
    for name in names:
        thousands = round(usual[name] * generator.lognormal(0, 0.6))
        amounts[name] = 1000 * int(np.clip(thousands, 1, most))
    return amounts


def house_rules(generator: np.random.Generator) -> dict[str, Any]:
    return {
        "players": int(generator.choice([2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6])),
        "auction_every": int(generator.choice([10] * 6 + [0, 3, 5, 25])),
        "offers_per_turn": int(generator.choice([0, 0, 1, 1, 1, 2])),
        "max_rounds": int(generator.choice([30, 60] + [120] * 8)),
        "play_on": bool(generator.random() < 0.15),
        "board": random_board(generator) if generator.random() < 0.7 else None,
        "prices": _changed(ANIMALS, MAX_PRICE, generator) if generator.random() < 0.3 else None,
        "grants": _changed(GRANTS, MAX_GRANT, generator) if generator.random() < 0.2 else None,
    }
