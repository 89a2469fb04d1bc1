"""`compare`: its pairing, its counts, its intervals and its words."""

import base64
import io
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from zoogym.agents import AgentError, Habit, TextAgent, load_agent
from zoogym.benchmarks import match
from zoogym.benchmarks.analysis import compare, events, play_games, sweep
from zoogym.benchmarks.analysis.comparing import joint_margins
from zoogym.envs import InputError, new_game

WALKER = {("car", "plane"): "roll"}


@pytest.fixture(scope="module")
def walking():
    return compare("zoo", Habit("expert", WALKER), "expert", 120, name="<b>$walk$</b>")


@pytest.mark.parametrize(("game", "agent"), [("zoo", "random"), ("zoo", "expert"), ("okavango", "expert")])
def test_an_agent_and_its_copy_play_the_very_same_games(game, agent):
    result = compare(game, agent, agent, 12, max_rounds=30)
    assert result.difference == result.changed == 0
    assert result.interval[0] < 0 < result.interval[1]
    assert not result.events.difference.any()
    assert result.events.per_game.sum() > 30
    assert not result.examples


def test_a_rule_that_never_fires_is_said_not_to_be_tested():
    result = compare("zoo", Habit("expert", {"accept": "reject"}), "expert", 30)
    assert "never moved otherwise" in str(result)
    assert "points" not in str(result)
    assert "<img" not in result._repr_html_()


def test_what_a_habit_could_not_do_is_counted_and_not_warned_of(recwarn):
    result = compare("zoo", Habit("expert", {"trade *": "pass"}), "expert", 6)
    offers = result.events.set_index("event").per_game["offer"] * result.games
    assert list(result.unmet.values()) == [round(offers)]
    assert f"At {offers:,.0f} of its decisions no replacement was legal" in str(result)
    assert not recwarn.list


def test_the_figures_agree_with_a_match_and_its_events(walking):
    agents = {"walker": Habit("expert", WALKER), "b": "expert", "c": "expert"}
    share = match("zoo", agents, 300).agents.iloc[0]
    assert walking.interval[0] + 1 / 3 < share.high
    assert walking.interval[1] + 1 / 3 > share.low
    assert walking.difference == pytest.approx(walking.win_share - 1 / 3)
    assert walking.interval[0] < walking.difference < walking.interval[1] < 0

    found = walking.events.set_index("event")
    frame = events(play_games("zoo", agents, 120), ["buy", "auction"])
    own = frame.query("agent == 'walker'")
    assert found.per_game["buy"] == pytest.approx((own.event == "buy").sum() / 120, rel=0.1)
    assert found.per_game["auction"] == pytest.approx((own.event == "auction").sum() / 120, rel=0.25)
    assert found.baseline["auction"] == pytest.approx(found.baseline["auction as other"])
    assert found.per_game["roll plane"] == 0 < found.baseline["roll plane"]
    assert found.is_clear[["roll plane", "roll foot"]].all()


def test_changed_is_the_share_of_decisions_in_which_the_second_differs():
    def last(observation, mask):
        return mask.nonzero()[0][-1]

    # It ends each turn at once, so with one insertion and one move a turn, it differs in just the first.
    habit = Habit(last, prefer=lambda effects: np.char.startswith(effects.move, "insert north"))
    result = compare("okavango", habit, last, 2, max_rounds=3, crocodiles=0)
    assert (result.decisions, result.changed) == (12, 0.5)


def test_examples_are_positions_where_the_two_differ(walking, tmp_path):
    assert len(walking.examples) == 10
    for game, move, baseline_move in walking.examples:
        assert (move, baseline_move) == ("roll", load_agent("expert", "zoo").choose(game))
        assert baseline_move != "roll"
    walking.examples[0].game.save(tmp_path / "example.jsonl")


def test_the_second_agents_memory_is_kept_apart_from_the_firsts():
    class Restless:
        def reset(self):
            self.decisions = 0

        def choose(self, game):
            self.decisions += 1
            return game.legal_moves()[self.decisions % len(game.legal_moves())]

    agent = Restless()
    result = compare("zoo", Habit(agent), agent, 6, max_rounds=4)
    assert result.changed == 0 < result.decisions
    assert not result.events.difference.any()


def test_the_result_is_the_same_on_workers():
    habit = Habit("expert", avoid="insert north *", when=lambda facts: facts.lead > 0)
    alone, shared = (compare("okavango", habit, "expert", 520, workers=workers) for workers in (1, 2))
    assert str(alone) == str(shared)
    pd.testing.assert_frame_equal(alone.events, shared.events)
    assert [example.game.record() for example in alone.examples] == [one.game.record() for one in shared.examples]


@pytest.mark.parametrize("deals", [10, 100])
def test_the_events_intervals_hold_together(deals):
    generator = np.random.default_rng(0)
    rates = np.geomspace(0.002, 60, 26)
    misses = 0
    for _ in range(2000):
        differences = (generator.poisson(1.5 * rates, (deals, 26)) - generator.poisson(rates, (deals, 26))) / 3
        misses += (abs(differences.mean(axis=0) - rates / 6) > joint_margins(differences, 1 / 3)).any()
    assert 0.01 < misses / 2000 < 0.06  # with no correction, it would be over a half


@pytest.mark.slow
def test_few_false_alarms_between_agents_that_are_equally_good():
    class Dice:
        def __init__(self, seed):
            self.expert = load_agent("expert", "okavango", seed)

        def act(self, positions):
            return self.expert.act(positions)

    results = [compare("okavango", Dice, "expert", 60, seed=seed) for seed in range(200)]
    assert all(result.changed for result in results)
    assert sum(result.events.is_clear.any() for result in results) <= 16
    assert sum(not result.interval[0] < 0 < result.interval[1] for result in results) <= 16


def test_it_shows_true_sentences_pictures_and_a_name_as_text(walking):
    page = walking._repr_html_()
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.feed(page)
    assert "b" not in tags
    assert "&lt;b&gt;$walk$&lt;/b&gt;" in page
    assert tags.count("details") == 3
    pictures = [Image.open(io.BytesIO(base64.b64decode(data))) for data in re.findall(r"base64,([^\"]+)", page)]
    assert [picture.width for picture in pictures] == [800, 720, 720, 720]
    assert f"clearly less: {100 * walking.difference:+.1f} points" in str(walking)
    assert re.search(r"more .*turns on foot.*\n.* fewer .*turns by plane \(0 against", str(walking))


def test_a_text_agents_random_moves_are_counted_and_a_sweep_asks_it_once():
    prompts = []
    agent = TextAgent(lambda prompt: prompts.append(prompt) or "no idea", retries=0)
    result = compare("zoo", Habit(agent, avoid="route *+*"), "greedy", 3, max_rounds=1)
    assert sum(result.unmet.values()) == result.decisions == len(prompts)
    assert "route world cw" in prompts[0]
    assert "route asia+africa cw" not in prompts[0]
    assert sweep("zoo", Habit(agent), "greedy", games=3, max_rounds=1).changed.isna().all()


def test_options_and_starts_take_effect():
    start = new_game("zoo", players=4, position={"round": 50}).position()
    result = compare("zoo", "greedy", "expert", 5, starts=[start], players=4, max_rounds=52)
    assert (result.games, result.players) == (8, 4)
    assert result.events.set_index("event").per_game["rounds"] == 52
    assert result.events.set_index("event").per_game[["roll foot", "roll car", "roll plane"]].sum() <= 3


def test_mistakes_are_named():
    def broken(observation, mask):
        raise KeyError("oops")

    with pytest.raises(AgentError, match=r"in game 0.*'broken'.*oops"):
        compare("zoo", "expert", broken, 3)
    with pytest.raises(InputError, match="games must be"):
        compare("zoo", "expert", "expert", 0)
    with pytest.raises(InputError, match="unknown option of zoo 'colour'"):
        compare("zoo", "expert", "expert", colour=1)


def test_a_sweep_says_how_often_a_rule_fired_and_plays_a_matchs_games():
    agents = {"plain": "expert", "idle": Habit("expert", {"accept": "reject"}), "walker": Habit("expert", WALKER)}
    agents["stuck"] = Habit("expert", {"trade *": "pass"})
    table = sweep("zoo", agents, games=30).set_index("agent")
    assert (table.changed > 0).tolist() == [False, False, True, False]
    assert (table.unmet > 0).tolist() == [False, False, False, True]
    results = match("zoo", [agents["walker"], "expert", "expert"], 30)
    assert table.rounds["walker"] == pytest.approx(results.rows["rounds"].mean())
    assert "changed" not in sweep("zoo", "expert", games=3)
