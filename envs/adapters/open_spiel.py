"""Both games for OpenSpiel, with explicit chance. Importing this registers "zoogym_okavango" and "zoogym_zoo"."""

import base64
import functools
import json
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from zoogym.envs.core.header import CHANCE
from zoogym.envs.core.options import plain_word
from zoogym.envs.core.spec import GAMES, GameSpec, spec_of
from zoogym.envs.core.text import position_text
from zoogym.envs.game import new_game
from zoogym.envs.positions import OVER, Positions
from zoogym.runtime.errors import InputError, show

try:
    import pyspiel
except ImportError:
    raise ImportError("this needs OpenSpiel: install zoogym with its extra, as in pip install '.[openspiel]'") from None

LONGEST = 2**30 - 1  # OpenSpiel doubles a game's length in 32 bits
PACKED, MOST_UNPACKED = "packed:", 1 << 22  # what a board's content starts with, and its bytes
FROM_SEAT = {CHANCE: pyspiel.PlayerId.CHANCE, OVER: pyspiel.PlayerId.TERMINAL}


def _packed(board: Mapping[str, Any]) -> str:
    """OpenSpiel stores a game as its parameters in one text, in which commas, brackets and "=" have a meaning."""
    return PACKED + base64.urlsafe_b64encode(zlib.compress(json.dumps(board).encode())).decode().rstrip("=")


def _unpacked(text: str) -> Any:
    try:
        compressed = base64.urlsafe_b64decode(text.removeprefix(PACKED) + "==")
        board = json.loads(zlib.decompressobj().decompress(compressed, MOST_UNPACKED))
    except (ValueError, zlib.error, RecursionError):
        board = None
    if not isinstance(board, dict):
        raise InputError(f"the packed board {show(text)} is damaged; give the board file's path")
    return board


def _option(name: str, value: Any) -> Any:
    """OpenSpiel's parameters are numbers and text, so a table is "tiger:8000 lynx:2000", and None is empty."""
    if name == "board" and str(value).startswith(PACKED):
        return _unpacked(value)
    if not isinstance(value, str) or (value and ":" not in value) or name == "board":
        return None if value == "" else value
    entries = [entry.partition(":") for entry in value.split()]
    if not all(number.isdigit() for *_, number in entries):
        raise InputError(f'write {name} as "name:number name:number", not {show(value)}')
    return {plain_word(entry): int(number) for entry, _, number in entries} or None


def _game_type(spec: GameSpec) -> Any:
    kind = pyspiel.GameType
    return kind(
        short_name=f"zoogym_{spec.name}",
        long_name=f"{spec.title} (zoogym)",
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kind.Information.PERFECT_INFORMATION,
        utility=kind.Utility.ZERO_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=spec.max_players,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification={
            name: "" if value is None else value for name, value in spec.check_options({}).items()
        },
    )


class SpielGame(pyspiel.Game):
    """Its parameters are the game's options."""

    def __init__(self, name: str, parameters: Mapping[str, Any] | None = None) -> None:
        parameters = dict(parameters or {})
        game = new_game(name, chance="manual", **{key: _option(key, value) for key, value in parameters.items()})
        spec = game.ruleset.spec
        options = game.ruleset.options
        assert spec.most_decisions is not None
        if parameters.get("board"):  # The file may be gone when a copy of the game or of a state is loaded.
            parameters["board"] = _packed(options["board"]) if options["board"] else ""
        facts = pyspiel.GameInfo(
            num_distinct_actions=spec.actions,
            max_chance_outcomes=len(spec.outcome_names),
            num_players=game.players,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=min(spec.most_decisions(options), LONGEST),
        )
        super().__init__(_game_type(spec), facts, parameters)
        self.opening = Positions.of(game)

    def __reduce__(self) -> tuple[Any, ...]:
        return SpielGame, (self.opening.ruleset.spec.name, self.get_parameters())

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "Observer":
        if isinstance(kind, Mapping):  # where no kind is asked for, OpenSpiel passes the parameters first
            kind, parameters = None, kind
        if parameters:
            raise InputError(f"an observer takes no parameters, not {show(parameters)}")
        return Observer(self.opening.ruleset.spec, kind is not None and kind.perfect_recall)


class SpielState(pyspiel.State):
    """`positions` is its one position, on which zoogym's agents can act."""

    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self.positions = game.opening[0]
        self._seat = int(game.opening.seat[0])

    def current_player(self) -> int:
        return FROM_SEAT.get(self._seat, self._seat)

    def is_terminal(self) -> bool:
        return self._seat == OVER

    def _legal_actions(self, player: int) -> list[int]:
        return self.positions.action_mask()[0].nonzero()[0].tolist()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(number, odds) for number, odds in enumerate(self.positions.chances()[0].tolist()) if odds]

    def _apply_action(self, action: int) -> None:
        if self._seat == OVER:
            raise InputError("the game is over")
        self.positions = self.positions.step(np.array([action]))
        self._seat = int(self.positions.seat[0])

    def _action_to_string(self, player: int, action: int) -> str:
        spec = self.positions.ruleset.spec
        if player == pyspiel.PlayerId.CHANCE:
            return spec.outcome_names[action]
        is_legal = player == self._seat and self.positions.action_mask()[0, action]
        return spec.move_name(self.positions.state[0], action) if is_legal else spec.action_names[action]

    def returns(self) -> list[float]:
        return self.positions.rewards[0].tolist()

    def __str__(self) -> str:
        ruleset = self.positions.ruleset
        assert ruleset.spec.fine_print is not None
        state = ruleset.fields(self.positions.state_bytes()[0])
        return "\n".join([position_text(ruleset, state), *ruleset.spec.fine_print(state)])


class Observer:
    """With perfect recall it gives the history, as text alone."""

    def __init__(self, spec: GameSpec, recalls: bool) -> None:
        self._recalls = recalls
        self.tensor = None if recalls else np.zeros(spec.observation_size, np.float32)
        self.dict = {} if recalls else {"observation": self.tensor}

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = state.positions.observation(player)[0]

    def string_from(self, state: SpielState, player: int) -> str:
        return state.history_str() if self._recalls else str(state)


@functools.cache
def _game_of(name: str, players: int) -> SpielGame:
    return SpielGame(name, {"players": players})


def state_of(position: Positions) -> SpielState:
    """With no history. It goes on under the position's options, though its `get_game()` has the default ones."""
    state = SpielState(_game_of(position.ruleset.spec.name, position.players))
    state.positions = position
    state._seat = int(position.seat[0])
    return state


def _register(name: str) -> None:
    # It must be a class: OpenSpiel lets go of it after Python has ended, and freeing a function then would crash.
    class Named(SpielGame):
        def __init__(self, parameters: Mapping[str, Any] | None = None) -> None:
            super().__init__(name, parameters)

    pyspiel.register_game(_game_type(spec_of(name)), Named)


for _name in GAMES:
    if spec_of(_name).most_decisions and spec_of(_name).fine_print:
        _register(_name)
