"""The wrapper that makes a user's object or function an agent like any other. The object itself plays."""

import functools
from typing import Any

import numpy as np

from zoogym.agents.asking import ask_chances, ask_method
from zoogym.agents.base import REPLACEABLE, BaseAgent, hash_of, is_loaded, require_game
from zoogym.agents.inspection import evaluate_failure, has_method, has_reset, playing_method
from zoogym.agents.inventory import take_inventory
from zoogym.agents.judging.chances import for_next_place
from zoogym.agents.memory import InstancePool, pool_of
from zoogym.agents.methods import CHOOSE, EVALUATE, FUNCTION, name_of
from zoogym.envs.core.compiled_policy import CompiledPolicy
from zoogym.envs.core.player import AgentError, Request
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show


def best_actions(judge: BaseAgent, positions: Positions) -> Array:
    """[row]: the action that leaves the deciding seat the best chance; of equal ones, the first."""
    children, parents, actions = for_next_place(positions).children()
    chances = judge.next_place_chances(children)
    own_chances = np.full((len(positions), judge.spec.actions), -1.0)
    own_chances[parents, actions] = chances[np.arange(len(parents)), positions.seat[parents]]
    return own_chances.argmax(axis=1)


def _shared_by_copies(thing: Any) -> list[Any]:
    inventory = take_inventory([thing])
    asking = [part for agent in inventory.text_agents for part in (agent.ask, agent._counts)]
    return [*inventory.parameters, *asking, *(generator.owner for generator in inventory.generators)]


def declared_identity(thing: Any) -> list[str]:
    """What an object says that it is. One that forwards its attributes does not say what its inner one does."""
    own = {name: getattr(thing, name) for name in ("version", "fingerprint") if _defines(thing, name)}
    return [type(thing).__name__, *map(str, own.values())]


def _defines(thing: Any, name: str) -> bool:
    return hasattr(type(thing), name) or name in getattr(thing, "__dict__", ())


class UsersAgent(BaseAgent):
    """It stands for a user's object. Other attributes are read from that object and set on it."""

    def __init__(self, thing: Any, method: str, spec: GameSpec, seed: int | None) -> None:
        """It plays by `method`: one of the playing methods, `evaluate` alone, or a call of the function."""
        name = getattr(thing, "__name__", type(thing).__name__) if method == FUNCTION else name_of(thing)
        super().__init__(name, spec, seed)
        self._use(thing, method)
        for inner in self.parts:
            require_game(inner, spec)

    def _use(self, thing: Any, method: str) -> None:
        pool: InstancePool | None = None
        if method == CHOOSE and has_reset(thing):
            pool = pool_of(thing, functools.partial(_shared_by_copies, thing))
        vars(self).pop("_judging_failure", None)
        self._method = method
        self._pool = pool
        self._thing = thing

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "_thing" not in vars(self):
            raise AttributeError(name)
        return getattr(self._thing, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if "_thing" not in vars(self) or name in vars(self) or name == "_imports":
            super().__setattr__(name, value)
            return
        setattr(self._thing, name, value)
        if name in (*REPLACEABLE, "reset"):
            self._use(self._thing, playing_method(self._thing, self.spec) or self._method)
        self.agent_changed()

    @property
    def unwrapped(self) -> Any:
        return self._thing

    @property
    def playing_method(self) -> str:
        return self._method

    @property
    def instance_pool(self) -> InstancePool | None:
        return self._pool

    def _agent_behind(self, name: str) -> BaseAgent | None:
        """The loaded agent whose very method the object offers under this name, as by `__getattr__`."""
        method = getattr(self._thing, name, None)
        owner: Any = getattr(method, "__self__", None)
        return owner if is_loaded(owner) and getattr(owner, name, None) == method else None

    @property
    def parts(self) -> list[BaseAgent]:
        """The agent that it leaves all of its play to, if there is one."""
        inner = None if self._method == EVALUATE else self._agent_behind(self._method)
        return [inner] if inner else []

    @property
    def is_only_forwarding(self) -> bool:
        judges_apart = has_method(self._thing, EVALUATE) and [self._agent_behind(EVALUATE)] != self.parts
        return bool(self.parts) and not judges_apart

    def _decide(self, request: Request) -> Array:
        if self._method == EVALUATE:
            return best_actions(self, request.positions)
        if self._pool:
            return self._pool.decide(self.name, request)
        if self.parts:
            return self.parts[0].decide(request)
        return ask_method(self.name, self._thing, self._method, request)

    @property
    def compiled_policy(self) -> CompiledPolicy | None:
        return self.parts[0].compiled_policy if self.parts else None

    @property
    def needs_history(self) -> bool:
        return self.parts[0].needs_history if self.parts else self._method == CHOOSE

    @property
    def has_reset(self) -> bool:
        return self._pool is not None or super().has_reset

    @functools.cached_property
    def _judging_failure(self) -> AgentError | None:
        """The trial waits until it is needed, as most agents are only ever asked to play."""
        if self._method == EVALUATE:
            return None
        with self._imports:
            return evaluate_failure(self._thing, self.spec)

    def _judges(self) -> bool:
        if self._method == FUNCTION or not has_method(self._thing, EVALUATE):
            return False
        judge = self._agent_behind(EVALUATE)
        return judge.can_judge if judge else self._judging_failure is None

    def _why_it_cannot_judge(self) -> str:
        failure = vars(self).get("_judging_failure")
        return f"it {failure.what}" if failure else super()._why_it_cannot_judge()

    def _chances(self, positions: Positions) -> Array:
        return ask_chances(self.name, self._thing.evaluate, positions)

    @property
    def users_objects(self) -> list[Any]:
        return self.parts[0].users_objects if self.is_only_forwarding else [self._thing]

    @property
    def is_unseen(self) -> bool:
        inner_agents = take_inventory([self._thing]).agents
        return any(not isinstance(inner, UsersAgent) and inner.is_unseen for inner in inner_agents)

    @property
    def fingerprint(self) -> str:
        """A hash of its name, its version and all that it holds, or of the `fingerprint` that it declares."""
        if self.is_only_forwarding:
            return self.parts[0].fingerprint
        if _defines(self._thing, "fingerprint"):
            return hash_of(declared_identity(self._thing))
        with self._imports:
            return hash_of(declared_identity(self._thing), take_inventory([self._thing]).state.hexdigest())


def method_of(thing: Any, spec: GameSpec) -> str | None:
    """By which an object plays, if it is an agent."""
    if isinstance(thing, type):
        return None
    method = playing_method(thing, spec)
    if method or not has_method(thing, EVALUATE):
        return method
    is_something_else = callable(thing) and evaluate_failure(thing, spec) is not None
    return None if is_something_else else EVALUATE


def not_an_agent(thing: Any) -> InputError:
    return InputError(
        "an agent is an object with a method choose(game), choose_batch(decisions), act(positions) "
        f"or evaluate(positions), not {show(thing)}"
    )


def as_agent(thing: Any, spec: GameSpec) -> BaseAgent:
    """From a loaded agent, or from an object with one of the methods."""
    if is_loaded(thing):
        return thing.for_game(spec)
    method = method_of(thing, spec)
    if method is None:
        raise not_an_agent(thing)
    return UsersAgent(thing, method, spec, None)
