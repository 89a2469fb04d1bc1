"""Training players, and collecting data for that. torch is imported only where it is used."""

import importlib.util
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from zoogym.agents.environments import load_opponents
from zoogym.envs.vector.users_functions import ObservationFunction, RewardFunction
from zoogym.runtime.errors import InputError
from zoogym.training.data.collecting import collect
from zoogym.training.data.rows import Data, load_data
from zoogym.training.ppo.settings import ppo_settings
from zoogym.training.run_log import RunLog

if TYPE_CHECKING:
    from zoogym.agents.networks.effects_policy import EffectsPolicy
    from zoogym.training.adapters.sb3_vec_env import NativeVecEnv

__all__ = ["Data", "EffectsPolicy", "RunLog", "collect", "load_data", "make_vec_env", "ppo_settings"]


def require_training_extra(with_sb3: bool = True) -> None:
    modules = ["torch", "tensorboard"]
    if with_sb3:
        modules += ["stable_baselines3", "sb3_contrib"]
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise InputError(f"training needs {module}: install zoogym with its extra, as in pip install '.[train]'")


def make_vec_env(
    game: str,
    num_envs: int = 256,
    opponents: Any = "greedy",
    seed: int | None = None,
    *,
    observation: str | ObservationFunction = "vector",
    reward: RewardFunction | None = None,
    shaping: float = 0.0,
    shaping_discount: float = 1.0,
    keep_potential: bool = False,
    lineups: Any = None,
    seat: int | str = "random",
    variants: Sequence[Mapping[str, Any]] = (),
    starts: Any = None,
    max_episode_steps: int | None = None,
    on_illegal: str = "raise",
    threads: int = 1,
    render_mode: str | None = None,
    dtype: Any = "float32",
    **options: Any,
) -> "NativeVecEnv":
    """Make a Stable-Baselines3 `VecEnv`, in which the learner plays one seat of many games against opponents.

    One step is one decision of the learner: the opponents and chance play inside the step. Train with sb3-contrib's
    `MaskablePPO`, and evaluate with sb3-contrib's own `evaluate_policy`, as plain Stable-Baselines3 ignores action
    masks. The Gymnasium ids take the same keywords.

    Args:
        game: "okavango" or "zoo".
        num_envs: The number of games that are played side by side, N.
        opponents: Who plays the other seats: anything that `load_agent` takes. With a list, or a dict from agents to
            weights, each other seat draws one agent for each game.
        seed: The seed of the games, the seats and the opponents' choices. A seed that you give to the model replaces
            it.
        observation: What the learner sees. "vector" is a flat array. "masked" is a dict of "observation" and
            "action_mask". "effects" adds to that dict "effects", int8 [actions, F], which `EffectsPolicy` needs.
            "planes", in Okavango only, is [62, 9, 9]. A function `features(positions, seat)` gives a custom
            observation: it gets `Positions` and the learner's seat [N], and returns float32 [N, any size].
        reward: A function `bonus(before, after, seat)` that gives a custom reward [N], which is added to the game's
            own. `before` has the `Positions` in which the learner moved, and `after` those of its next decision or of
            the game's end.
        shaping: The weight of potential-based reward shaping. Each step's reward gains
            `shaping * (shaping_discount * potential now - potential at the last decision)`. Random play almost never
            wins, so learning from scratch needs this; 1.0 works well.
        shaping_discount: The discount in that formula. If it equals the learner's gamma, shaping does not change the
            best policy.
        keep_potential: Whether a terminated game keeps its last potential, which is otherwise taken as 0. That rewards
            the margin of a win too. It can change the best policy, but it learns faster.
        lineups: Whole tables, in place of `opponents`: a list of lists, each with an agent for every other seat,
            clockwise from the learner. Each game draws one, among those of its size. A dict from tuples of agents to
            weights draws them unevenly.
        seat: The learner's seat, or "random" to draw it for each game.
        variants: A list of dicts of the game's options. Each new game draws one, and puts it on top of `options`.
        starts: Positions from which each new game draws its start, as for `make_batch`.
        max_episode_steps: Truncate an episode after this many steps of the learner.
        on_illegal: With "raise", an illegal action is an error. With "forfeit" it loses the game, and sets
            `info["illegal_action"]`. An action outside the action space is always an error.
        threads: How many threads step the games.
        render_mode: "ansi" for text, "rgb_array" for pictures, "human" to show the first game at every step, or None.
        dtype: The observations' dtype, which must be "float32" here, as Stable-Baselines3 does not scale bytes. The
            Gymnasium ids also take "uint8".
        **options: The game's options, such as `players=4`. See docs/okavango.md and docs/zoo.md for the lists.

    Returns:
        A `VecEnv` that behaves as a `DummyVecEnv` of environments with a `Monitor`. See docs/reference.md for its
        further members and the keys of its infos, which are those of the Gymnasium ids.

    Example:
        >>> from zoogym.training import make_vec_env
        >>> envs = make_vec_env("zoo", 4, opponents=["greedy", "expert"], seed=0, shaping=1.0)
        >>> observations = envs.reset()
        >>> observations, rewards, dones, infos = envs.step(envs.action_masks().argmax(axis=1))
        >>> observations.shape, rewards.shape
        ((4, 572), (4,))
    """
    require_training_extra()
    from zoogym.training.adapters.sb3_vec_env import NativeVecEnv

    return NativeVecEnv(
        game,
        num_envs,
        seed,
        opponents=load_opponents(opponents, game),
        observation=observation,
        reward=reward,
        shaping=shaping,
        shaping_discount=shaping_discount,
        keep_potential=keep_potential,
        lineups=lineups,
        seat=seat,
        variants=variants,
        starts=starts,
        max_episode_steps=max_episode_steps,
        on_illegal=on_illegal,
        threads=threads,
        render_mode=render_mode,
        dtype=dtype,
        **options,
    )


def __getattr__(name: str) -> Any:
    """`EffectsPolicy` extends a class of SB3's, so torch is imported when it is first asked for."""
    if name != "EffectsPolicy":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_training_extra()
    from zoogym.agents.networks.effects_policy import EffectsPolicy

    return EffectsPolicy
