"""examples/alphazero.py: its search, its targets, and the file that it writes."""

import re
import runpy
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from tests.support import DATA, ROOT, played
from zoogym.agents import load_agent
from zoogym.envs import CHANCE, OVER, Positions, layout_of, load_game

example = SimpleNamespace(**runpy.run_path(ROOT / "examples" / "alphazero.py"))


@pytest.fixture
def network():
    """Untrained: every move is as likely as any other, and every position is even."""
    torch.manual_seed(0)
    untrained = example.Network(channels=4, width=8)
    torch.nn.init.zeros_(untrained.policy.bias)
    torch.nn.init.zeros_(untrained.value.bias)
    return untrained


@pytest.fixture(scope="module")
def positions():
    return Positions.of([played("okavango", 20 + seed, seed) for seed in range(60)])


def test_the_search_finds_a_win_in_one(network):
    game = load_game(DATA / "cases" / "okavango-win-in-one.jsonl")
    (action,) = example.Searcher(network, example.Config(match_candidates=32)).act(Positions.of(game))
    assert len(game.legal_moves()) > 1
    assert game.move_of(action) == "move e8 e9"


def test_the_searcher_gives_legal_moves_and_none_where_no_seat_decides(network, positions):
    mixed = positions[:]
    mixed[[0]] = example.OPENING
    actions = example.Searcher(network, example.Config()).act(mixed)
    assert actions[0] == -1
    assert mixed.action_mask()[np.arange(1, len(mixed)), actions[1:]].all()


@pytest.mark.parametrize("seat", [0, 1])
def test_each_seat_searches_for_its_own_lead(network, positions, seat):
    own = positions[positions.seat == seat]
    choices = example.Search(network, own, 8, 1.0, example.Config()).run(noise=torch.zeros(1))
    before = example.lead_of(own.observation(seat))
    after = example.lead_of(own.step(choices.numpy()).observation(seat))
    assert (after > before).sum() > 3 * (after < before).sum()


def test_the_search_visits_tiles_by_their_odds(network):
    search = example.Search(network, example.OPENING, 64, 1.0, example.Config())
    (root,) = search.roots.tolist()
    (odds,) = example.OPENING.chances()
    (first,) = search.add(example.OPENING, search.roots)  # chance below the root, where no noise picks the tile
    search.children[root, 0] = first
    for _ in range(200):
        search.simulate(torch.tensor([root]), torch.tensor([0]))
    assert search.visits[search.children[first, : len(odds)]].numpy() / 200 == pytest.approx(odds, abs=0.01)


def test_self_play_draws_tiles_by_their_odds(network):
    games = example.OPENING[np.zeros(2000, int)]
    assert (games.seat == CHANCE).all()
    example.self_play(network, games, 1.0, example.Config(rollout_steps=1, candidates=2))
    drawn = np.bincount(games.state.hand[:, 0], minlength=7) / len(games)
    assert drawn == pytest.approx(example.OPENING.chances()[0], abs=0.03)


def test_self_play_learns_from_a_win_and_starts_the_next_game(network):
    game = load_game(DATA / "cases" / "okavango-win-in-one.jsonl")
    games = Positions.of(game)
    config = example.Config(rollout_steps=1, candidates=32, td_lambda=1.0)
    _, _, policies, returns = example.self_play(network, games, 0.0, config)
    assert policies[0, game.action_of("move e8 e9")] > 0.9
    assert returns.tolist() == [1]
    assert games.seat[0] != OVER
    assert (games.observation() == example.OPENING.observation()).all()


def test_the_saved_file_plays_as_the_trained_network_does(tmp_path, monkeypatch, capsys, positions):
    trained = []

    def train(config):
        trained.append(example.train(config))
        return trained[0]

    path = tmp_path / "own.onnx"
    flags = f"--minutes 0.03 --games 2 --parallel-games 16 --updates 2 --match-candidates 2 --seed 3 --out {path}"
    monkeypatch.setattr(sys, "argv", ["alphazero.py", *flags.split()])
    monkeypatch.setitem(example.main.__globals__, "train", train)
    monkeypatch.setattr(torch, "set_num_threads", lambda threads: None)  # it would hold for later tests
    example.main()
    assert re.findall(r"^(.*) against (\w+): .* of 2 games$", capsys.readouterr().out, re.MULTILINE) == [
        (name, rival) for name in ("network", "network with search") for rival in ("greedy", "expert")
    ]

    with torch.no_grad():
        logits, values = trained[0](torch.from_numpy(layout_of("okavango").planes(positions.observation())))
    saved = load_agent(path, "okavango")
    rows = np.arange(len(positions))
    legal_logits = np.where(positions.action_mask(), logits.numpy(), -np.inf)
    assert values.std() > 0
    assert legal_logits[rows, saved.act(positions)] == pytest.approx(legal_logits.max(axis=1), abs=1e-5)
    assert saved.evaluate(positions)[rows, positions.seat] == pytest.approx((values.numpy() + 1) / 2, abs=1e-4)


@pytest.mark.parametrize("out", ["missing/own.onnx", "own.pt"])
def test_a_file_that_cannot_be_written_is_refused_before_training(tmp_path, monkeypatch, capsys, out):
    monkeypatch.setattr(sys, "argv", ["alphazero.py", "--minutes", "0.01", "--out", str(tmp_path / out)])
    with pytest.raises(SystemExit):
        example.main()
    assert "--out must end in .onnx" in capsys.readouterr().err
