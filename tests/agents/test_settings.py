"""What is set on an agent takes effect or is refused."""

import gc

import gymnasium
import numpy as np
import pytest

from tests.support import pick, played, random_policy
from zoogym.agents import load_agent, save_policy
from zoogym.agents.zoo.habit import Habit
from zoogym.benchmarks.analysis import sweep
from zoogym.envs import InputError, new_game


def moves_of(agent, game="okavango"):
    return [agent.choose(played(game, moves)) for moves in range(0, 60, 3)]


def search(**settings):
    return load_agent(
        f"search({', '.join(f'{key}={value}' for key, value in ({'rollouts': 24} | settings).items())})", "okavango", 0
    )


def changed(agent, **settings):
    """After a move, and with its generator as it was."""
    state = agent._generator.bit_generator.state
    agent.choose(new_game(agent.spec.name))
    agent._generator.bit_generator.state = state
    for name, value in settings.items():
        setattr(agent, name, value)
    gc.collect()
    litter = [np.full(size, np.nan, np.float32) for size in range(100, 20_000, 100)]  # over whatever was freed
    return agent, litter


@pytest.mark.parametrize("setting", [{"temperature": 50}, {"activation": "tanh"}])
def test_a_policys_setting_takes_effect_after_its_first_move(setting):
    (agent, _), fresh = changed(random_policy("okavango"), **setting), random_policy("okavango", **setting)
    fresh._generator.bit_generator.state = agent._generator.bit_generator.state
    assert moves_of(agent) == moves_of(fresh) != moves_of(random_policy("okavango"))


@pytest.mark.parametrize("setting", [{"rollouts": 90}, {"horizon": 0}, {"caution": 0}, {"guide": "greedy"}])
def test_a_searchs_setting_takes_effect_after_its_first_move(setting):
    values = {name: load_agent(value, "okavango") if name == "guide" else value for name, value in setting.items()}
    agent, _ = changed(search(), **values)
    assert agent.fingerprint == search(**setting).fingerprint
    assert moves_of(agent) == moves_of(search(**setting)) != moves_of(search())


def test_a_change_inside_a_guide_or_under_a_habit_takes_effect():
    agent, _ = changed(search(guide="pretrained", judge="expert"))
    agent.guide.layers = random_policy("okavango").layers
    other, _ = changed(search(guide="pretrained", judge="expert"), guide=random_policy("okavango"))
    assert moves_of(agent) == moves_of(other) != moves_of(search(guide="pretrained", judge="expert"))
    habit, _ = changed(Habit("expert", {}, seed=0), base=load_agent("greedy", "zoo"))
    assert moves_of(habit, "zoo") == moves_of(Habit("greedy", {}, seed=0), "zoo")


def test_an_experts_weights_are_assigned_and_not_changed_in_place():
    expert = load_agent("expert", "okavango", 0)
    with pytest.raises(InputError, match="assign a changed copy"):
        expert.weights["danger"] = -1
    with pytest.raises(InputError, match="setting danger would change nothing"):
        expert.danger = -1
    changed(expert, weights=expert.weights | {"road": -5})
    assert (
        moves_of(expert)
        == moves_of(load_agent("expert(road=-5)", "okavango", 0))
        != moves_of(load_agent("expert", "okavango", 0))
    )


def test_a_change_reaches_an_environment_that_is_running():
    def trail(opponent, then):
        envs, generator = (
            gymnasium.make_vec("zoogym/Okavango-v0", 8, opponents=opponent, seat=0),
            np.random.default_rng(0),
        )
        envs.reset(seed=0)
        opponent.temperature = then
        return [envs.step(pick(envs.action_masks(), generator))[0] for _ in range(20)][-1]

    assert np.array_equal(trail(random_policy("okavango"), 50), trail(random_policy("okavango", temperature=50), 50))


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("pretrained", "temperature", -1),
        ("pretrained", "layers", {"shared": [], "policy": [(np.zeros((3, 3)), np.zeros(3))]}),
        ("pretrained", "inputs", 5),
        ("search", "rollouts", 0),
        ("search", "guide", "greedy"),
        ("search", "guide", load_agent("greedy", "zoo")),
        ("search", "judge", load_agent("expert", "zoo")),
        ("expert", "weights", {"pace": 1}),
        ("greedy", "spec", load_agent("greedy", "zoo").spec),
    ],
)
def test_a_bad_setting_is_refused_and_changes_nothing(name, setting, value):
    agent = load_agent(name, "okavango")
    before = agent.fingerprint
    with pytest.raises(InputError):
        setattr(agent, setting, value)
    assert agent.fingerprint == before


@pytest.mark.parametrize("path", [r"runs\first", r"C:\Users\new", "run, (2)", "it's"])
def test_a_path_in_a_setting_is_taken_as_typed(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / path).mkdir()
    save_policy(random_policy("okavango"), path)
    typed = f'"{path}"' if "'" in path else f"'{path}'"
    assert load_agent(f"search(guide={typed}, rollouts=1)", "okavango").guide.name == path
    assert (
        len(sweep("okavango", "search(rollouts=1)", "random", settings={"guide": [path]}, games=2, max_rounds=1)) == 1
    )


@pytest.mark.parametrize("path", ["runs/01", "runs/1e5", "a+b", "runs/okavango-20260101-0900"])
def test_a_path_without_quotes_is_taken_as_typed(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / path).mkdir(parents=True)
    save_policy(random_policy("okavango"), path)
    assert load_agent(f"search(guide={path})", "okavango").guide.name == path


def test_a_setting_given_twice_is_refused():
    with pytest.raises(InputError, match="given twice"):
        load_agent("search(rollouts=1, rollouts=2)", "zoo")
