"""The games, and their adapters. Importing this registers them with Gymnasium and PettingZoo."""

from zoogym.envs import okavango_v0, zoo_v0
from zoogym.envs.adapters.registration import register_game
from zoogym.envs.batch import Batch, Step, make_batch
from zoogym.envs.core.header import CHANCE
from zoogym.envs.game import Game, load_game, new_game
from zoogym.envs.layout import Layout, layout_of
from zoogym.envs.positions import OVER, Positions
from zoogym.runtime.errors import InputError

__all__ = ["Batch", "Game", "InputError", "Step", "load_game", "make_batch", "new_game", "okavango_v0", "zoo_v0"]
__all__ += ["CHANCE", "OVER", "Layout", "Positions", "layout_of"]

register_game("okavango", "zoogym.envs.okavango", views="zoogym.envs.okavango.view.views")
register_game("zoo", "zoogym.envs.zoo", views="zoogym.envs.zoo.view.views")
