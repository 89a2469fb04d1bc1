"""Names, corrections at a table, and the tutor, without a browser."""

import pytest

from tests.typed_records import BLUNDER, BLUNDER_OPTIONS, typed
from tests.ui.requests import do, settled
from zoogym.cli.main import main
from zoogym.envs import InputError, load_game
from zoogym.ui import Replay, play


def entries(widget):
    return [line.get("move") or line["chance"] for line in widget.game.record()[1:]]


def test_after_a_corrected_roll_what_still_applies_is_played_again():
    widget = play("zoo", ["human", "human"], table=True, offers_per_turn=0)
    later = ["route africa cw", "car", "dice 1 1", "roll", "dice 1"]
    for move in ["route asia cw", "roll", "dice 1", "pay", *later]:
        assert "error" not in do(widget, "play", moves=[move])
    do(widget, "stop", stop=2)
    shown = do(widget, "play", moves=["dice 2"])
    assert shown["controls"]["choices"][0]["label"] == "buy the moose for 2,000"  # it had bought the lynx
    do(widget, "play", moves=["pass"])
    assert entries(widget) == ["route asia cw", "roll", "dice 2", "pass", *later]


def test_variations_that_part_from_each_other_have_other_names():
    widget = play("zoo", ["human", "human"], table=True)
    for stop, moves in ((0, ["route asia cw", "roll", "dice 1"]), (2, ["dice 2", "pay"]), (3, ["pass"])):
        do(widget, "try", line=settled(widget)["line"], entry=stop)
        for move in moves:
            shown = do(widget, "play", moves=[move])
    assert [label.partition(": ")[2] for label in shown["lines"][1:]] == ["a roll of 2", "do not buy the moose"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [(["Ana", "ana"], "two players are called"), (["A" * 13], "at most 12 letters"), (["A", "B", "C"], "at most 2")],
)
def test_names_that_cannot_be_shown_are_refused(names, cause):
    with pytest.raises(InputError, match=cause):
        play("okavango", names=names)


def test_names_are_kept_in_the_record_and_reach_its_replay(tmp_path):
    widget = play("okavango", "greedy", names=[" Zebra "], save=tmp_path / "game.jsonl")
    assert [seat["name"] for seat in settled(widget)["seats"]] == ["Zebra", "player 1"]
    replay = Replay(tmp_path / "game.jsonl")
    assert replay.account[0] == "Zebra is you"
    assert "Okavango, round 1: Zebra decides" in [mark[0] for layer in replay.drawing(-1) for mark in layer]


@pytest.mark.parametrize(("threshold", "is_stopped"), [(True, True), (99, True), (100, False), (None, False)])
def test_the_tutor_stops_what_costs_more_than_its_threshold(tmp_path, threshold, is_stopped):
    widget = play(typed(tmp_path, "zoo", BLUNDER[:-1], **BLUNDER_OPTIONS), ["human", "human"], tutor=threshold)
    shown = do(widget, "play", moves=["pass"])
    assert (bool(shown["lessons"]["stop"]), shown["isOver"]) == (is_stopped, not is_stopped)
    assert not is_stopped or do(widget, "play", moves=["pay"])["isOver"]


def test_the_terminal_has_the_tutor_and_plays_a_hint_by_its_letter(tmp_path, monkeypatch, capsys):
    record = typed(tmp_path, "zoo", BLUNDER[:-1], **BLUNDER_OPTIONS)
    answers = iter(["do not", "hint", "a", "quit"])
    monkeypatch.setattr("builtins.input", lambda _: next(answers))
    arguments = ["--resume", str(record), "--save", str(tmp_path / "on.jsonl"), "--tutor", "5", "--name", "Bo"]
    assert main(["play", "zoo", "human", "human", *arguments]) == 0
    told = capsys.readouterr().out
    assert "'do not buy the moose' would cost 100.0 points" in told
    assert ("a buy the moose for 2,000" in told, "Bo buys a lynx" in told) == (True, True)
    assert load_game(tmp_path / "on.jsonl").winners == [1]
