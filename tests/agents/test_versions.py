"""An agent's hash comes from its declared version and its settings. tests/release holds each version's games."""

from zoogym.agents import load_agent
from zoogym.agents.zoo.habit import Habit
from zoogym.benchmarks import match
from zoogym.envs.core.spec import spec_of

# If one of these changes, users' unfinished contests are stranded: right only if the golden games changed too.
HASHES = {
    "okavango": {
        "random": "fd162caa",
        "greedy": "7f056e42",
        "expert": "603e639b",
        "search": "966a2f59",
        "pretrained": "bf39ce78",
        "champion": "70224e65",
        "champion-2": "494fa980",
        "sparring": "4301dec0",
    },
    "zoo": {
        "random": "e538cb3b",
        "greedy": "cb9a1595",
        "expert": "9a0aed4a",
        "search": "0a28b7b1",
        "pretrained": "d72eebd5",
        "champion": "9d1ebed3",
        "champion-2": "1e9dd8a9",
        "sparring": "8807638a",
    },
}


def test_the_rules_and_agents_have_the_versions_of_their_golden_games(game):
    assert spec_of(game).version == 1
    assert {name: load_agent(name, game).fingerprint[:8] for name in HASHES[game]} == HASHES[game]


def test_on_the_default_board_search_has_the_hash_that_stored_contests_know():
    assert match("zoo", ["search", "random"], 2, max_rounds=1).agents.hash[0][:8] == "18b004a5"


def test_a_seed_or_a_spelling_changes_no_hash():
    agents = [load_agent("expert", "zoo", 1), load_agent(" expert(pace=0.542)", "zoo", 2)]
    assert agents[0].fingerprint == agents[1].fingerprint


def test_every_setting_changes_the_hash():
    names = ["expert", "expert(pace=1)", "pretrained", "pretrained(temperature=1)", "search", "search(rollouts=9)"]
    names += ["search(horizon=3)", "search(caution=0)", "search(guide=expert)", "search(guide=expert, judge=expert)"]
    agents = [load_agent(name, "zoo") for name in names]
    agents += [Habit("expert", {}), Habit("greedy", {}), Habit("expert", {"car": "roll"}), Habit("expert", {}, "lynx")]
    assert len({agent.fingerprint for agent in agents}) == len(agents)
