"""Advice that a person can trust, under every judge."""

import re
import shutil

import numpy as np
import pytest

from tests.support import DATA, SMALL_BOARD
from zoogym.agents import as_search, load_agent
from zoogym.agents.advice.adviser import adviser_for
from zoogym.benchmarks import match
from zoogym.benchmarks.analysis import Replay, move_chances, plot_intervals
from zoogym.envs import Positions, load_game, new_game

CASES = DATA / "cases"
JUDGES = ["champion", "champion(depth=2)", "pretrained", "expert", "greedy", "search(rollouts=40)"]


def test_a_lost_position_is_called_lost(cli, monkeypatch):
    typed = iter(["hint", "quit"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
    said = cli(
        "play", "okavango", "pretrained", "--resume", shutil.copy(CASES / "okavango-lost-position.jsonl", ".")
    ).out
    assert "if every seat plays as well as champion" in said
    assert 0 < max(map(float, re.findall(r"wins ([\d.]+)%", said))) < 15


@pytest.mark.parametrize("judge", JUDGES)
def test_every_judge_sees_a_win_within_the_turn(judge):
    game = load_game(CASES / "okavango-win-in-one.jsonl")
    best = adviser_for(judge, "okavango").hints(game, 5)[0]
    assert (best.move, best.figures(best)) == ("move e8 e9", "a sure win")
    assert tuple(move_chances(game, judge, rollouts=10).iloc[0][["move", "win_chance"]]) == (best.move, 1)
    assert as_search(judge, "okavango").analyse(game)[0][:2] == (best.move, 1)
    if judge != "greedy":
        assert load_agent(judge, "okavango").evaluate(Positions.of(game))[0, game.seat] == 1


@pytest.mark.parametrize("judge", ["champion", "search(guide=greedy, rollouts=4)"])
def test_no_move_of_a_winning_turn_is_marked(judge):
    game = load_game(CASES / "okavango-winning-turn.jsonl")
    last_turn = [
        move for move in Replay(game, judge).judgement.moves if (move.round, [move.seat]) == (game.round, game.winners)
    ]
    assert len(last_turn) > 1
    assert {(move.played_chance, move.cost) for move in last_turn} == {(1, 0)}


def in_a_trade():
    seats = [
        {"animals": ["bear", "bear", "lynx", "lion"], "cash": 14_000},
        {"animals": ["tiger", "tiger", "koala"], "cash": 12_000},
        {},
    ]
    game = new_game("zoo", position={"round": 3, "seats": seats})
    game.play("trade 1")
    return game


@pytest.mark.parametrize("judge", ["champion", "expert"])
def test_inside_a_trade_whole_offers_are_ranked(judge):
    game = in_a_trade()
    best = adviser_for(judge, "zoo").hints(game, 5)
    assert len({advice.figures(best[0]) for advice in best}) == len({advice.line for advice in best}) == 5
    assert [advice.win_chance for advice in best] == sorted((advice.win_chance for advice in best), reverse=True)
    for advice in best:
        offered = game.clone()
        for move in advice.line:
            offered.play(move)
        assert (offered.legal_moves(), "if it is taken" in advice.figures(best[0])) == (["accept", "reject"], True)


def test_each_legal_move_has_a_row_and_no_interval_is_empty(game):
    position, agent = new_game(game, seed=2), load_agent("random", game, 0)
    for _ in range(30):
        table = move_chances(position)
        assert sorted(table.move) == sorted(position.legal_moves())
        assert (table.win_chance.between(0, 1).all(), table.low.isna().all()) == (True, True)
        position.play(agent.choose(position))
    sampled = move_chances(new_game(game, seed=2), rollouts=10)
    assert not (sampled.low == sampled.high).any()
    assert ("by its network" in table.attrs["assumes"], sampled.rollouts.max() >= 10) == (True, True)
    assert plot_intervals(table, "move", "win_chance").axes


def test_a_review_tells_strong_play_from_weak_and_adds_up(game, cli):
    played = match(game, ["champion", "greedy"], 2, seed=4).replay(0)
    played.save("game.jsonl")
    strong, weak = (review := cli("replay", "game.jsonl", "--json", "--judge").json)["reviews"]
    assert 0 <= 10 * strong["loss_per_decision"] < weak["loss_per_decision"]
    assert (strong["luck"] + weak["luck"], strong["luck"] != 0) == (pytest.approx(0, abs=1e-6), True)
    assert {move["seat"] for move in review["costliest"]} == {1}
    assert "± 0" not in cli("replay", "game.jsonl", "--judge").out


def test_luck_has_no_bias_under_any_play(game):
    """The champion judges these games badly, as nobody in them plays well."""
    games = match(game, ["greedy", "random"], 160, adjust_luck=True, max_rounds=15).games
    luck = games.luck_0.to_numpy(float)
    assert abs(luck.mean()) < 3 * luck.std() / np.sqrt(len(luck) / 2)
    assert (luck.std() > 0.02, np.allclose(games.luck_0, -games.luck_1, atol=1e-5)) == (True, True)


def test_adjusted_shares_are_sharper_and_resume(cli):
    agents = ["champion", "champion(temperature=0.3)", "champion(temperature=0.4)"]
    command = ["match", "zoo", *agents, "--games", 60, "--option", "offers_per_turn=0", "--out", "kept", "--json"]
    first = cli(*command, "--adjust-luck").json
    for agent in first["agents"]:
        (low, high), (plain_low, plain_high) = agent["adjusted_interval"], agent["interval"]
        assert low < agent["adjusted_win_share"] < high
        assert 0 < high - low < 0.7 * (plain_high - plain_low)
    assert cli(*command, "--adjust-luck").json["agents"] == first["agents"]
    assert "adjust_luck" in cli(*command, status=2).err


@pytest.mark.parametrize("name", ["champion", "champion-2"])
def test_a_champion_finds_no_fault_in_its_own_play_and_advises_what_it_plays(game, name):
    champion = load_agent(name, game)
    adviser = adviser_for(champion, game)
    position = new_game(game, seed=3)
    while not position.over:
        played = champion.choose(position)
        advised = adviser.moves(position)
        assert advised[0].move == played or advised[0].is_sure
        chances = [advice.win_chance for advice in advised]
        assert chances == sorted(chances, reverse=True)
        position.play(played)
    judged = Replay(position, name).judgement
    assert {move.cost for move in judged.moves} == {0}
    assert judged.costliest == []


def test_sampling_noise_is_not_counted_as_loss(cli):
    played = Replay(match("zoo", ["champion"] * 3, 3, offers_per_turn=0).replay(0))
    played.game_at(next(index for index, step in enumerate(played.steps) if step.round == 6)).save("game.jsonl")
    reviews = cli("replay", "game.jsonl", "--judge", "expert", "--json").json["reviews"]
    assert np.mean([review["loss_per_decision"] for review in reviews]) < 0.025
    assert all(review["low"] <= review["loss_per_decision"] <= review["high"] for review in reviews)
    assert all(review["low"] < min(0.01, review["high"]) for review in reviews)


@pytest.fixture(scope="module")
def race_for_second():
    """A few moves of a game that goes on for places, from just after its winner has finished."""
    finished = match("zoo", ["expert"] * 3, 3, play_on=True, offers_per_turn=0, board=SMALL_BOARD).replay(0)
    replay = Replay(finished)
    games = (replay.game_at(step, 0) for step in range(len(replay.steps)))
    late = next(game for game in games if game.winners)
    game = new_game("zoo", seed=0, position=late.position())
    for _ in range(6):
        game.play(game.legal_moves()[0])
    return game


class CountsSpecies:
    """It does not know that a seat with a place is out of the race."""

    def evaluate(self, positions):
        species = (positions.state.zoos["cards"][:, : positions.players] > 0).sum(axis=2)
        return species / species.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    "judge", ["champion", "search(rollouts=8, guide=expert)", CountsSpecies()], ids=["network", "rollouts", "own"]
)
def test_under_play_on_the_chart_and_the_moves_mean_the_next_place(race_for_second, judge):
    (winner,) = race_for_second.winners
    judged = Replay(race_for_second, judge).judgement
    assert "best place still open" in judged.assumes
    charted = [move for move in judged.moves if move.position in judged.chances]
    assert charted
    for move in charted:
        chances = judged.chances[move.position]
        assert chances[winner] == 0
        assert sum(chances) == pytest.approx(1)
        assert 0 < chances[move.seat] == pytest.approx(move.better_chance, abs=0.1)


class BacksTheWinner:
    def evaluate(self, positions):
        return np.eye(positions.players)[positions.state.zoos["place"][:, : positions.players].argmax(axis=1)]


def test_a_judge_that_knows_only_the_winner_leaves_the_others_level(race_for_second):
    adviser = adviser_for(BacksTheWinner(), "zoo")
    assert sorted(adviser.win_chances(Positions.of(race_for_second))[0]) == [0, 0.5, 0.5]
    assert {advice.win_chance for advice in adviser.moves(race_for_second)} == {0.5}


def test_search_in_zoo_is_guided_by_what_knows_the_board():
    def rows(agent, **options):
        results = match("zoo", [agent, "expert"], 2, max_rounds=2, **options)
        return results.agents.hash[0], [results.replay(number).record()[1:] for number in range(2)]

    usual, pretrained, champion = (
        f"search(rollouts=4{guide})" for guide in ("", ", guide=pretrained", ", guide=champion")
    )
    assert rows(usual) == rows(pretrained) != rows(champion)
    for options in ({"board": SMALL_BOARD}, {"prices": {"lynx": 20_000}}):
        assert rows(usual, **options) == rows(champion, **options) != rows(pretrained, **options)
    assert "champion plays" in adviser_for(usual, "zoo").assumes(new_game("zoo", board=SMALL_BOARD).ruleset)
