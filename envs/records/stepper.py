"""A game that moves only when it is told what happens, as by the lines of a record."""

from collections.abc import Sequence

from zoogym.envs.core.header import choice_of
from zoogym.envs.core.loop import NO_ACTION, step_once
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.records.trace import row_after


class Stepper:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.row = ruleset.opening.copy()
        self.state = ruleset.fields(self.row)
        self.play(NO_ACTION)

    def play(self, choice: int) -> None:
        """An action or an outcome. `forced` then has the seat and name of each move that the engine played after it."""
        self.forced: list[tuple[int, str]] = []
        while (choice := step_once(self.ruleset.engine, self.row, choice)) != NO_ACTION:
            self.forced.append((int(self.state.seat), self.ruleset.spec.move_name(self.state, choice)))

    def follow(self, code: int) -> None:
        """An entry of a log: an action, or the complement of an outcome."""
        self.play(choice_of(code))

    def name_of(self, code: int) -> str:
        """Of the entry that is to follow."""
        spec = self.ruleset.spec
        return spec.move_name(self.state, code) if code >= 0 else spec.chance_name(self.state, ~code)

    def copy(self) -> "Stepper":
        twin = Stepper(self.ruleset.starting_at(self.row))
        twin.ruleset = self.ruleset
        twin.forced = list(self.forced)
        return twin

    @property
    def rewards(self) -> list[float]:
        return self.ruleset.rewards(self.row[None])[0].tolist()

    def moves(self) -> dict[str, int]:
        return self.ruleset.spec.moves(self.state)


def stepper_after(ruleset: Ruleset, log: Sequence[int]) -> Stepper:
    return Stepper(ruleset.starting_at(row_after(ruleset, log)) if len(log) else ruleset)
