"""The champions, the levels and the test opponents play as they did in 0.2.0. If one fails, mend the code."""

import pytest

from tests.release.golden import SEED, TABLES, departures, judgements, read_golden
from zoogym.agents import load_agent

GOLDEN = read_golden()


@pytest.mark.parametrize(("game", "name"), [(game, name) for game in GOLDEN for name in GOLDEN[game]])
def test_an_agent_plays_its_golden_games(game, name):
    assert load_agent(name, game).fingerprint == GOLDEN[game][name]["fingerprint"]
    for table, stored in GOLDEN[game][name]["tables"].items():
        options, actions = TABLES[game][table], stored["actions"]
        assert set(departures(game, load_agent(name, game, seed=SEED), options, actions)) <= set(stored["near_ties"])
        if stored["judgements"]:
            assert judgements(game, name, options, actions) == pytest.approx(stored["judgements"], abs=1e-4)


def test_the_golden_games_tell_two_strong_players_apart(game):
    stored = GOLDEN[game]["champion-2"]["tables"]["duel"]
    assert departures(game, load_agent("champion", game, seed=SEED), TABLES[game]["duel"], stored["actions"])
