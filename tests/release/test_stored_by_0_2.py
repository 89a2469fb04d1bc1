"""What version 0.2.0 left on disk still opens, and what it left unfinished goes on."""

import json
import shutil

import pytest

from tests.release.stored_agents import own_agents
from tests.support import DATA
from zoogym.agents import load_agent
from zoogym.benchmarks import match, score, scoreboard
from zoogym.benchmarks.analysis import read_runs
from zoogym.envs import new_game

STORED = DATA / "release-0.2"
MOVES = json.loads((STORED / "moves.json").read_text())


def chunk_stamps(folder):
    """A chunk that is played again is a new file."""
    return {path: path.stat().st_ino for path in folder.rglob("chunks/*")}


@pytest.mark.parametrize("name", MOVES)
def test_a_stored_network_plays_the_same(name):
    position = new_game(MOVES[name]["game"], seed=1, max_rounds=5)
    agent = load_agent(STORED / name, position.name, seed=0)
    for move in MOVES[name]["moves"]:
        assert agent.choose(position) == move
        position.play(move)


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("ppo-run", 512),
        ("okavango-turn-2-run", 600),
        ("zoo-seat-3-run", 3000),
        ("first-stage-run", 256),
        ("second-stage-run", 256),
    ],
)
def test_an_unfinished_run_goes_on(name, steps, cli, tmp_path):
    folder = shutil.copytree(STORED / name, tmp_path / "run")
    result = cli("train", "--out", folder, "--resume", "--json").json
    game = json.loads((folder / "run.json").read_text())["recipe"]["game"]
    assert steps <= result["steps"] == load_agent(folder, game).about["steps"]
    if "stage" in name:
        assert load_agent(folder / "first-stage", game).about["steps"] == 256


@pytest.mark.parametrize(("name", "steps"), [("own-loop", [100, 200]), ("ppo-run", [128])])
def test_an_evaluation_curve_opens(name, steps):
    assert read_runs(STORED / name, "evaluation").steps.tolist() == steps


@pytest.mark.parametrize(
    ("name", "play"),
    [
        ("own-contest", lambda out: match("zoo", own_agents(), 24, out=out, max_rounds=8)),
        (
            "extended-contest",
            lambda out: match("okavango", ["champion-2", "level(3)"], 12, out=out, max_rounds=20, adjust_luck=True),
        ),
    ],
)
def test_an_unfinished_contest_goes_on_to_the_same_games(name, play, tmp_path):
    folder = shutil.copytree(STORED / name, tmp_path / "contest")
    stamps = chunk_stamps(folder)
    play(folder)
    assert stamps.items() < chunk_stamps(folder).items()
    assert (folder / "games.csv").read_text() == (STORED / name / "games.csv").read_text()


def test_a_score_opens_and_its_folder_is_not_played_again(tmp_path):
    shutil.unpack_archive(STORED / "score.zip", tmp_path)
    folder = tmp_path / "score"
    stored = json.loads((folder / "results.json").read_text())
    stamps = chunk_stamps(folder)
    assert scoreboard("okavango", folder / "results.json", shipped=False).score.tolist() == [stored["score"]]
    assert score("okavango", "greedy", games=12, out=folder).score == stored["score"]
    assert chunk_stamps(folder) == stamps
