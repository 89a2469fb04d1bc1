"""Options drawn at random, so that a policy learns to play under any."""

from typing import Any

import numpy as np

from zoogym.envs.okavango.board import CROCODILE, TILE_COUNTS, TILE_NAMES
from zoogym.envs.okavango.options import FEWEST_TILES, MOST_TILES, VARIANTS


def house_rules(generator: np.random.Generator) -> dict[str, Any]:
    shares = generator.dirichlet(TILE_COUNTS[:CROCODILE])
    tiles = generator.integers(FEWEST_TILES, MOST_TILES + 1)
    box = generator.multinomial(tiles, shares).tolist()
    return {
        "players": int(generator.choice([2, 2, 3, 4])),
        "variant": str(generator.choice(list(VARIANTS))),
        "crocodiles": int(generator.choice([0, 1, 2, 2])),
        "draw": int(generator.choice([1, 1, 2])),
        "safe_homes": bool(generator.random() < 0.7),
        "max_rounds": int(generator.choice([25, 80, 80, 80])),
        "tiles": dict(zip(TILE_NAMES, box, strict=False)) if generator.random() < 0.3 else None,
    }
