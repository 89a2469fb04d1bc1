"""The widths of a new network's hidden layers, for recipes and for SB3's keywords alike."""

from typing import Any

from zoogym.agents.networks.mlp import MAX_LAYERS, MAX_WIDTH
from zoogym.runtime.errors import list_of, whole_number

# The defaults of a network that scores actions by their effects.
TRUNK_WIDTHS = (64,)
SCORER_WIDTHS = (64, 32)


def layer_widths(name: str, value: Any) -> list[int]:
    widths = list_of(name, value, int, "numbers", 1, MAX_LAYERS - 1)
    return [whole_number(name, width, 1, MAX_WIDTH) for width in widths]
