"""Users' agents for the tests of contests."""

import copy
import os
import random
import signal
from pathlib import Path

import numpy as np


class Moody:
    """It keeps a generator of its own."""

    def __init__(self, seed=None):
        self.generator = random.Random(seed)

    def choose(self, game):
        print("thinking")
        return self.generator.choice(game.legal_moves())


class Dicey:
    """It takes batches, and keeps a generator of its own."""

    def __init__(self, seed=None):
        self.generator = np.random.default_rng(seed)

    def choose_batch(self, decisions):
        return (decisions.action_mask * (1 + self.generator.random(decisions.action_mask.shape))).argmax(axis=1)


class Fatal(Moody):
    """It kills its own process, the first time that the file `fuse` is there."""

    def __init__(self, fuse, seed=None):
        super().__init__(seed)
        self.fuse = Path(fuse)

    def choose(self, game):
        try:
            self.fuse.unlink()
        except FileNotFoundError:
            return super().choose(game)
        os.kill(os.getpid(), signal.SIGKILL)


class Peeker:
    """It plays its move on a copy, and on the game that it was handed, to see the dice."""

    seen = []  # noqa: RUF012

    def choose(self, game):
        move, known = game.legal_moves()[0], len(game.record())
        if move == "roll":
            for trial in (copy.deepcopy(game), game):
                trial.play(move)
                self.seen.append((trial.record()[1:known], trial.record()[known + 1]["chance"]))
        return move


class Flawed:
    """It fails in the rare games that reach its weak spot."""

    def __init__(self, how):
        self.how = how

    def choose(self, game):
        if game.state.card == 11 and game.round == 1:
            return 1 / 0 if self.how == "raises" else "fly away"
        return game.legal_moves()[0]
