"""An SB3 model's file does not hold the function that made its observations."""

import numpy as np
import pytest
from sb3_contrib import MaskablePPO

from zoogym.agents import load_agent
from zoogym.envs import InputError, new_game
from zoogym.training import make_vec_env


def function_of_width(width):
    return lambda positions, seat: np.full((len(positions), width), 3, np.float32)


def saved_model(folder, width):
    MaskablePPO("MlpPolicy", make_vec_env("zoo", 2, observation=function_of_width(width))).save(folder / "model.zip")
    return folder / "model.zip"


def test_a_missing_or_wrong_function_is_named_as_the_cause(tmp_path):
    path = saved_model(tmp_path, 5)
    with pytest.raises(InputError, match=r"sees 5 numbers from an observation function.*observation=function\)"):
        load_agent(path, "zoo")
    with pytest.raises(InputError, match=r"sees 5 numbers, but the function .* gives 7"):
        load_agent(path, "zoo", observation=function_of_width(7))
    with pytest.raises(InputError, match="The function gives 7 numbers"):
        load_agent(MaskablePPO.load(path), "zoo", observation=function_of_width(7))
    game = new_game("zoo")
    assert load_agent(path, "zoo", observation=function_of_width(5)).choose(game) in game.legal_moves()


def test_a_function_as_wide_as_the_vector_is_not_taken_for_it(tmp_path):
    with pytest.raises(InputError, match="If it saw an observation function of yours"):
        load_agent(saved_model(tmp_path, len(new_game("zoo").observation())), "zoo")
