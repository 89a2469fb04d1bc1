"""What the first release left on disk still opens, and what it left unfinished goes on."""

import json
import shutil

import pytest

from tests.support import DATA
from zoogym.agents import load_agent
from zoogym.envs import new_game

PINS = DATA / "release"
EXPECTED = json.loads((PINS / "expected.json").read_text())


def assert_holds(now, old):
    """`now` has all that `old` has, and may have further keys."""
    if isinstance(old, dict):
        for key in old.keys() - {"hash", "versions"}:
            assert_holds(now[key], old[key])
    elif isinstance(old, list):
        for pair in zip(now, old, strict=True):
            assert_holds(*pair)
    elif isinstance(old, float):
        # The release's solver stopped a point short of the far end of a rating's interval, where the fit is flat.
        tolerance = 1.0 if abs(old) > 1000 else 0.02 if abs(old) > 1 else 1e-9
        assert now == pytest.approx(old, abs=tolerance)
    else:
        assert now == old


def test_an_unfinished_contest_goes_on_to_the_releases_table(cli, tmp_path):
    folder = shutil.copytree(PINS / "contest", tmp_path / "contest")
    stored = {path: path.stat().st_ino for path in folder.glob("chunks/*")}
    agents = ["random", "greedy", "expert", "pretrained", "search(rollouts=8)"]
    flags = ["--games", 30, "--seed", 4, "--option", "max_rounds=30", "--out", folder, "--json"]
    assert_holds(cli("tournament", "zoo", *agents, *flags).json, json.loads((PINS / "contest-table.json").read_text()))
    assert {path: path.stat().st_ino for path in stored} == stored
    assert (len(stored), len(list(folder.glob("chunks/*")))) == (4, 10)


@pytest.mark.parametrize(("name", "game", "steps"), [("ppo-run", "okavango", 1024), ("lookahead-run", "zoo", 900)])
def test_an_unfinished_run_goes_on(name, game, steps, cli, tmp_path):
    folder = shutil.copytree(PINS / name, tmp_path / "run")
    stopped_at = load_agent(folder, game).about["steps"]
    result = cli("train", "--out", folder, "--resume", "--json")
    assert 400 <= stopped_at < steps <= result.json["steps"] == load_agent(folder, game).about["steps"]
    assert [path.name for path in folder.glob("checkpoints/*.json")] == [f"step-{result.json['steps']:012}.json"]
    assert int(result.err.split(" steps at")[0].split()[-1].replace(",", "")) > stopped_at


def test_an_sb3_model_plays_the_same():
    position, agent = new_game("okavango", seed=1, max_rounds=6), load_agent(PINS / "model.zip", "okavango")
    while not position.over:
        position.play(agent.choose(position))
    assert position.record()[1:] == EXPECTED["model.zip"]
