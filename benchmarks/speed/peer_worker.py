"""Runs in a peer's own virtual environment: `python peer_worker.py PEER GAME SECONDS BATCH...` prints one JSON object.

Every peer plays masked random moves, restarts its games and makes its observation and mask at each step.
"""

import importlib
import json
import random
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

Loop = tuple[Callable[[], int], int]  # work for `rate`, and the bytes in one observation
timing = importlib.import_module("timing")  # the file beside this one


def envpool_loop(game: str, batch: int) -> Loop:
    env = importlib.import_module("envpool").make_gymnasium(game, num_envs=batch, num_threads=1, seed=0)
    observation, info = env.reset()
    mask = info["legal_action_mask"]
    # Drawn beforehand, so that sampling costs the peer as little as it can.
    noise = np.random.default_rng(0).integers(1, 256, (16, *mask.shape), np.uint8)

    def step() -> int:
        nonlocal mask
        mask = env.step((mask * noise[random.randrange(len(noise))]).argmax(axis=1))[-1]["legal_action_mask"]
        return batch

    return step, observation.nbytes // batch


def pgx_loop(game: str, batch: int) -> Loop:
    jax, pgx = importlib.import_module("jax"), importlib.import_module("pgx")
    env = pgx.make(game)
    restarting = importlib.import_module("pgx.experimental").auto_reset(env.step, env.init)

    def advance(state: Any, key: Any) -> Any:
        key, for_moves, for_games = jax.random.split(key, 3)
        # One random number a game, where `categorical` would take one an action.
        passed = state.legal_action_mask.cumsum(axis=1)
        actions = (passed <= jax.random.uniform(for_moves, (batch, 1)) * passed[:, -1:]).sum(axis=1)
        return jax.vmap(restarting)(state, actions, jax.random.split(for_games, batch)), key

    compiled, key = jax.jit(advance), jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, batch))

    def step() -> int:
        nonlocal state, key
        for _ in range(4):
            state, key = compiled(state, key)
        state.observation.block_until_ready()
        return 4 * batch

    return step, state.observation.nbytes // batch


def openspiel_loop(game: str, batch: int) -> Loop:
    rules = importlib.import_module("pyspiel").load_game(game)

    def play() -> int:
        state, steps = rules.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(random.choices(*zip(*state.chance_outcomes(), strict=True))[0])
            else:
                state.observation_tensor()
                state.legal_actions_mask()
                state.apply_action(random.choice(state.legal_actions()))
                steps += 1
        return steps

    return play, 4 * rules.observation_tensor_size()


def pettingzoo_loop(game: str, batch: int) -> Loop:
    env = importlib.import_module(f"pettingzoo.classic.{game}").env()
    return timing.aec_loop(env, random.random), env.last()[0]["observation"].nbytes


LOOPS = {"envpool": envpool_loop, "pgx": pgx_loop, "openspiel": openspiel_loop, "pettingzoo": pettingzoo_loop}


def main(peer: str, game: str, seconds: str, *batches: str) -> None:
    rates = {}
    for batch in map(int, batches):
        work, observation_bytes = LOOPS[peer](game, batch)
        timing.rate(work, float(seconds))  # past the openings, and past any compiling
        rates[batch] = timing.rate(work, float(seconds))
    print(json.dumps({"rates": rates, "observation_bytes": observation_bytes}))


if __name__ == "__main__":
    main(*sys.argv[1:])
