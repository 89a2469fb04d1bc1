"""The games, and their adapters. Importing this registers them with Gymnasium and PettingZoo."""

from zoogym.envs import okavango_v0, zoo_v0
from zoogym.envs.batch import Batch, Step, make_batch
from zoogym.envs.errors import InputError
from zoogym.envs.game import Game, load_game, new_game
from zoogym.envs.registration import register_environments

__all__ = ["Batch", "Game", "InputError", "Step", "load_game", "make_batch", "new_game", "okavango_v0", "zoo_v0"]

register_environments()
