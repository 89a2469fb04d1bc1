"""An OpenSpiel bot as an agent."""

from typing import Any

from zoogym.agents.methods import name_of
from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.runtime.errors import InputError


def _rebuilt(kind: type, attributes: dict[str, Any]) -> "SpielAgent":
    import pyspiel

    bot: Any = kind.__new__(kind)  # type: ignore[call-overload]
    pyspiel.Bot.__init__(bot)
    vars(bot).update(attributes)
    return SpielAgent(bot)


class SpielAgent:
    """The bot is handed a state with no history, in whichever seat decides."""

    def __init__(self, bot: Any) -> None:
        if type(bot).__module__ == "pyspiel":
            raise InputError(
                "OpenSpiel's C++ bots are bound to one seat, or crash on games written in Python; "
                "use one from open_spiel.python, such as algorithms.mcts.MCTSBot"
            )
        self.bot = bot
        self.name = name_of(bot)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (type(self.bot), vars(self.bot))  # a bot's C++ base cannot be copied

    def choose(self, game: Game) -> str:
        from zoogym.envs.adapters.open_spiel import state_of

        if hasattr(self.bot, "_player_id"):  # how OpenSpiel's own bots keep their seat
            self.bot._player_id = game.seat
        return game.move_of(self.bot.step(state_of(Positions.of(game))))
