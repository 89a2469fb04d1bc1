"""Random things done at the board, beside a plain model of what its record must hold."""

import itertools
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.ui.requests import do, settled
from zoogym.envs import load_game
from zoogym.ui import play

pytest.importorskip("anywidget")

NUMBERS = st.integers(0, 300)
GAMES = [("zoo", {"max_rounds": 2, "offers_per_turn": 0}), ("okavango", {"max_rounds": 2})]


def continues(log, start):
    return log[: len(start)] == start


class Board(RuleBasedStateMachine):
    """`lines` are the played game and the variations, as the file must have them."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.board = None

    def teardown(self):
        if self.board is not None:
            self.board.close()
        shutil.rmtree(self.folder)

    @initialize(
        game=st.sampled_from(GAMES),
        rival=st.sampled_from(["human", "greedy"]),
        table=st.booleans(),
        suffix=st.sampled_from(["", ".gz"]),
        moves=st.lists(NUMBERS, min_size=2, max_size=6),
        finishes=st.booleans(),
    )
    def begin(self, game, rival, table, suffix, moves, finishes):
        name, options = game
        self.names = ["human", rival]
        self.is_table = table
        self.path = self.folder / f"0.jsonl{suffix}"
        self.board = play(name, self.names, save=self.path, table=table, seed=0, hint="greedy", **options)
        self.lines = [self.shown()]
        self.deleted = []
        self.redone = []
        self.before_edit = None
        for number in itertools.chain(moves, itertools.count() if finishes else ()):
            if self.board.game.over:
                break
            self.move(number)

    def shown(self):
        settled(self.board)
        return tuple(self.board.game.history.tolist())

    def line(self):
        return settled(self.board)["line"]

    def act(self, action, **details):
        answer = do(self.board, action, **details)
        assert "error" not in answer
        self.before_edit = None
        return answer

    def grow(self, line):
        """An agent may go on at a line's end, and only there."""
        if len(self.shown()) > len(self.lines[line]):
            assert continues(self.shown(), self.lines[line])
            self.lines[line] = self.shown()
            self.redone = []

    @precondition(lambda self: not self.board.game.over)
    @rule(number=NUMBERS)
    def move(self, number):
        before = self.shown()
        line = self.line()
        game = self.board.game
        moves = list(game.chances()) or game.legal_moves()
        trial = game.clone(0, "manual")
        trial.play(move := moves[number % len(moves)])
        log = tuple(trial.history.tolist())
        self.act("play", moves=[move])
        assert continues(self.shown(), log)
        if before != self.lines[line] and not any(continues(known, log) for known in self.lines):
            self.lines.append(before)
            assert self.line() == len(self.lines) - 1
        elif before == self.lines[line]:
            assert self.line() == line
        self.grow(self.line())

    @rule(line=NUMBERS, entries=st.integers(0, 30))
    def go_to(self, line, entries):
        self.act("entry", line=line % len(self.lines), entry=entries)
        self.grow(self.line())

    @rule(stop=NUMBERS, number=NUMBERS)
    def step_back_and_try_a_move(self, stop, number):
        self.act("stop", stop=stop % max(settled(self.board)["stops"], 1))
        self.move(number)

    @rule()
    def undo(self):
        before = self.shown()
        line = self.line()
        was_over = self.board.game.over
        lines = list(self.lines)
        deleted = list(self.deleted)
        answer = do(self.board, "undo")
        if "error" in answer:
            assert (answer["error"], self.shown()) == ("you have made no move to undo", before)
            return
        assert answer["notice"].startswith("took back: ")
        self.redone.append((lines, deleted, before))
        if self.before_edit:
            self.lines, self.deleted = self.before_edit
        else:
            rest = self.shown_at_once(answer, before)
            if before == lines[line]:
                self.lines[line] = rest
                if line and any(continues(log, rest) for log in lines[:line] + lines[line + 1 :]):
                    del self.lines[line]
                if not line and was_over and before not in self.lines:
                    self.lines.append(before)
        self.before_edit = None
        self.grow(self.line())

    def shown_at_once(self, answer, before):
        """The part of `before` that an undo has left, though an agent may have moved on since."""
        stops = [index for index, code in enumerate(before) if code >= 0 or self.is_table]
        return before[: stops[answer["stop"]]]

    @precondition(lambda self: self.redone)
    @rule()
    def redo(self):
        self.act("redo")
        self.lines, self.deleted, shown = self.redone.pop()
        assert self.shown() == shown

    def edit(self, action, lines, deleted):
        before = (self.lines, self.deleted)
        self.act(action)
        self.lines = lines
        self.deleted = deleted
        self.redone = []
        if self.shown() == lines[self.line()]:
            self.before_edit = before
        self.grow(self.line())

    @precondition(lambda self: self.line())
    @rule()
    def delete(self):
        line = self.line()
        self.edit("delete", self.lines[:line] + self.lines[line + 1 :], [*self.deleted, self.lines[line]])

    @precondition(lambda self: self.deleted)
    @rule()
    def restore(self):
        self.edit("restore", [*self.lines, self.deleted[-1]], self.deleted[:-1])

    @precondition(lambda self: self.line())
    @rule()
    def promote(self):
        lines = list(self.lines)
        lines[0], lines[self.line()] = lines[self.line()], lines[0]
        self.edit("promote", lines, self.deleted)

    @rule()
    def save_a_copy(self):
        self.board.game.save(self.folder / "copy.jsonl")
        copy = load_game(self.folder / "copy.jsonl", chance="manual")
        assert {tuple(copy.history), *copy.variations} == {self.shown(), *self.lines}

    @rule(is_killed=st.booleans())
    def leave_and_resume(self, is_killed):
        """A kill leaves the file as it is at that moment, which a copy that is taken then stands for."""
        path = self.path
        if is_killed:
            path = Path(shutil.copy(path, path.with_name(f"0{path.name}")))
        stored = path.read_bytes()
        self.board.close()
        self.path = path
        self.board = play(path, seed=1, hint="greedy")
        assert (self.shown(), self.line()) == (self.lines[0], 0)
        assert len(settled(self.board)["lines"]) == len(self.lines)
        assert path.read_bytes() == stored
        self.deleted = []
        self.redone = []
        self.before_edit = None

    @invariant()
    def the_file_holds_the_game_and_every_variation(self):
        settled(self.board)
        stored = load_game(self.path, chance="manual")
        assert [tuple(stored.history), *stored.variations] == self.lines
        assert (stored.notes["agents"], stored.is_table) == (self.names, self.is_table)
        assert ("end" in stored.record()[-1]) == stored.over


TestBoard = Board.TestCase
TestBoard.settings = settings(
    max_examples=12,
    stateful_step_count=30,
    derandomize=True,
    database=None,
    phases=[Phase.generate],  # shrinking would take minutes, and the steps are printed anyway
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
