"""`zoogym play`, and the outputs of `zoogym replay`."""

import errno
import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.support import DATA, ZOOGYM, played, write_lines
from tests.typed_records import BLUNDER, BLUNDER_OPTIONS, typed
from zoogym.agents import load_agent
from zoogym.cli.main import main
from zoogym.envs import load_game

RECORDS = DATA / "records"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs a command line, and types `lines` at its prompts. Gives its exit status and all that it printed."""

    def run_command(command, lines=()):
        remaining = iter(lines)

        def answer(prompt):
            line = next(remaining, EOFError)
            if not isinstance(line, str):
                raise line
            print(prompt + line)
            return line

        monkeypatch.setattr("builtins.input", answer)
        monkeypatch.setattr(sys, "stdin", io.StringIO())
        status = main(command.split())
        return status, "".join(capsys.readouterr())

    return run_command


def moves_of(path, seat):
    return [line["move"] for line in load_game(path).record() if line.get("seat") == seat]


def test_a_whole_game_with_a_typo_an_undo_and_a_resume(run):
    command = [sys.executable, "-m", "zoogym.cli", "play", "zoo", "greedy", "--seed", "1", "--save", "game.jsonl"]
    command += ["--option", "max_rounds=30"]
    lines = "route azia cw\nroute asia cw\nundo\nROUTE  africa ccw\nhint\nquit\n"
    first = subprocess.run([*command, "--hint", "search(rollouts=40)"], input=lines, capture_output=True, text=True)
    assert first.returncode == 0, first.stderr
    assert "'route azia cw' is not a legal move; nearest: route asia cw" in first.stdout
    assert "took back: travel Asia, clockwise" in first.stdout
    assert first.stdout.count("95% interval") == len(load_game("game.jsonl").legal_moves())
    assert moves_of("game.jsonl", 0) == ["route africa ccw"]

    def player():
        """Undoes a move of the earlier sitting, then lets an agent suggest every move from the saved record."""
        yield from ("undo", "route world cw")
        helper = load_agent("greedy", "zoo", seed=0)
        game = load_game("game.jsonl")
        while not game.over and game.round < 8:
            yield helper.choose(game)
            game = load_game("game.jsonl")

    status, output = run("play zoo greedy --resume game.jsonl --seed 2", player())
    assert (status, "took back: travel Africa, anticlockwise" in output, "not a legal move" in output) == (
        0,
        True,
        False,
    )
    assert moves_of("game.jsonl", 0)[0] == "route world cw"
    assert "player 1 rolls" in output

    # Move 1 is always legal, and the game is over long before these run out.
    status, output = run("play zoo greedy --resume game.jsonl --seed 3", ["1"] * 500)
    game = load_game("game.jsonl")
    assert (status, game.over, game.notes["agents"]) == (0, True, ["you", "greedy"])
    assert ("you win!" if 0 in game.winners else "you lose") in output


def test_seats_numbers_and_abbreviations(run):
    lines = ["", "0", "99999999999999999999", "insert", "\x1b[2J", "undo", "1", "board", "help", "save my game.jsonl"]
    status, output = run("play okavango random greedy --seat 1 --seed 4", lines)
    assert status == 0
    for message in ("type a move, or help", "there is no move '0'", "'insert' is not a legal move", "no move to undo"):
        assert message in output
    assert "\x1b" not in output.replace("> \x1b[2J", "")
    assert load_game("my game.jsonl").notes["agents"] == ["random", "you", "greedy"]
    assert len(moves_of("my game.jsonl", 1)) == 1
    run("play zoo random --save zoo.jsonl", ["route world cc", "pl"])
    assert moves_of("zoo.jsonl", 0)[:2] == ["route world ccw", "plane"]


@pytest.mark.parametrize(("ending", "expected"), [("quit", 0), (EOFError, 0), (KeyboardInterrupt, 130)])
def test_leaving_saves_the_game_and_overwrites_nothing(run, ending, expected, unnamed_games):
    Path("zoo-1.jsonl").write_text("mine")
    status, output = run("play zoo greedy", ["route asia cw", "save zoo-1.jsonl", "save zoo-1.jsonl/game", ending])
    assert (status, Path("zoo-1.jsonl").read_text()) == (expected, "mine")
    (kept,) = unnamed_games()
    assert f"saved as {kept}" in output
    assert moves_of(kept, 0) == ["route asia cw"]


def test_an_agent_that_fails_does_not_lose_the_game(run, monkeypatch, unnamed_games):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("stubborn.py").write_text("class Bot:\n    def choose(self, game):\n        return 'resign'\n")
    status, output = run("play zoo stubborn:Bot --seed 0", ["1"] * 5)
    assert (status, "agent 'Bot' failed" in output) == (2, True)
    assert load_game(*unnamed_games()).seat == 1


def test_a_record_of_others_is_played_on_without_changing_it(run, unnamed_games):
    content = '{"format": 1, "game": "zoo", "options": {"players": 2}}\n{"move": "route asia cw"}\n'
    Path("typed.jsonl").write_text(content)
    assert run("play zoo greedy --resume typed.jsonl", ["car"])[0] == 0
    assert Path("typed.jsonl").read_text() == content
    assert moves_of(*unnamed_games(), 0)[:2] == ["route asia cw", "car"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("play okavango greedy greedy greedy greedy", "at most 3 agents"),
        ("play zoo greedy --option players=4", "needs 3 agents"),
        ("play zoo greedy --seat 2", "--seat"),
        ("play zoo human greedy --seat 1", "--seat cannot go with human"),
        ("play okavango greedy --resume old.gz --start old.gz", "not valid TOML"),
        ("play", "name a game and the agents"),
        ("play zoo", "name a game and the agents"),
        ("play zoo gready", "unknown agent"),
        ("play zoo greedy --hint gready", "unknown agent"),
        ("play zoo greedy --seed -1", "seed"),
        ("play zoo greedy --save old.gz", "exists"),
        ("play zoo greedy --resume old.gz", "is a game of okavango"),
        ("play okavango greedy --resume old.gz --option draw=2", "keeps its options, and this one has draw 1, not 2"),
        ("play okavango greedy --resume missing.jsonl", "cannot read"),
        ("replay old.gz --html old.gz", "different files"),
        ("replay old.gz --gif .", "is a folder"),
        ("replay old.gz --gif out.gif --rounds 900-901", "the first round"),
        ("replay old.gz --gif out.gif --rounds early", "FIRST-LAST"),
        ("replay old.gz --gif out.gif --width 3", "width"),
        ("replay old.gz --rounds 1-2", "needs --gif"),
        ("replay old.gz --html out.html --judge gready", "unknown agent"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(run, command, cause):
    original = shutil.copy(RECORDS / "okavango-default.jsonl.gz", "old.gz")
    status, output = run(command)
    lines = [line for line in output.splitlines() if "compiling" not in line]
    assert (status, len(lines), cause in output) == (2, 1, True), output
    assert [path.name for path in Path().iterdir()] == [original]
    assert Path(original).read_bytes() == (RECORDS / "okavango-default.jsonl.gz").read_bytes()


def test_replay_prints_an_account_or_writes_a_gif_and_a_verdict(run):
    shutil.copy(RECORDS / "okavango-default.jsonl.gz", "game.gz")
    status, output = run("replay game.gz")
    assert (status, "round 2\n  player 0 draws" in output, output.endswith("the record is lawful\n")) == (0, True, True)
    assert run("replay game.gz --gif out.gif --rounds 2-3 --width 360")[0] == 0
    with Image.open("out.gif") as gif:
        assert (gif.size, 12 <= gif.n_frames <= 24) == ((360, 250), True)
    typed(Path(), "zoo", BLUNDER, **BLUNDER_OPTIONS)
    assert re.search(r"player 1's 'do not buy.*' cost 100.0 ± ", run("replay typed.jsonl --judge search")[1])
    output = run("replay typed.jsonl --judge greedy --json")[1]
    costs = [move["cost"] for move in json.JSONDecoder().raw_decode(output)[0]["costliest"]]
    assert costs == sorted(costs, reverse=True)
    assert costs[0] == 1


def test_two_people_share_a_game_and_one_refuses_all_offers(run):
    Path("start.toml").write_text('[[seats]]\nanimals = ["bear"]\n[[seats]]\nanimals = ["lynx"]\n')
    offer = "trade 1, give bear, take lynx, cash 0"
    lines = [offer, "refuse", "undo", "refuse", "stop"]
    status, output = run("play zoo human human --start start.toml --save game.jsonl", lines)
    assert (status, "you are player 0 and player 1" in output, "player 1> refuse" in output) == (0, True, True)
    assert ("player 1 rejects the offer" in output, "took back: offer player 1 a bear for a lynx" in output) == (
        True,
        True,
    )
    assert "the standings:\n  1. player 0: 1 species, in 1 card worth 5,000\n  2. player 1: 1 species" in output
    assert load_game("game.jsonl").notes == {"agents": ["human", "human"], "refusing": [0, 1]}


def test_the_route_prompt_is_short_and_the_travel_prompt_has_the_odds(run):
    output = run("play zoo greedy", ["route asia cw"])[1]
    assert len(output.split("player 0>")[0].split("between trips\n")[-1].splitlines()) < 10
    assert "on foot: " in output.split("player 0>")[1]


def test_at_a_table_the_real_dice_and_tiles_are_entered(run):
    lines = ["route asia cw", "car", "13", "dice 7", "undo", "dice 4 3", "hint"]
    status, output = run("play zoo champion --table --save zoo.jsonl", lines)
    assert (status, "'13' cannot happen here" in output, "took back: a roll of 7" in output) == (0, True, True)
    assert load_game("zoo.jsonl", chance="manual").record()[3:] == [{"chance": "dice 4 3"}]
    run("play okavango champion --table --seat 1 --save logs.jsonl", ["Bend", "tile cross"])
    record = load_game("logs.jsonl", chance="manual").record()
    assert [line["chance"] for line in record if "chance" in line] == ["tile bend", "tile cross"]


def test_a_real_tables_game_is_resumed_as_one_with_no_other_word(run):
    run("play zoo human human --table --save e.jsonl", ["route asia cw", "car", "quit"])
    stored = Path("e.jsonl").read_bytes()
    for command in ("play zoo human human --resume e.jsonl", "play --resume e.jsonl"):
        status, output = run(command, ["quit"])
        assert (status, Path("e.jsonl").read_bytes()) == (0, stored)
        assert "table> quit" in output
    run("play --resume e.jsonl", ["dice 1 2", "quit"])
    assert "table> " in run("play --resume e.jsonl", ["undo", "quit"])[1]
    assert "table> " not in run("play --resume e.jsonl --no-table", ["save"])[1]
    assert "real_table" not in load_game("e.jsonl").record()[0]


def test_resuming_accepts_the_first_commands_own_words(run):
    Path("start.toml").write_text("[[seats]]\ncash = 4000\n[[seats]]\n")
    Path("other.toml").write_text("[[seats]]\ncash = 5000\n[[seats]]\n")
    first = "play zoo greedy --seat 1 --start start.toml --option prices.tiger=9000 --seed 3 --save e.jsonl"
    run(first, ["route asia cw"])
    stored = Path("e.jsonl").read_bytes()
    for command in (first, "play", "play zoo", "play zoo greedy"):
        status, output = run(f"{command} --resume e.jsonl", ["quit"])
        assert (status, "you are player 1" in output, Path("e.jsonl").read_bytes()) == (0, True, stored), output
    assert "keeps its start" in run("play --resume e.jsonl --start other.toml")[1]


def test_peoples_seats_change_only_when_every_seat_is_named(run):
    run("play zoo human human human --save e.jsonl", ["route asia cw"])
    stored = Path("e.jsonl").read_bytes()
    for words in ("zoo champion champion", "--seat 1"):
        status, output = run(f"play {words} --resume e.jsonl", ["car"])
        assert (status, Path("e.jsonl").read_bytes()) == (2, stored)
        assert "people have the seats 0, 1, 2" in output
    run("play zoo human greedy human --resume e.jsonl", ["car"])
    assert load_game("e.jsonl").notes["agents"] == ["human", "greedy", "human"]


def test_opening_a_record_does_not_write_an_agents_move_into_it(run):
    first = {"format": 1, "game": "zoo", "options": {"players": 2}, "agents": ["greedy", "you"]}
    stored = write_lines(Path("e.jsonl"), [first]).read_bytes()
    assert "e.jsonl is unchanged" in run("play zoo greedy --resume e.jsonl", ["quit"])[1]
    assert Path("e.jsonl").read_bytes() == stored


@pytest.mark.parametrize("name", ["bot:Bot", "search(guide='bot:Bot')"])
def test_a_record_cannot_have_code_run(run, name, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("bot.py").write_text("open('imported', 'w')\n")
    write_lines(Path("e.jsonl"), [{"format": 1, "game": "zoo", "options": {"players": 2}, "agents": ["you", name]}])
    status, output = run("play --resume e.jsonl")
    assert (status, "name the agents" in output, Path("imported").exists()) == (2, True, False)


def test_a_finished_game_with_no_name_is_kept_in_the_data_folder(run, unnamed_games):
    status, output = run("play zoo greedy --option max_rounds=1 --seed 1", [*["1"] * 20, "quit"])
    assert (status, len(unnamed_games()), list(Path().iterdir())) == (0, 1, [])
    assert load_game(*unnamed_games()).over
    assert f"saved as {unnamed_games()[0]}\n" in output


def test_an_unnamed_game_is_kept_where_the_data_folder_cannot_be_written(run, monkeypatch, tmp_path):
    Path("file").touch()
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "file")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    run("play zoo greedy", ["route asia cw"])
    assert moves_of(*Path().glob("zoo-*"), 0) == ["route asia cw"]


def test_an_undo_can_be_redone_and_does_not_lose_a_finished_game(run):
    run("play zoo greedy --option max_rounds=1 --seed 1 --save e.jsonl", ["1"] * 20)
    stored = Path("e.jsonl").read_bytes()
    finished = tuple(load_game("e.jsonl").history)
    assert "put back: " in run("play zoo greedy --resume e.jsonl", ["undo", "undo", "redo", "redo"])[1]
    assert Path("e.jsonl").read_bytes() == stored
    assert "the finished game is kept as a variation" in run("play --resume e.jsonl", ["undo"])[1]
    assert (load_game("e.jsonl").over, load_game("e.jsonl").variations) == (False, (finished,))


def test_a_file_that_another_program_changed_is_not_overwritten(run, unnamed_games):
    def player():
        yield "route asia cw"
        played("zoo", 9).save("e.jsonl")
        yield "car"

    output = run("play zoo greedy --save e.jsonl", player())[1]
    assert load_game("e.jsonl").record() == played("zoo", 9).record()
    assert "changed by another program" in output
    assert moves_of(*unnamed_games(), 0)[:2] == ["route asia cw", "car"]


def test_a_second_command_on_a_record_is_refused_until_the_first_is_killed(run):
    run("play zoo human human --save e.jsonl", ["route asia cw"])
    Path("link.jsonl").symlink_to("e.jsonl")
    command = [*ZOOGYM, "play", "zoo", "human", "human", "--resume", "e.jsonl", "--hint", "greedy"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as first:
        assert first.stdout.readline().startswith("you are")
        for name in ("e.jsonl", "link.jsonl"):
            status, output = run(f"play zoo human human --resume {name}", ["car"])
            assert (status, "in use by another zoogym process" in output) == (2, True)
        first.kill()
    assert sorted(path.name for path in Path().iterdir()) == ["e.jsonl", "link.jsonl"]
    assert run("play --resume e.jsonl", ["plane"])[0] == 0
    assert moves_of("e.jsonl", 0)[:2] == ["route asia cw", "plane"]


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP], ids=errno.errorcode.get)
@pytest.mark.parametrize("command", ["play zoo greedy --save e.jsonl", "match zoo greedy random --games 2 --out out"])
def test_a_disk_without_locks_is_named(run, command, number, monkeypatch, tmp_path_factory):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("fcntl.flock", refuse)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path_factory.mktemp("temporary")))
    status, output = run(command, ["route asia cw"])
    assert (status, "cannot lock a file in" in output, "local" in output) == (2, True, True), output
    assert [path for path in Path().rglob("[!.]*") if path.is_file()] == []
