"""The tables on each game's page say what the code does."""

import re

import gymnasium
import pytest

from tests.support import ROOT
from zoogym.benchmarks.analysis import play_games
from zoogym.envs import InputError, layout_of, make_batch, new_game

IDS = {"okavango": "zoogym/Okavango-v0", "zoo": "zoogym/Zoo-v0"}


def page_of(game):
    return (ROOT / "docs" / f"{game}.md").read_text()


def section_of(game, heading):
    return page_of(game).split(f"\n## {heading}\n")[1].split("\n## ")[0]


def summary_of(game):
    """The table before the first section, by the words of its first column."""
    return dict(re.findall(r"^\| \[?([a-z ]+)\S* \| (.*) \|$", page_of(game).split("\n## ")[0], re.MULTILINE))


def quoted(text):
    return re.findall(r"`(.*?)`", text)


def numbers_in(text):
    return tuple(map(int, re.findall(r"\d+", text)))


def last_step_of_random_game(game, **options):
    batch = make_batch(game, num_envs=1, seed=0, **options)
    step = batch.reset()
    while not (step.terminated | step.truncated)[0]:
        step = batch.step(batch.sample_actions())
    return step


def test_the_spaces(game):
    summary = summary_of(game)
    env = gymnasium.make(IDS[game])
    assert quoted(summary["observation space"]) == [repr(env.observation_space)]
    assert quoted(summary["action space"]) == [f"Discrete({env.action_space.n})"]
    assert f"vector of {env.observation_space.shape[0]} numbers" in section_of(game, "Observation space")
    assert f"`Discrete({env.action_space.n})`" in section_of(game, "Action space")


def test_okavangos_planes():
    env = gymnasium.make(IDS["okavango"], observation="planes")
    assert quoted(summary_of("okavango")["as planes"]) == [repr(env.observation_space)]


def test_the_numbers_of_players(game):
    fewest, most, default = numbers_in(summary_of(game)["players"])
    assert new_game(game).players == default
    assert [new_game(game, players=players).players for players in (fewest, most)] == [fewest, most]
    for players in (fewest - 1, most + 1):
        with pytest.raises(InputError, match="players"):
            new_game(game, players=players)


def test_the_rewards(game):
    played = play_games(game, ["greedy"] * 4, 1, seed=0)[0]
    win, loss = (eval(formula, {"players": 4}) for formula in quoted(summary_of(game)["rewards"]))
    assert sorted(played.rewards) == pytest.approx([loss, loss, loss, win])


def test_the_ending_at_the_last_round(game):
    summary = summary_of(game)
    last_round = f"after {new_game(game).options['max_rounds']} rounds"
    step = last_step_of_random_game(game, max_rounds=5)
    assert step.terminated[0] == (last_round in summary["terminated"])
    assert step.truncated[0] == (last_round in summary["truncated"])
    assert ("with reward 0" in summary["truncated"]) == (not step.rewards.any())


def test_the_sizes_of_the_observations_fields(game):
    rows = re.findall(r"^\| \d+ \| (`.*?`) \| (.*?) \|", section_of(game, "Observation space"), re.MULTILINE)
    shapes = {name: numbers_in(size) for names, size in rows for name in quoted(names)}
    fields = layout_of(game).split(new_game(game).observation())
    assert shapes == {name: field.shape for name, field in fields.items()}


def test_the_effects(game):
    effects = layout_of(game).effects
    first_cells = re.findall(r"^\| (`.*?`) \|", section_of(game, "Effects"), re.MULTILINE)
    assert sorted(name for cell in first_cells for name in quoted(cell)) == sorted(effects)
    assert summary_of(game)["effects"].startswith(f"{len(effects)} features")
