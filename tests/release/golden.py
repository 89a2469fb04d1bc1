"""Golden games of the agents that version 0.2.0 added: the champions, the levels and the suites' test opponents.

`python -m tests.release.golden` records them with the installed zoogym. It uses only names that 0.2.0 has.
"""

import gzip
import json
from pathlib import Path

import numpy as np

from zoogym.agents import load_agent
from zoogym.benchmarks.analysis import move_chances
from zoogym.envs import Positions, new_game

GOLDEN = Path(__file__).parent.parent / "data" / "release-0.2" / "golden.json.gz"
TABLES = {
    "okavango": {
        "duel": {"max_rounds": 60},
        "three": {"players": 3, "variant": "easy", "crocodiles": 1, "max_rounds": 25},
        "four": {"players": 4, "variant": "medium", "draw": 2, "safe_homes": False, "max_rounds": 15},
    },
    "zoo": {
        "duel": {"players": 2, "auction_every": 4, "prices": {"tiger": 3000}, "max_rounds": 100},
        "three": {},
        "six": {"players": 6, "auction_every": 3, "offers_per_turn": 2, "play_on": True, "max_rounds": 30},
    },
}
PLANNERS = ["champion", "champion-2", "sparring"]
VARIATIONS = ["champion(depth=2)", "champion(temperature=1)", "champion-2(temperature=1)", "sparring(depth=2)"]
LEVELS = [f"level({number})" for number in range(1, 9)]
TEST_OPPONENTS = {
    "okavango": "racer blocker hunter walker dreamer ally-next ally-previous planner crowd-planner ppo",
    "zoo": "careless bargainer bidder hoarder racer ally-next ally-previous planner dealer ppo",
}
SEED = 7
ROUNDING = 3e-6  # of a weight: well above what another processor's order of summing changes in float32


def names_of(game):
    return [*PLANNERS, *VARIATIONS, *LEVELS, *(f"unseen-{name}" for name in TEST_OPPONENTS[game].split())]


def plays_in_float32(name):
    """The others play in integers, the same on every processor."""
    return name.split("(")[0] in ("champion", "unseen-ppo")


def is_agents_seat(game):
    """`expert` has the other seats, so that the agent meets itself and another kind of player."""
    return game.seat % 2 == 0


def play_golden_game(game, name, options):
    position = new_game(game, seed=SEED, **options)
    agent = load_agent(name, game, seed=SEED)
    expert = load_agent("expert", game, seed=SEED)
    actions = []
    while not position.over:
        player = agent if is_agents_seat(position) else expert
        actions.append(position.action_of(player.choose(position)))
        position.play_action(actions[-1])
    return actions


def positions_along(game, options, actions):
    """The same game object before each of the stored actions."""
    position = new_game(game, seed=SEED, **options)
    for action in actions:
        yield position
        position.play_action(action)
    assert position.over


def departures(game, agent, options, actions):
    """The numbers of the stored decisions at which the agent now chooses otherwise."""
    return [
        number
        for number, position in enumerate(positions_along(game, options, actions))
        if is_agents_seat(position) and position.action_of(agent.choose(position)) != actions[number]
    ]


def near_ties(game, name, options, actions):
    """The decisions that change if the weights are disturbed by a rounding error. These are not pinned."""
    generator = np.random.default_rng(0)
    found = set()
    for _ in range(4):
        agent = load_agent(name, game, seed=SEED)
        agent.layers = {
            part: [(weight * generator.normal(1, ROUNDING, weight.shape), bias) for weight, bias in layers]
            for part, layers in agent.layers.items()
        }
        found.update(departures(game, agent, options, actions))
    return sorted(found)


def judgements(game, name, options, actions):
    """Win chances at ten of the game's positions: of each seat, and of the best and the worst move."""
    judge = load_agent(name, game, seed=SEED)
    chosen = np.linspace(0, len(actions) - 1, 10).astype(int)
    found = []
    for number, position in enumerate(positions_along(game, options, actions)):
        if number in chosen:
            found += judge.evaluate(Positions.of(position))[0].tolist()
            found += move_chances(position, judge).win_chance.iloc[[0, -1]].tolist()
    return found


def record_agent(game, name):
    tables = {}
    for table, options in TABLES[game].items():
        actions = play_golden_game(game, name, options)
        tables[table] = {
            "actions": actions,
            "near_ties": near_ties(game, name, options, actions) if plays_in_float32(name) else [],
            "judgements": judgements(game, name, options, actions) if name in PLANNERS else None,
        }
    return {"fingerprint": load_agent(name, game).fingerprint, "tables": tables}


def read_golden():
    return json.loads(gzip.decompress(GOLDEN.read_bytes()))


if __name__ == "__main__":
    recorded = {game: {name: record_agent(game, name) for name in names_of(game)} for game in TABLES}
    GOLDEN.write_bytes(gzip.compress(json.dumps(recorded).encode(), mtime=0))
