"""Playing on for places, rule by rule and through everything above the kernel."""

import gymnasium
import numpy as np
import pytest

from tests.envs.zoo.test_rules import ALL, Table
from tests.support import DATA
from zoogym.agents import as_search, load_agent
from zoogym.agents.zoo.habit import Habit
from zoogym.benchmarks import match, tournament
from zoogym.benchmarks.analysis import Replay, events, outcomes, play_games, sweep
from zoogym.envs import load_game, new_game, zoo_v0
from zoogym.envs.core.header import CLOCK, NOBODY, WIN
from zoogym.envs.positions import positions_of
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.components import HOME, SPECIES_NAMES
from zoogym.training.recipe import make_recipe
from zoogym.training.train import train

ALL_BUT_BEAR = ALL.removeprefix("bear ")
QUICK = {"play_on": True, "prices": dict.fromkeys(SPECIES_NAMES, 1000)}


def with_a_winner(spares="", others=("", "", ""), **settings):
    """Seat 0 has come home with every species, and seat 1 is to choose a route."""
    table = Table(cards=[f"{ALL} {spares}", *others], at=27, players=len(others) + 1, play_on=True, **settings)
    return table.roll(1)


def rewards(table):
    return pytest.approx(table.stepper.rewards)


def test_a_seat_that_would_win_is_finished_and_pays_its_debt():
    table = Table(cash=9, cards=[ALL], at=27, play_on=True)
    table.zoo.debt = 6
    state = table.roll(1).state
    assert (table.zoo.place, table.zoo.cash, table.zoo.debt, state.winners, state.seat) == (1, 3, 0, 1, 1)
    assert rewards(table) == [0, 0, 0]


def test_a_finished_seat_takes_no_turns():
    state = with_a_winner().end_round().state
    assert (state.round_number, state.turn, state.seat) == (2, 1, 1)


def test_the_game_ends_when_one_seat_is_left():
    table = with_a_winner(others=["lynx", ALL])  # seat 2 waits in Praha, so it finishes together with seat 0
    assert (table.state.ending, table.zoos["place"][:3].tolist()) == (WIN, [1, 3, 1])
    assert rewards(table) == [0.5, -1, 0.5]


def test_seats_that_qualify_together_share_their_places():
    table = Table(cards=[ALL, ALL, ALL_BUT_BEAR, ""], at=27, players=5, play_on=True, max_rounds=1).roll(1)
    assert (table.state.winners, table.state.seat, table.zoos["place"][:5].tolist()) == (0b11, 2, [1, 1, 0, 0, 0])
    table.end_round()
    assert (table.state.ending, table.zoos["place"][:5].tolist()) == (CLOCK, [1, 1, 3, 4, 4])
    assert rewards(table) == [0.75, 0.75, 0, -0.75, -0.75]


def test_everyone_can_finish_at_once():
    table = with_a_winner(others=[ALL, ALL])
    assert (table.state.seat, table.state.winners, rewards(table)) == (NOBODY, 0b111, [0, 0, 0])


def test_at_the_clock_the_finished_stay_ahead_of_larger_collections():
    table = Table(cards=[ALL, f"{ALL} bear", "lynx"], at=27, play_on=True, max_rounds=1)
    table.zoos[1].debt = 6
    assert rewards(table.roll(1).end_round()) == [1, 0, -1]


def test_a_finished_seat_sells_a_spare_at_its_price_plus_1000_or_more():
    table = with_a_winner("bear tiger", ["lynx", "", ""], offers=1)
    table.zoos[1].cash = 5
    assert "trade 0" not in table.moves()
    table.zoos[1].cash = 7  # so giving nothing and taking the bear are both forced
    assert table.do("trade 0").moves() == {"cancel", "cash 6000", "cash 7000"}
    assert (table.do("cash 6000").state.seat, table.moves()) == (0, {"accept", "reject"})
    assert (table.do("accept").cards(1), table.zoo.cash, table.state.phase) == ("bear lynx", 6, phases.ROUTE)


def test_only_spares_that_the_buyer_can_afford_are_on_sale():
    table = with_a_winner("bear tiger rhinoceros", offers=1)
    table.zoos[1].cash = 15
    assert table.do("trade 0").moves() == {"take bear", "take tiger"}
    without_spares = with_a_winner(offers=1)
    without_spares.zoos[1].cash = 50
    assert "trade 0" not in without_spares.moves()


def test_finishing_by_a_trade_ends_the_turn():
    table = with_a_winner("bear", [ALL_BUT_BEAR, "", ""], offers=2)
    table.zoos[1].cash = 6
    table.do("trade 0", "cash 6000", "accept")
    assert (table.zoos[1].place, table.zoos[1].route, table.state.turn, table.state.winners) == (2, HOME, 2, 1)


def test_a_finished_seat_keeps_its_unsold_lot_unasked_and_does_not_bid():
    table = with_a_winner("bear", ["", "lynx lynx", ""], auction_every=1)
    table.zoo.cash, table.zoos[1].cash = 20, 6
    assert (table.end_round().state.seat, table.state.owner) == (1, 0)
    table.do("pass")
    assert (table.stepper.forced[2], table.zoo.cards[0]) == ((0, "keep"), 2)
    assert (table.state.owner, table.state.seat, table.state.bidders) == (2, 1, 0b10)


def test_a_seat_that_finishes_in_an_auction_leaves_the_bidding():
    table = with_a_winner("bear lynx", [ALL_BUT_BEAR, "", ""], auction_every=1)
    table.zoos[1].cash, table.zoos[2].cash = 30, 2
    table.end_round().do("bid")
    assert (table.zoos[1].place, table.state.animal, table.state.seat, table.state.bidders) == (2, 1, 2, 0b1100)


def test_card_2_swaps_with_the_next_unfinished_seat():
    table = Table(cards=["lynx", ALL, "tiger"], players=4, play_on=True)
    table.zoos[1].place, table.state.finished, table.state.winners = 1, 0b10, 0b10
    assert table.card(2).moves() == {"pass", "take tiger"}


def test_the_account_the_text_and_the_frames_give_the_places():
    path = DATA / "records" / "zoo-play-on.jsonl.gz"
    game, found = load_game(path), events(path)
    placed, (won,) = found.query("event == 'place'"), found.query("event == 'win'").itertuples()
    assert placed.seat.tolist() == game.standings()
    assert placed.number.tolist() == sorted(game.places()) == sorted(outcomes(path).place)
    assert (won.seat, won.step, won.item) == (game.winners[0], placed.step.min(), "alone")
    assert f"player {game.standings()[1]} finishes, and takes second place" in "\n".join(Replay(path).account)
    assert "second place" in str(game)
    assert game.picture(200).shape[1] == 200


@pytest.mark.parametrize("agent", ["greedy", "expert", "pretrained", "search(rollouts=4)", "random"])
def test_agents_play_on_lawfully_and_come_home(agent):
    games = play_games("zoo", [agent, "expert", "pretrained", Habit("expert", {})], 4, auction_every=3, **QUICK)
    assert all(game.ending == "win" and sum(game.rewards) == pytest.approx(0) for game in games)


@pytest.mark.parametrize("agent", ["expert", "pretrained"])
def test_agents_race_for_second_place(agent):
    assert {game.ending for game in play_games("zoo", [agent] * 3, 24, play_on=True)} == {"win"}


@pytest.mark.parametrize("name", ["expert", "pretrained"])
def test_agents_buy_their_last_species_from_the_winner_who_sells_it(name):
    table, agent = with_a_winner("bear", [ALL_BUT_BEAR, "lynx"], offers=1), load_agent(name, "zoo", 0)
    table.zoos[1].cash = 9
    for move in ("trade 0", "cash 6000", "accept"):
        assert move in table.moves()
        assert agent.act(positions_of(table.stepper.ruleset, table.stepper.row[None]))[0] == table.stepper.moves()[move]
        table.do(move)
    assert rewards(table) == [1, 0, -1]


def test_search_weighs_the_next_place_and_knows_the_winner():
    game, agent, search = new_game("zoo", 0, **QUICK), load_agent("greedy", "zoo", 0), as_search("expert", "zoo")
    while not game.winners:
        game.play(agent.choose(game))
    assert (game.over, game.rewards) == (False, [0, 0, 0])
    assert search.win_chances(game) == [float(seat in game.winners) for seat in range(3)]
    assert search.analyse(game)[0].win_chance > 0


def test_pettingzoo_agents_end_together_with_rewards_by_place():
    env, agent, last = zoo_v0.env(players=4, **QUICK), load_agent("greedy", "zoo", 0), {}
    env.reset(seed=0)
    for name in env.agent_iter():
        _, last[name], terminated, _, _ = env.last()
        assert terminated == env.game.over
        env.step(None if terminated else env.game.action_of(agent.choose(env.game)))
    assert [last[f"player_{seat}"] for seat in env.game.standings()] == pytest.approx([1, 1 / 3, -1 / 3, -1])


def test_one_seat_gets_the_reward_of_its_place_and_a_forfeit_is_last():
    env, agent, found = gymnasium.make("zoogym/Zoo-v0", **QUICK).unwrapped, load_agent("greedy", "zoo", 0), set()
    for seed in range(12):
        env.reset(seed=seed)
        while not (game := env.game).over:
            _, reward, _, _, info = env.step(game.action_of(agent.choose(game)))
        assert (reward, info["is_success"]) == (game.rewards[env.seat], reward == 1)
        found.add(reward)
    assert found == {1, 0, -1}
    env.reset(seed=0)
    env.on_illegal = "forfeit"
    assert env.step(63)[1] == -1


def test_a_match_gives_mean_places_and_resumes_with_them(cli):
    first = match("zoo", ["expert", "greedy", "random"], 30, play_on=True, out="out")
    games, places = first.games, first.agents.mean_place.tolist()
    own = np.concatenate([games[f"place_{seat}"][games[f"agent_{seat}"] == "expert"] for seat in range(3)])
    assert (places, sum(places), places[0]) == (sorted(places), pytest.approx(6), pytest.approx(own.mean()))
    assert first.agents.wins[0] == (own == 1).sum()
    again = cli("match", "zoo", "expert", "greedy", "random", "--games", 30, "--option", "play_on=true", "--out", "out")
    assert f"{places[0]:.2f}" in again.out.split("mean place")[1]
    assert "mean_place" not in match("zoo", ["greedy"] * 3, 3).agents
    assert tournament("zoo", ["greedy", "random"], 12, **QUICK).agents.mean_place.is_monotonic_increasing
    assert sweep("zoo", "expert", "random", games=6, **QUICK).mean_place[0] == 1


def test_shared_places_count_as_their_mean():
    assert match("zoo", ["random"] * 3, 30, play_on=True, max_rounds=1).agents.mean_place.sum() == pytest.approx(6)


@pytest.mark.parametrize("method", ["ppo", "lookahead"])
def test_training_takes_the_new_options(method, tmp_path):
    values = {"game": "zoo", "method": method, "widths": [8], "num_envs": 8, "steps": 3000, "evaluation_games": 3}
    values |= {"options": QUICK, "variants": [{"prices.tiger": 3000}, {"grants": {"small": 20_000}, "players": 4}]}
    assert train(make_recipe(values), tmp_path).progress.steps >= 3000
