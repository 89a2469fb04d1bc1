"""What must hold in every position, checked on whole batches. `python -m tests.invariants STEPS` soaks them."""

import sys

import numpy as np

from zoogym.envs import make_batch
from zoogym.envs.okavango.board import TILE_COUNTS, TILE_NAMES, TILE_OF_FACE
from zoogym.envs.okavango.state import MOVE, PLACE
from zoogym.envs.zoo.components import CIRCUITS, SPECIES_NAMES, prices_of
from zoogym.envs.zoo.phases import ANSWER
from zoogym.runtime.rows import dtype_of


def _board(length, cities):
    squares = {name: name for name in SPECIES_NAMES} | {"town": "city Town"}
    ring = list(np.resize([*SPECIES_NAMES, *["town"] * cities], 500).tolist())
    circuits = {name: (ring[3 * index :] + ring)[:length] for index, name in enumerate(CIRCUITS)}
    return {"world": ring[: max(length, 20)], "circuits": circuits, "squares": squares}


CHOICES = {
    "okavango": {
        "players": [2, 3, 4],
        "variant": ["easy", "medium", "hard"],
        "crocodiles": [0, 1, 2],
        "draw": [1, 2],
        "safe_homes": [True, False],
        "max_rounds": [1, 7, 200, 10_000],
        "tiles": [None, {"bend": 9}, {"cross": 29}, dict.fromkeys(TILE_NAMES[:5], 0) | {"water": 60}],
    },
    "zoo": {
        "players": [2, 3, 4, 5, 6],
        "auction_every": [0, 1, 3, 10, 10_000],
        "offers_per_turn": [0, 0, 1, 2, 5],
        "max_rounds": [1, 7, 300, 10_000],
        "board": [None, None, _board(1, 1), _board(6, 20), _board(500, 60)],
        "play_on": [False, True, True],
        "prices": [
            None,
            {"rhinoceros": 8000, "lynx": 29_000},
            *(dict.fromkeys(SPECIES_NAMES, p) for p in (1000, 29_000)),
        ],
        "grants": [None, {"small": 0, "medium": 0, "grand": 0}, {"small": 60_000, "medium": 60_000}],
    },
}


def _bits(sets, size):
    return sets[..., None] >> np.arange(size) & 1


def _check_okavango(states, options):
    tiles, crocodiles = states["tiles"], states["crocodiles"]
    logs = np.bitwise_or.reduce(states["logs"], axis=1)
    assert not (logs & crocodiles | (logs | crocodiles) & ~tiles).any()
    faces = (_bits(states["logs"], 32) << np.arange(4)[:, None]).sum(axis=1) + 16 * _bits(crocodiles, 32)
    afloat = np.where(_bits(tiles, 32), TILE_OF_FACE[faces], 9)
    in_hand = np.where(np.arange(2) < states["hand_size"][:, None], states["hand"], 9)
    seen = (np.hstack([afloat, in_hand])[..., None] == np.arange(7)).sum(axis=1)
    box = (
        dict(zip(TILE_NAMES, TILE_COUNTS, strict=True))
        | (options["tiles"] or {})
        | {"crocodile": options["crocodiles"]}
    )
    assert (seen + states["pile"] + states["discards"] == list(box.values())).all()
    assert (states["pile"].sum(axis=1) == states["pile_size"]).all()
    expected = _bits(states["corners_in_play"], 4) * (2 if options["variant"] == "easy" else 3)
    pawns = np.bitwise_count(states["pawns"])
    assert np.where((states["phase"] == PLACE)[:, None], pawns <= expected, pawns == expected).all()
    assert not states["moved"][states["phase"] != MOVE].any()
    squares = _bits(states["pawns"], 57)  # [game, corner, square], each in its own frame
    on_river = sum(np.roll(squares[:, corner, :32], 8 * corner, axis=1) for corner in range(4))
    on_islands = sum(np.roll(squares[:, corner, 32:56], 6 * corner, axis=1) for corner in range(4))
    assert (on_river <= _bits(logs, 32)).all()
    assert max(on_islands.max(), squares[..., 56].sum(axis=1).max()) <= 1


def _check_zoo(states, options):
    zoos = states["zoos"]
    cards = zoos["cards"].astype(int)
    assert (cards.sum(axis=1) + states["supply"] == options["players"]).all()
    assert min(zoos[name].min() for name in ("cash", "debt", "guides", "misses")) >= 0
    assert (_bits(zoos["held"], 20) == (cards > 0)).all()
    assert (_bits(zoos["spares"], 20) == (cards > 1)).all()
    assert (_bits(states["in_supply"], 20) == (states["supply"] > 0)).all()
    assert (zoos["value"] == (cards > 0) @ np.array(prices_of(options)[:20])).all()
    finished = _bits(states["finished"], 6) == 1
    assert (finished == (zoos["place"] > 0)).all()
    assert (cards[finished] > 0).all()  # a finished seat never loses a species
    assert not zoos["debt"][finished].any()
    assert (finished.sum(axis=1) <= (options["players"] - 2) * options["play_on"]).all()
    assert not (states["finished"] & states["bidders"]).any()
    assert (states["phase"] == ANSWER)[finished[np.arange(len(states)), states["seat"]]].all()
    assert (states["lots"].sum(axis=(1, 2)) == states["lots_left"]).all()
    assert (states["offers_left"] >= 0).all()


def check_step(batch, step):
    options, ended = batch.ruleset.options, step.terminated | step.truncated
    assert (step.action_mask.sum(axis=1) >= 2).all()
    assert ((step.seat >= 0) & (step.seat < batch.players)).all()
    assert np.abs(step.rewards.sum(axis=1)).max() < 1e-5
    assert not step.rewards[~step.terminated].any()
    assert len(step.final_observation) == ended.sum()
    for views in (step.observation, step.final_observation):
        assert views.min(initial=0) >= 0
        assert views.max(initial=0) <= 1
    states = batch.states.view(dtype_of(batch.ruleset.spec.state))[:, 0]
    assert (states["round_number"] <= options["max_rounds"]).all()
    (_check_okavango if batch.ruleset.spec.name == "okavango" else _check_zoo)(states, options)


def play_and_check(game, options, seed, size, steps, every=1):
    batch = make_batch(game, size, seed=seed, reuse_buffers=True, **options)
    check_step(batch, batch.reset())
    for number in range(1, steps + 1):
        step = batch.step(batch.sample_actions())
        if number % every == 0:
            check_step(batch, step)
    return size * steps


def draw_options(game, generator):
    return {name: values[generator.integers(len(values))] for name, values in CHOICES[game].items()}


def soak(total, size=128, steps=4000, every=100):
    generator, done = np.random.default_rng(0), 0
    while done < total:
        for game in CHOICES:
            done += play_and_check(game, draw_options(game, generator), done, size, steps, every)
    return done


if __name__ == "__main__":
    print(f"{soak(int(sys.argv[1])):,} steps broke no invariant")
