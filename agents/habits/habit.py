"""An agent with a habit, for asking what the habit is worth: "the expert, but it never borrows"."""

import copy
import functools
from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar

import numpy as np

from zoogym.agents.base import BaseAgent, hash_of
from zoogym.agents.compiled import CompiledAgent, ReportingPolicy, report_on
from zoogym.agents.habits import rules as kernels
from zoogym.agents.habits.codes import listed, matching, strategy_parts
from zoogym.agents.habits.functions import Function, ask_prefer, ask_when
from zoogym.agents.habits.narrowing import best_allowed, legal_in
from zoogym.agents.habits.rules import ANY_ANIMAL, PREFERENCES, Rules, new_rules, tables_of
from zoogym.agents.habits.shortfalls import CORNERED, DRAWN, UNREPLACED, Shortfalls
from zoogym.agents.inventory import take_inventory
from zoogym.agents.loading.load import load_agent
from zoogym.envs.core.compiled_policy import CompiledPolicy
from zoogym.envs.core.header import WORDS
from zoogym.envs.core.player import Request, agent_error
from zoogym.envs.core.spec import GameSpec, spec_of
from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.envs.samples import sample_positions
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, one_of, show
from zoogym.runtime.rows import fields_of

VERSION = 1
GAMES = ("zoo", "okavango")  # a habit that fits both is of the first, until it is used in the other
TRIAL_ROWS = 7


def _passing(games: list[GameSpec], check: Callable[[GameSpec], Any]) -> list[GameSpec]:
    """Those in which the check passes. If it fails in all, the error has each one's reason."""
    passed = []
    errors = []
    for spec in games:
        try:
            check(spec)
        except InputError as error:
            errors.append(error)
        else:
            passed.append(spec)
    if not passed:
        raise _joined(errors)
    return passed


def _joined(errors: list[InputError]) -> InputError:
    joined = InputError(". Also, ".join(dict.fromkeys(map(str, errors))))
    joined.__cause__ = errors[0].__cause__
    return joined


def _animal_number(spec: GameSpec, animal: str | None) -> int:
    animals = strategy_parts(spec).animals
    if animal is not None and not animals:
        raise InputError(f"{spec.title} has no animal to name")
    return ANY_ANIMAL if animal is None else animals.index(one_of("animal", animal, animals))


class Habit(CompiledAgent):
    """An agent that plays as another agent does, except for one rule. Use it with `compare` to test a strategy.

    Where the rule holds, `avoid` takes moves away, `prefer` keeps the best scored of the rest, the agent chooses among
    those, and `instead` may replace its choice. The habit warns, once for each reason, if every legal move is one to
    avoid, if no replacement is legal, or if the agent cannot rank the moves that are left. It plays whichever game its
    patterns and functions are about.

    To choose among the moves that are left, the agent is shown only those as legal. If it still plays another, as the
    champions do, it evaluates the position after each of them. If it cannot evaluate, one is drawn at random. A habit
    with only `instead` and `animal` plays in compiled code if its agent does, and then cannot warn from a vector
    environment or from rollouts.

    Args:
        agent: Anything that `load_agent` takes, including another habit.
        instead: A dict from a pattern, or a tuple of patterns, to a replacement, or to a list of up to four in order of
            preference. A pattern is a move's name, in which `*` stands for any text, `?` for one character and `[cg]`
            for one of those. If several legal moves fit a replacement, one is drawn at random. Only a pattern that
            begins with `trade` names the opening of a trade.
        animal: A ZOO species. The rule holds only while that species is for sale, at auction or in an offer.
        seed: The seed of the habit's and the agent's own random choices.
        avoid: A pattern or a list of them. The agent plays its best move among the others.
        prefer: A function from the named effects of M legal actions to scores [M]. The move with the highest score is
            played, and the agent breaks ties. See docs/study.md for the names.
        when: A function from the `Positions.facts` of N positions to bools [N]. The rule holds only where it gives
            True. In both functions, each row's answer must depend on that row alone.

    Attributes:
        base: The agent, as loaded. Assigning another takes effect at the next move.

    Example:
        >>> from zoogym.agents import Habit
        >>> from zoogym.envs import new_game
        >>> game = new_game("zoo", seed=1)
        >>> game.play("route africa cw")
        >>> Habit("expert", avoid=["roll", "car"], when=lambda facts: facts.cash >= 8000).choose(game)
        'plane'
    """

    SETTINGS: ClassVar = {"base": lambda habit, base: load_agent(base, habit.spec.name)}

    judges_own_rollouts = False

    def __init__(
        self,
        agent: Any,
        instead: Mapping[Any, Any] | None = None,
        animal: str | None = None,
        seed: int | None = None,
        *,
        avoid: Any = None,
        prefer: Function | None = None,
        when: Function | None = None,
    ) -> None:
        if not isinstance(instead, Mapping | None):
            raise InputError(f"instead must be a dict such as {{'borrow *': 'pass'}}, not {show(instead)}")
        for name, function, given in (("when", when, "facts"), ("prefer", prefer, "effects")):
            if not (function is None or callable(function)):
                raise InputError(f"{name} must be a function of the {given}, not {show(function)}")
        self._instead = dict(instead or {})
        self._avoid = [] if avoid is None else listed(avoid)
        self._animal_name = animal
        self._prefer = prefer
        self._when = when
        self._seed = seed

        games = self._games_of_its_rule()
        errors = []
        for spec in games:
            try:
                self._bind(spec, agent)
                break
            except InputError as error:
                errors.append(error)
        else:
            raise _joined(errors)
        # What it would take to play another game too, and the habits that have been made for those.
        self._unbound: tuple[Any, dict[GameSpec, Habit]] | None = (agent, {}) if len(games) > 1 else None

    def _games_of_its_rule(self) -> list[GameSpec]:
        games = [spec_of(game) for game in GAMES]
        for patterns in (*self._instead, *self._instead.values(), self._avoid):
            for pattern in listed(patterns):
                games = _passing(games, functools.partial(matching, pattern=pattern))
        games = _passing(games, lambda spec: _animal_number(spec, self._animal_name))
        if prefer := self._prefer:
            games = _passing(games, lambda spec: ask_prefer(prefer, sample_positions(spec, TRIAL_ROWS)))
        if when := self._when:
            games = _passing(games, lambda spec: ask_when(when, sample_positions(spec, TRIAL_ROWS)))
        return games

    def _bind(self, spec: GameSpec, agent: Any) -> None:
        tables = tables_of(spec, self._instead, self._avoid)
        base = load_agent(agent, spec.name, self._seed)
        vars(self).pop("spec", None)
        super().__init__(f"{base.name} with a habit", spec, self._seed)
        self.base = base
        self._tables = tables
        self._animal = _animal_number(spec, self._animal_name)
        self._shortfalls = Shortfalls()

    def for_game(self, spec: GameSpec) -> BaseAgent:
        if spec is self.spec or self._unbound is None or spec.name not in GAMES:
            return super().for_game(spec)
        agent, twins = self._unbound
        if spec not in twins:
            twin = copy.copy(self)
            twin._bind(spec, agent)
            twin.name = self.name
            twins[spec] = twin
        return twins[spec]

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "base" and vars(self).get("_unbound"):
            self._unbound = value, {}
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        """A copy keeps to its game, and makes its own addresses."""
        return {name: value for name, value in super().__getstate__().items() if name != "_rules"} | {"_unbound": None}

    def _unread(self) -> Collection[str]:
        return {*super()._unread(), "agent", "instead", "animal", "avoid", "prefer", "when"}

    # Playing.

    def choose(self, game: Game) -> str:
        if isinstance(game, Game) and game.ruleset.spec is not self.spec:
            return self.for_game(game.ruleset.spec).choose(game)
        return super().choose(game)

    def act(self, positions: Positions) -> Array:
        if isinstance(positions, Positions) and positions.ruleset.spec is not self.spec:
            return self.for_game(positions.ruleset.spec).act(positions)
        return super().act(positions)

    @property
    def _functions(self) -> list[Function]:
        return [function for function in (self._when, self._prefer) if function is not None]

    @property
    def _only_replaces(self) -> bool:
        return not (self._avoid or self._functions)

    @functools.cached_property
    def _rules(self) -> Array:
        return new_rules(self.spec, self._tables, self._animal)

    def _link(self) -> CompiledPolicy | None:
        compiled = self.base.compiled_policy
        if compiled is None or not self._only_replaces:
            return None
        row = new_rules(self.spec, self._tables, self._animal)
        rules = fields_of(row, Rules)
        rules.kernel, rules.weights = compiled.addresses

        def report() -> None:
            report_on(compiled)
            self._note_unreplaced(row)

        return ReportingPolicy(self.spec, kernels.choose, row, (compiled, self._tables), report=report)

    def _decide(self, request: Request) -> Array:
        states = request.positions.state_bytes()
        try:
            holds = self._where_it_holds(request.positions, states)
            permitted = self._without_avoided(states, holds)
            preferred = self._best_scored(request.positions, holds, permitted)
        except InputError as error:
            raise agent_error(self.name, f"cannot follow its rule: {error}") from error
        actions, drawn = best_allowed(self.base, request, preferred)
        self._shortfalls.note(self.name, DRAWN, drawn)
        kernels.replace_actions(states, self._rules, holds, permitted, request.noise, actions)
        self._note_unreplaced(self._rules)
        return actions

    def _where_it_holds(self, positions: Positions, states: Array) -> Array:
        holds = np.ones(len(states), np.bool_) if self._when is None else ask_when(self._when, positions)
        kernels.keep_concerned(states, self._rules, holds)
        return holds

    def _without_avoided(self, states: Array, holds: Array) -> Array:
        legal = legal_in(states)
        if self._avoid:
            cornered = kernels.drop_avoided(states, self._rules, holds, legal)
            self._shortfalls.note(self.name, CORNERED, cornered)
        return legal

    def _best_scored(self, positions: Positions, holds: Array, permitted: Array) -> Array:
        if self._prefer is None or not holds.any():
            return permitted
        scored = np.flatnonzero(holds)
        rows, actions, scores = ask_prefer(self._prefer, positions[scored])
        preferred = permitted.copy()
        kernels.keep_best(scored[rows], actions, scores, np.full(len(holds), -np.inf), preferred)
        return preferred

    def _note_unreplaced(self, row: Array) -> None:
        rules = row.view(kernels.RULES)
        if decisions := int(rules["unreplaced"][0]):
            rules["unreplaced"] = 0
            move = strategy_parts(self.spec).moves[rules["last_unreplaced"][0]]
            detail = f", such as {move!r}. With avoid, it plays its best move among the others"
            self._shortfalls.note(self.name, UNREPLACED, decisions, detail)

    # Judging, which it leaves to its agent.

    @property
    def has_unshaped_values(self) -> bool:
        return self.base.has_unshaped_values

    @property
    def scores_positions(self) -> bool:
        return self.base.scores_positions

    def _judges(self) -> bool:
        return self.base.can_judge

    def _chances(self, positions: Positions) -> Array:
        return self.base.evaluate(positions) if self.has_unshaped_values else self.base.next_place_chances(positions)

    # What it is made of.

    @property
    def users_objects(self) -> list[Any]:
        return [*super().users_objects, *self._functions]

    @property
    def fingerprint(self) -> str:
        """A hash of its agent, its patterns, and its functions with all that those reach."""
        groups, replacements, is_avoided = self._tables
        identity = ["habit", VERSION, self.base.fingerprint, self._animal]
        if self._only_replaces and len(groups) <= 64 * WORDS and not groups[self.spec.actions :].any():
            return hash_of(*identity, self._replacements_as_bits().tobytes().hex())
        with self._imports:
            inventory = take_inventory([self._when, self._prefer])
        tables = [table.tobytes().hex() for table in (groups, replacements, is_avoided)]
        return hash_of(*identity, tables, inventory.state.hexdigest(), inventory.code.hexdigest())

    def _replacements_as_bits(self) -> Array:
        """[code, preference]: a set of codes. Stored contests know a habit that only replaces moves by this form."""
        groups, replacements, _ = self._tables
        marks = np.zeros((self.spec.actions, 1, 64 * WORDS), np.uint8)
        marks[:, 0, : len(groups)] = replacements[groups[: self.spec.actions]]
        return np.packbits((marks >> np.arange(PREFERENCES)[:, None]) & 1, axis=2, bitorder="little")
