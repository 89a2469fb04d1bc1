"""Random things done at the board, beside a plain model of what its record must hold."""

import functools
import itertools
import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.ui.requests import ask, do, settled
from zoogym.envs import load_game
from zoogym.envs.records.variations import names_from
from zoogym.ui import play
from zoogym.ui.session.lines import game_after
from zoogym.ui.web import editing, starting
from zoogym.ui.words import move_words

pytest.importorskip("anywidget")

NUMBERS = st.integers(0, 300)
CORRECTIONS = []  # for each that was tried: whether it left the former game as a variation
RIVALS = st.sampled_from(["human", "greedy"])
GAMES = [("zoo", {"max_rounds": 2, "offers_per_turn": 0}), ("okavango", {"max_rounds": 2})]
EDITS = {
    "zoo": ["seat 0 add lynx", "seat 1 add bear", "seat 0 route asia cw", "seat 1 cash 4000", "turn 1"],
    "okavango": ["tile a3 NESW", "tile c1 NS", "cub 0 a1 b2", "discards bend 2", "turn 1"],
}


def entries_of(ruleset, log, start):
    """Each as a person at the table knows it: when, by whom, and what it did."""
    for count, move in enumerate(names_from(ruleset, log, start), start):
        game = game_after(ruleset, log[:count])
        yield game.round, int(game.state.turn), game.seat, move, move_words(game, move)


def all_played_again(ruleset, log, later):
    """The log with those entries, or None if one of them does not do what it did."""
    game = game_after(ruleset, log)
    for entry in later:
        move = entry[3]
        if move not in (game.chances() or game.legal_moves()):
            return None
        if (game.round, int(game.state.turn), game.seat, move, move_words(game, move)) != entry:
            return None
        game.play(move)
    return tuple(game.history.tolist())


def continues(log, start):
    return log[: len(start)] == start


class Board(RuleBasedStateMachine):
    """`lines` are the played game and the variations, as the file must have them."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.board = None
        self.set_ups = 0
        self.paths = set()

    def teardown(self):
        if self.board is not None:
            self.board.close()
        shutil.rmtree(self.folder)
        for path in self.paths:  # or every later example would have to list them
            path.unlink(missing_ok=True)

    @initialize(
        game=st.sampled_from(GAMES),
        rival=RIVALS,
        table=st.booleans(),
        suffix=st.sampled_from(["", ".gz"]),
        moves=st.lists(NUMBERS, min_size=2, max_size=6),
        finishes=st.booleans(),
    )
    def begin(self, game, rival, table, suffix, moves, finishes):
        name, options = game
        self.names = ["human", rival]
        self.is_table = table
        self.options = options
        self.path = self.folder / f"0.jsonl{suffix}"
        self.board = play(name, self.names, save=self.path, table=table, seed=0, hint="greedy", **options)
        self.lines = [self.shown()]
        self.forget()
        for number in itertools.chain(moves, itertools.count() if finishes else ()):
            if self.board.game.over:
                break
            self.move(number)

    def forget(self):
        self.deleted = []
        self.redone = []
        self.before_edit = None
        self.corrections = []  # each is the game right after it, the game before it, and whether that was kept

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
        answer = self.act("play", moves=[move])
        assert continues(self.shown(), log)
        if self.is_table and not line and before != self.lines[0] and not continues(self.lines[0], log):
            self.expect_correction(game.ruleset, log, self.shown()[: answer["stop"]])
        elif before != self.lines[line] and not any(continues(known, log) for known in self.lines):
            self.lines.append(before)
            assert self.line() == len(self.lines) - 1
        elif before == self.lines[line]:
            assert self.line() == line
        self.grow(self.line())

    def move_if_asked(self, number):
        """A short game from a set-up position may have only forced moves, and so be over at once."""
        if not self.board.game.over:
            self.move(number)

    def expect_correction(self, ruleset, log, corrected):
        former = self.lines[0]
        whole = all_played_again(ruleset, log, entries_of(ruleset, former, len(log)))
        is_kept = whole is None and former not in (corrected, *self.lines[1:])
        assert self.line() == 0
        assert whole is None or continues(corrected, whole)
        self.lines = [corrected, *self.lines[1:], *[former] * is_kept]
        self.corrections = [*self.corrections, (corrected, former, is_kept)]
        self.redone = []
        CORRECTIONS.append(is_kept)

    @rule(line=NUMBERS, entries=st.integers(0, 30))
    def go_to(self, line, entries):
        self.act("entry", line=line % len(self.lines), entry=entries)
        self.grow(self.line())

    @rule(stop=NUMBERS, number=NUMBERS)
    def step_back_and_try_a_move(self, stop, number):
        self.act("stop", stop=stop % max(settled(self.board)["stops"], 1))
        self.move_if_asked(number)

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
        self.redone.append((lines, deleted, self.corrections, before))
        last = next((made for made in reversed(self.corrections) if continues(before, made[0])), None)
        if self.before_edit:
            self.lines, self.deleted, self.corrections = self.before_edit
        elif answer["notice"] == "took back: the correction":
            _, former, is_kept = last
            self.lines = [former, *(log for log in lines[1:] if not (is_kept and log == former))]
            self.corrections = [made for made in self.corrections if made is not last]
        else:
            assert line or before != lines[0] or last is None or last[0] != before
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
        self.lines, self.deleted, self.corrections, shown = self.redone.pop()
        assert self.shown() == shown

    def edit(self, action, lines, deleted):
        before = (self.lines, self.deleted, self.corrections)
        if action == "promote":
            self.corrections = []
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

    @precondition(lambda self: self.set_ups < 2)  # each begins another game, and games should get somewhere
    @rule(
        numbers=st.lists(NUMBERS, min_size=1, max_size=2, unique_by=lambda number: number % 5), is_killed=st.booleans()
    )
    def set_a_position_up(self, numbers, is_killed):
        """Every edit is on disk at once. After a kill, the next board lists the position and plays on from it."""
        self.set_ups += 1
        name = self.board.game.name
        asked = {"game": name, "seats": self.names, "options": self.options, "table": self.is_table}
        asked["position"] = "round = 1"
        listed = self.unfinished()
        for number in numbers:
            position = ask(self.board, {"do": "edit", **asked, "edit": EDITS[name][number % 5]})
            asked["position"] = json.dumps(position["position"])
            (draft,) = self.unfinished() - listed
            assert load_game(draft, chance="manual").record()[0]["position"] == position["position"]
        if is_killed:
            self.board.close()
            self.board = play("zoo", "greedy", hint="greedy")
            self.act("resume", file=draft)
        else:
            self.act("new", **asked)
        self.path = Path(settled(self.board)["saved"])
        assert Path(draft).exists() == (self.path == Path(draft))
        assert load_game(self.path, chance="manual").record()[0]["position"] == position["position"]
        self.lines = [self.shown()]
        self.forget()
        self.move_if_asked(number)

    def unfinished(self):
        return {game["file"] for game in ask(self.board, {"do": "forms"})["unfinished"]}

    @rule(is_killed=st.booleans())
    def leave_and_resume(self, is_killed):
        """A kill leaves the file as it is at that moment, which a copy that is taken then stands for."""
        path = self.path
        if is_killed:
            path = Path(shutil.copy(path, path.with_name(f"0{path.name}")))
        stored = path.read_bytes()
        waiting = load_game(path).notes.get("to_replay", [])
        self.board.close()
        self.path = path
        self.board = play(path, seed=1, hint="greedy")
        assert (self.shown(), self.line()) == (self.lines[0], 0)
        assert len(settled(self.board)["lines"]) == len(self.lines)
        assert (path.read_bytes(), settled(self.board)["waiting"]) == (stored, len(waiting))
        self.forget()

    @invariant()
    def the_file_holds_the_game_and_every_variation(self):
        settled(self.board)
        self.paths.add(self.path)
        stored = load_game(self.path, chance="manual")
        assert [tuple(stored.history), *stored.variations] == self.lines
        assert (stored.notes["agents"], stored.is_table) == (self.names, self.is_table)
        assert self.line() or len(stored.notes.get("to_replay", [])) == settled(self.board)["waiting"]
        assert ("end" in stored.record()[-1]) == stored.over


class Table(Board):
    """Always at a real table, so that most examples have corrections."""

    @initialize(game=st.sampled_from(GAMES), rival=RIVALS, moves=st.lists(NUMBERS, min_size=5, max_size=12))
    def begin(self, game, rival, moves):
        super().begin(game, rival, True, "", moves, finishes=False)


SETTINGS = settings(
    max_examples=10,
    stateful_step_count=30,
    derandomize=True,
    database=None,
    phases=[Phase.generate],  # shrinking would take minutes, and the steps are printed anyway
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


@pytest.fixture(autouse=True)
def seeded_page(monkeypatch):
    """A game that the page starts or resumes has fresh luck, but an example must repeat."""
    for module in (editing, starting):
        monkeypatch.setattr(module, "new_game", functools.partial(module.new_game, seed=2))
    monkeypatch.setattr(starting, "load_game", lambda path, _, chance: load_game(path, 2, chance))
    monkeypatch.setattr(starting, "SessionSettings", functools.partial(starting.SessionSettings, seed=2))


def test_nothing_is_lost_on_a_board(unnamed_games):
    run_state_machine_as_test(Board, settings=SETTINGS)


def test_nothing_is_lost_at_a_real_table(unnamed_games):
    CORRECTIONS.clear()
    run_state_machine_as_test(Table, settings=SETTINGS)
    assert set(CORRECTIONS) == {False, True}
