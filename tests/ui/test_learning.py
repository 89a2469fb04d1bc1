"""Names, corrections at a table, the tutor and a person's progress, without a browser."""

import json
import os

import numpy as np
import pytest

from tests.typed_records import BLUNDER, BLUNDER_OPTIONS, typed
from tests.ui.requests import do, settled
from zoogym.agents.advice.adviser import adviser_for
from zoogym.cli.main import main
from zoogym.envs import InputError, load_game
from zoogym.ui import Replay, play
from zoogym.ui.teaching.progress import Archive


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
        do(widget, "stop", stop=stop)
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


@pytest.fixture
def saved(tmp_path):
    """Ana throws her first two games away, and wins the other two."""
    folder = tmp_path / "saved"
    folder.mkdir()
    for number, last in enumerate(["1 pass", "1 pass", "1 pay", "1 pay"]):
        game = load_game(typed(tmp_path, "zoo", [*BLUNDER[:-1], last], **BLUNDER_OPTIONS))
        game.notes |= {"agents": ["greedy", "human"], "player_names": ["", "ana" if number else "Ana"]}
        game.save(path := folder / f"{'dcba'[number]}.jsonl")
        os.utime(path, (1e9, 1e9 + 60 * number))
    (folder / "broken.jsonl").write_text("{")
    return folder


def test_progress_is_the_reviews_losses_in_the_order_of_play(saved):
    archive = Archive(adviser_for("champion-2", "zoo"))
    (ana,) = archive.progress([saved, saved / "a.jsonl"])
    losses = [Replay(saved / f"{name}.jsonl", judge=True).judgement.seats[1].loss_per_decision for name in "dcba"]
    assert ana.losses == pytest.approx(losses)
    assert ana.mean_loss[1] < ana.mean_loss[0] == pytest.approx(np.mean(losses))
    assert ana.trend[0] == pytest.approx(np.polyfit(range(4), losses, 1)[0]) != 0
    assert [(drill.path.name, drill.move.played) for drill in ana.drills[:2]] == [
        ("d.jsonl", "pass"),
        ("c.jsonl", "pass"),
    ]
    assert ["broken.jsonl" in problem for problem in archive.problems] == [True]


def test_the_progress_command_writes_nothing(saved, capsys, unnamed_games):
    before = sorted(saved.parent.rglob("*"))
    assert main(["progress", "zoo", "--games", str(saved), "--json"]) == 0
    (ana,) = json.loads(capsys.readouterr().out)["people"]
    assert (ana["decisions"], len(ana["games"]), sorted(saved.parent.rglob("*"))) == (12, 4, before)
    assert (main(["progress", "zoo", "--games", str(saved)]), unnamed_games()) == (0, [])
    assert "as it passes up the win" in capsys.readouterr().out
    assert main(["progress", "zoo", "--games", str(saved / "nowhere")]) == 2
