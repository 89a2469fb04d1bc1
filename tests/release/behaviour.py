"""What a release does, as plain data: its agents' games, and what its adapters give.

It uses only names that every release has, so that any release can run it.
"""

import hashlib

import gymnasium
import numpy as np

from zoogym.agents import Policy, as_search, load_agent
from zoogym.agents.zoo.habit import Habit
from zoogym.benchmarks import match
from zoogym.envs import make_batch, new_game, okavango_v0, zoo_v0
from zoogym.training import make_vec_env

OPTIONS = {
    "okavango": {
        "default": {},
        "crowded": {"players": 4, "variant": "medium", "draw": 2, "safe_homes": False, "max_rounds": 40},
        "easy": {"players": 3, "variant": "easy", "crocodiles": 1, "max_rounds": 30},
    },
    "zoo": {
        "default": {},
        "crowded": {"players": 6, "auction_every": 3, "offers_per_turn": 2, "max_rounds": 25},
        "plain": {"players": 2, "auction_every": 0, "offers_per_turn": 0, "max_rounds": 120},
    },
}
AGENTS = [
    *("random", "greedy", "expert", "pretrained", "pretrained(temperature=1)", "search(rollouts=16)"),
    *("search(rollouts=16, guide=greedy, caution=0)", "search(rollouts=16, guide=pretrained, caution=0)"),
    "search(rollouts=8, guide=expert, judge=expert, horizon=2, caution=0)",
]
PETTINGZOO = {"okavango": okavango_v0, "zoo": zoo_v0}


def digest(things):
    hashed = hashlib.sha256()
    for thing in things:
        array = np.asarray(thing)
        hashed.update(f"{array.dtype}{array.shape}".encode() + array.tobytes())
    return hashed.hexdigest()[:16]


def moves_of(game):
    """Its record without the first line, to which later releases may add options."""
    return str(game.record()[1:])


def golden_games(game, agent):
    """For each set of options, a deal's games against `greedy`: their lengths, and a hash of every move."""
    found = {}
    for name, options in OPTIONS[game].items():
        players = options.get("players", {"okavango": 2, "zoo": 3}[game])
        results = match(game, [agent, *["greedy"] * (players - 1)], players, seed=11, **options)
        games = [moves_of(results.replay(number)) for number in range(2)]
        found[name] = {"decisions": results.games.decisions.tolist(), "moves": digest(games)}
    return found


def habit_games():
    return golden_games("zoo", Habit("expert", {("car", "plane"): "roll", "route *": "route *+*"}))


def single_game(game, agent):
    """Through `choose`, where the agent draws on its own generator."""
    position, player = new_game(game, seed=5, max_rounds=12), load_agent(agent, game, seed=6)
    while not position.over:
        position.play(player.choose(position))
    return digest([moves_of(position)])


def advice(game, judge):
    position, expert = new_game(game, seed=2), load_agent("expert", game, seed=0)
    while position.round < 9:
        position.play(expert.choose(position))
    search = as_search(judge, game, seed=1)
    estimates = sorted((move.move, round(move.win_chance, 4)) for move in search.analyse(position, 10))
    return [list(map(list, estimates)), np.round(search.win_chances(position), 4).tolist()]


def _pick(masks, generator):
    return (np.asarray(masks) * (1 + generator.random(np.shape(masks)))).argmax(axis=-1)


def _batch(game, options, generator):
    batch = make_batch(game, 16, seed=3, **options | {"max_rounds": 20})
    yield from batch.reset()
    for _ in range(400):
        yield from batch.step(batch.sample_actions())


def _whole_game(game, options, generator):
    position, expert = new_game(game, seed=3, **options), load_agent("expert", game, seed=3)
    while not position.over:
        yield from (position.observation(seat) for seat in range(position.players))
        yield position.action_mask()
        position.play(expert.choose(position))
    yield from (position.rewards, position.observation(0))


def _aec(game, options, generator):
    env = PETTINGZOO[game].env(**options | {"max_rounds": 8})
    for seed in (3, None):
        env.reset(seed=seed)
        for agent in env.agent_iter():
            view, reward, terminated, truncated, _ = env.last()
            yield from (agent, view["observation"], view["action_mask"], reward, terminated, truncated)
            env.step(None if terminated or truncated else _pick(view["action_mask"], generator))


def _parallel(game, options, generator):
    env = PETTINGZOO[game].parallel_env(**options | {"max_rounds": 5})
    views, infos = env.reset(seed=3)
    while env.agents:
        active = infos["player_0"]["active_agent"]
        views, *results, infos = env.step({active: _pick(views[active]["action_mask"], generator)})
        yield from (array for view in views.values() for array in (view["observation"], view["action_mask"]))
        yield from (list(result.values()) for result in results)


def _single_seat(options):
    return {"opponents": ["greedy", "expert"], "shaping": 1.0, "shaping_discount": 0.9} | options | {"max_rounds": 9}


def _gymnasium(game, options, generator):
    env = gymnasium.make(f"zoogym/{game.title()}-v0", **_single_seat(options))
    info = env.reset(seed=3)[1]
    for _ in range(150):
        *step, info = env.step(_pick(info["action_mask"], generator))
        yield from (*step, info["action_mask"])
        if step[2] or step[3]:
            yield from (info["win_share"], info["is_success"])
            observation, info = env.reset()
            yield observation


def _vector(mode):
    def trail(game, options, generator):
        envs = gymnasium.make_vec(f"zoogym/{game.title()}-v0", 8, autoreset_mode=mode, **_single_seat(options))
        info = envs.reset(seed=3)[1]
        for _ in range(150):
            *step, info = envs.step(_pick(info["action_mask"], generator))
            yield from (*step, info["action_mask"])
            yield from (final for final in info.get("final_obs", ()) if final is not None)

    return trail


def _sb3(game, options, generator):
    envs = make_vec_env(game, 8, seed=3, keep_potential=True, **_single_seat(options))
    yield envs.reset()
    for _ in range(150):
        *step, infos = envs.step(_pick(envs.env_method("action_masks"), generator))
        yield from step
        for info in (info for info in infos if "episode" in info):
            yield from (info["terminal_observation"], info["episode"]["r"], info["win_share"], info["opponents"])


ADAPTERS = {
    **{"batch": _batch, "game": _whole_game, "aec": _aec, "parallel": _parallel, "gymnasium": _gymnasium},
    **{"next step": _vector("NextStep"), "same step": _vector("SameStep"), "sb3": _sb3},
}


def adapter_hashes(game, adapter):
    trail = ADAPTERS[adapter]
    return {name: digest(trail(game, options, np.random.default_rng(0))) for name, options in OPTIONS[game].items()}


def policy_hash():
    policy = load_agent("pretrained", "okavango")
    assert isinstance(policy, Policy)
    return policy.fingerprint


# By name: a function and its arguments.
CASES = {"games zoo habit": (habit_games,), "hash okavango pretrained": (policy_hash,)}
for _game in OPTIONS:
    CASES |= {f"games {_game} {agent}": (golden_games, _game, agent) for agent in AGENTS}
    CASES |= {f"choose {_game} {agent}": (single_game, _game, agent) for agent in AGENTS[:6]}
    CASES |= {f"advice {_game} {judge}": (advice, _game, judge) for judge in ("expert", "pretrained")}
    CASES |= {f"values {_game} {adapter}": (adapter_hashes, _game, adapter) for adapter in ADAPTERS}
