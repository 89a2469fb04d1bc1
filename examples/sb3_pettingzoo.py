"""Train SB3's MaskablePPO through the PettingZoo environment, against `greedy`.

Each trajectory belongs to one seat. Chaining all seats into one would give a win to whoever moved last, and a
loser would never see its penalty. `zoogym.training.make_vec_env` does the same job far faster.
"""

from typing import Any

import gymnasium
import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from zoogym.agents import load_agent
from zoogym.benchmarks import match
from zoogym.envs import zoo_v0

OPTIONS: dict[str, Any] = {"max_rounds": 15, "offers_per_turn": 0}  # a short game, so that rewards come often


class OneSeat(gymnasium.Env[np.ndarray, int]):
    def __init__(self, **options: Any) -> None:
        self.table = zoo_v0.env(**options)
        self.opponent = load_agent("greedy", "zoo", seed=0)
        self.observation_space = self.table.observation_space("player_0")["observation"]
        self.action_space = self.table.action_space("player_0")

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self.table.reset(seed=seed)
        self.learner = str(self.np_random.choice(self.table.agents))
        return self.wait_for_learner()[0], {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        self.table.step(action)
        return self.wait_for_learner()

    def action_masks(self) -> np.ndarray:
        return self.table.infos[self.learner]["action_mask"].astype(bool)

    def wait_for_learner(self) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        game = self.table.unwrapped.game
        while self.table.agent_selection != self.learner:
            self.table.step(None if game.over else game.action_of(self.opponent.choose(game)))
        observation, reward, terminated, truncated, _ = self.table.last()
        return observation["observation"], reward, terminated, truncated, {}


def main(steps: int = 200_000, games: int = 1500) -> None:
    envs = make_vec_env(OneSeat, n_envs=16, seed=0, env_kwargs=OPTIONS)
    model = MaskablePPO("MlpPolicy", envs, n_steps=128, batch_size=512, n_epochs=2, learning_rate=2e-3).learn(steps)
    own = match("zoo", [model, "greedy", "greedy"], games, **OPTIONS).agents.iloc[0]
    print(f"win share against greedy: {own.win_share:.1%} ({own.low:.1%} to {own.high:.1%}); fair share 33.3%")
    print(f"wins {own.wins}, draws {own.draws}, losses {own.losses}")


if __name__ == "__main__":
    main()
