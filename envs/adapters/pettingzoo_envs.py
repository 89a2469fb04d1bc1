"""PettingZoo environments: every seat is an agent."""

import functools
import warnings
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv

from zoogym.envs.adapters.rendering import RENDER_FPS, RENDER_MODES, Rendered, close_window, render_game
from zoogym.envs.adapters.spaces import follow
from zoogym.envs.core.loop import BOARD, observe_seats
from zoogym.envs.core.ruleset import Ruleset, key_of
from zoogym.envs.forms import Form
from zoogym.envs.game import Game, start_game
from zoogym.runtime.arrays import Array
from zoogym.runtime.attributes import Guarded, check_reset_options
from zoogym.runtime.errors import InputError, show

Observation = Any  # an array, or a dict of one and the mask


class _Seats(Guarded, Rendered):
    """What the AEC and the Parallel environment share."""

    FIXED = ("ruleset",)

    def __init__(
        self,
        game: str,
        render_mode: str | None = None,
        *,
        observation: str = "masked",
        dtype: Any = "float32",
        **options: Any,
    ) -> None:
        self.render_mode = render_mode
        self.ruleset = Ruleset(game, options)
        spec = self.ruleset.spec
        self._form = Form(spec, observation, dtype)
        self.metadata = {
            "name": f"{spec.name}_v0",
            "render_modes": RENDER_MODES,
            "render_fps": RENDER_FPS,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(self.ruleset.players)]
        self.agents: list[str] = []
        self.observation_spaces = {agent: self._form.space() for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete(spec.actions) for agent in self.possible_agents}
        self.state_space = spaces.Box(0, 1, (self.ruleset.players * spec.observation_size,), np.float32)
        self._game: Game | None = None
        self._next_keys: np.random.Generator | None = None  # until a reset, so that copies made before it differ
        self._actions = list(self.action_spaces.values())
        self._link()

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        self._link()

    def _link(self) -> None:
        """Addresses hold in one process only, and a copy's spaces follow the copy."""
        (self._engine,) = self._form.engines(self.ruleset.engine[None])
        for seat, space in enumerate(self._actions):
            follow(space, functools.partial(self._mask_of, seat))

    def _unread(self) -> Collection[str]:
        return (
            {"seed", "position", "starts", "observation", "dtype", *self.ruleset.options}
            if "ruleset" in vars(self)
            else ()
        )

    def state(self) -> Array:
        """Every seat's observation, in seat order."""
        return np.concatenate([self.game.observation(seat) for seat in range(self.ruleset.players)])

    @property
    def game(self) -> Game:
        if self._game is None:
            raise InputError("call reset() first")
        return self._game

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def render(self) -> Any:
        if self.render_mode is None:
            warnings.warn("render() does nothing without a render_mode", stacklevel=2)
        return render_game(self.game, self.render_mode)

    def close(self) -> None:
        close_window(self.render_mode)

    def observe(self, agent: str) -> Observation:
        if agent not in self.possible_agents:
            raise InputError(f"the agents are {', '.join(self.possible_agents)}, not {show(agent)}")
        seat = self.possible_agents.index(agent)
        return self._form(self._vectors()[seat].copy(), self._mask_of(seat), self._effects_of(seat))

    def _observes_as_stock(self) -> bool:
        """A subclass may have its own `observe`, which a short cut must not pass by."""
        return getattr(self.observe, "__func__", None) is _Seats.observe

    def _vectors(self) -> Array:
        """[seat, observation size]"""
        views = self._form.empty(self.ruleset.players)
        observe_seats(self._engine, self.game.state_bytes(), views.view(np.uint8))
        return views

    def _effects_of(self, seat: int) -> Array | None:
        if not self._form.has_effects or seat != self.game.seat:
            return None
        tables = self._form.effects(self.game.state_bytes()[None], self.ruleset.engine[[BOARD]])
        return None if tables is None else tables[0]

    def _mask_of(self, seat: int) -> Array:
        game = self._game
        return game.action_mask() if game is not None and seat == game.seat else self._no_actions()

    def _no_actions(self) -> Array:
        return np.zeros(self.ruleset.spec.actions, np.int8)

    def _start(self, seed: int | None) -> None:
        if seed is None and self._next_keys is not None:
            key = int(self._next_keys.integers(1 << 63))
        else:
            key = key_of(seed)
            self._next_keys = np.random.default_rng(seed)
        self._game = start_game(self.ruleset, key)
        self.agents = list(self.possible_agents)
        self._show()

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()

    def _results(self) -> tuple[dict[str, float], dict[str, bool], dict[str, bool]]:
        """Rewards, terminations and truncations."""
        game = self.game
        agents = self.possible_agents
        if not game.over:
            return dict.fromkeys(agents, 0.0), dict.fromkeys(agents, False), dict.fromkeys(agents, False)
        truncated = game.ending == "clock" and self.ruleset.spec.clock_truncates
        rewards = dict(zip(agents, game.rewards, strict=True))
        return rewards, dict.fromkeys(agents, not truncated), dict.fromkeys(agents, truncated)


class TurnEnv(_Seats, AECEnv):
    """It checks order and actions itself, so PettingZoo's wrappers, which double a step's cost, are not needed."""

    agent_selection: str
    infos: dict[str, dict[str, Any]]
    _made: dict[str, Observation]
    _log_length: int

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        check_reset_options(options, {"game", *self._unread()})
        self._start(seed)
        self._skip_agent_selection = None
        self._settle()
        self._select(self.game.observation(), self.game.action_mask())

    def step(self, action: Any) -> None:
        game = self.game
        self._check_unmoved(game)
        if game.over:
            self._dismiss(action)
            return
        observation, mask = game.play_action(action)
        self._select(observation, mask)
        if self._render_mode:
            self._show()

    def last(self, observe: bool = True) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise InputError("no game is in progress; call reset()")
        self._check_unmoved(self.game)
        agent = self.agent_selection
        view = None
        if observe:
            # The step that led here has already made this view. It is handed out once, as callers may change it.
            view = self._made.pop(agent, None) if self._observes_as_stock() else None
            view = self.observe(agent) if view is None else view
        ended = self.terminations[agent], self.truncations[agent]
        return view, self._cumulative_rewards[agent], *ended, self.infos[agent]

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        if self._game is None:
            raise InputError("call reset() first")
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def _select(self, observation: Array, mask: Array) -> None:
        """Hand the turn to the seat that decides."""
        seat = self.game.seat
        if seat is None:
            self._settle()
            return
        agent = self.possible_agents[seat]
        if agent != self.agent_selection:
            self.infos[self.agent_selection] = {"action_mask": self._no_actions()}
        self.infos[agent] = {"action_mask": mask}
        if self._form.dtype.itemsize == 1:
            observation = self._vectors()[seat].copy()
        made = {agent: self._form(observation, mask, self._effects_of(seat))}
        self.__dict__.update(agent_selection=agent, _made=made, _log_length=self.game.log_length)  # past the guard

    def _check_unmoved(self, game: Game) -> None:
        if game.log_length != self._log_length:
            raise InputError("the environment's game was played on by itself; moves go through step(). Call reset()")

    def _settle(self) -> None:
        """At the start and the end. Rewards come only at the end, so nothing accumulates in between."""
        self.rewards, self.terminations, self.truncations = self._results()
        self._cumulative_rewards = dict(self.rewards)
        self.infos = {agent: {"action_mask": self._no_actions()} for agent in self.agents}
        self.agent_selection = self.agents[0]
        self._made = {}
        self._log_length = self.game.log_length

    def _dismiss(self, action: Any) -> None:
        if not self.agents:
            raise InputError("every agent has left the game; call reset()")
        if action is not None:
            raise InputError(f"the game is over, so the only action is None, not {show(action)}")
        self._was_dead_step(None)


class SimultaneousEnv(_Seats, ParallelEnv):
    """Only the deciding seat's action counts. Its name is in every info as "active_agent"; others' masks are empty."""

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Observation], dict[str, Any]]:
        check_reset_options(options, {"game", *self._unread()})
        self._start(seed)
        return self._views()

    def step(self, actions: Mapping[str, Any]) -> tuple[Any, ...]:
        if self.game.seat is None:
            raise InputError("the game is over; call reset()")
        active = self.possible_agents[self.game.seat]
        if not isinstance(actions, Mapping) or active not in actions:
            raise InputError(f"actions must be a dict with an action for {active}, not {show(actions)}")
        self.game.play_action(actions[active])
        self._show()
        observations, infos = self._views()
        if self.game.over:
            self.agents = []
        return observations, *self._results(), infos

    def _views(self) -> tuple[dict[str, Observation], dict[str, Any]]:
        active = self.possible_agents[self.game.seat or 0]
        masks = [self._mask_of(seat) for seat in range(self.ruleset.players)]
        infos = {
            agent: {"action_mask": mask, "active_agent": active}
            for agent, mask in zip(self.possible_agents, masks, strict=True)
        }
        if not self._observes_as_stock():
            views = {agent: self.observe(agent) for agent in self.possible_agents}
            for agent, view in views.items() if self._form.is_dict else ():
                infos[agent]["action_mask"] = view["action_mask"].copy()
            return views, infos
        vectors = self._vectors()
        return {
            agent: self._form(vectors[seat].copy(), masks[seat], self._effects_of(seat))
            for seat, agent in enumerate(self.possible_agents)
        }, infos
