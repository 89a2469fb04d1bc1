import cProfile
import gzip
import json

import pytest

from tests.support import RECORDS, lines_of, played, write_lines
from zoogym.envs import InputError, load_game
from zoogym.envs.game import new_game


def with_every_option(lines):
    return [lines[0] | {"options": new_game(lines[0]["game"]).options | lines[0]["options"]}, *lines[1:]]


def test_there_are_26_games_from_an_independent_implementation():
    assert len(RECORDS) == 26


@pytest.mark.parametrize("path", RECORDS, ids=lambda path: path.name)
def test_a_game_replays_with_the_same_seats_legal_moves_and_result(path):
    expected, replayed = lines_of(path.name), load_game(path).record(legal=True)
    assert replayed[1:-1] == expected[1:-1]
    assert replayed[0] == with_every_option(expected)[0]
    assert replayed[-1] == {"end": expected[-1]["end"], "rewards": pytest.approx(expected[-1]["rewards"])}


@pytest.mark.parametrize("name", ["game.jsonl", "game.jsonl.gz"])
@pytest.mark.parametrize("moves", [0, 700])
def test_an_unfinished_game_is_saved_and_played_on(game, moves, name, tmp_path):
    original = played(game, moves)
    original.notes["agents"] = ["é"] * original.players
    original.save(tmp_path / name)
    loaded = load_game(tmp_path / name, seed=1)
    assert (loaded.record(), loaded.legal_moves()) == (original.record(), original.legal_moves())
    loaded.play(loaded.legal_moves()[0])
    assert len(loaded.record()) > len(original.record())


def test_a_record_that_stops_before_a_roll_goes_on_with_the_seed(tmp_path):
    path = write_lines(tmp_path / "game.jsonl", lines_of("zoo-default.jsonl.gz")[:3])
    rolls = [load_game(path, seed=seed).record()[3]["chance"] for seed in (*range(12), 0)]
    assert len(set(rolls)) > 2
    assert rolls[0] == rolls[-1]


def _shouted(text):
    lines = [json.loads(line) for line in text.splitlines()]
    for line in lines[1:]:
        line |= {key: f" {line[key].upper().replace(' ', '  ')} " for key in ("move", "chance") if key in line}
    return "\n".join(map(json.dumps, lines))


SAVED_AS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "Windows line ends": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines and spaces": lambda text: ("\n" + text.replace("\n", "  \n\n\t")).encode(),
    "upper case": lambda text: _shouted(text).encode(),
    "letters in another order": lambda text: text.replace(" NESW", " wsen").replace(" ES", " SE").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "no seats": lambda text: text.replace('"seat": 0, ', "").replace('"seat": 1, ', "").encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_typed_record_reads_the_same(game, form, tmp_path):
    lines = with_every_option(lines_of(f"{game}-default.jsonl.gz")[:150])
    typed = tmp_path / "typed.jsonl"
    typed.write_bytes(SAVED_AS[form](write_lines(tmp_path / "plain.jsonl", lines).read_text()))
    assert load_game(typed, seed=0).record(legal=True)[:150] == lines


def test_a_typed_record_may_hold_a_forced_move_once(tmp_path):
    start = [{"format": 1, "game": "zoo"}, {"move": "route asia cw"}, {"move": "roll"}, {"chance": "dice 4"}]
    fee = [{"chance": "card 1"}, {"seat": 0, "move": "pay"}]
    loaded = load_game(write_lines(tmp_path / "a.jsonl", [*start, *fee, {"move": "route world cw"}]))
    assert [line.get("move") for line in loaded.record()[4:]] == [None, "route world cw"]
    with pytest.raises(InputError, match="line 7"):
        load_game(write_lines(tmp_path / "b.jsonl", [*start, *fee, fee[1]]))


@pytest.mark.parametrize(
    ("number", "line", "cause"),
    [
        (1, {"format": 2, "game": "zoo"}, "format 2"),
        (1, {"format": 1, "game": "chess"}, "game must be one of okavango, zoo"),
        (1, {"format": 1, "game": "zoo", "options": {"players": 9}}, "players must be"),
        (1, {"format": 1, "game": "zoo", "options": {"board": "other.toml"}}, "not a path"),
        (1, {"format": 1, "game": "zoo", "agents": ["one"]}, "list of 3 names"),
        (2, {"seat": 0, "move": "route azia cw"}, "nearest legal moves: route asia cw"),
        (2, {"seat": 1, "move": "route asia cw"}, "seat 0 has to decide"),
        (2, {"chance": "dice 3"}, "seat 0 has to decide"),
        (2, {"end": "win"}, "seat 0 has to decide"),
        (2, {"move": "route asia cw", "sead": 0}, "unknown key"),
        (2, [1], "expected a JSON object"),
        (3, {"move": "roll", "legal": ["roll", "car"]}, r"not listed \['plane'\]"),
        (4, {"chance": "dice 3 4"}, "cannot happen here"),
        (4, {"move": "pay"}, "a chance event"),
        (1062, {"end": "clock"}, "ended by 'win'"),
        (1062, {"end": "win", "rewards": [1, -0.5, -0.5]}, "the rewards are"),
        (1063, {"move": "roll"}, "after its end line"),
    ],
)
def test_a_wrong_line_is_refused_with_its_number(number, line, cause, tmp_path):
    lines = lines_of("zoo-default.jsonl.gz")
    lines[number - 1 : number] = [line]
    with pytest.raises(InputError, match=f"wrong.jsonl, line {number}: .*{cause}"):
        load_game(write_lines(tmp_path / "wrong.jsonl", lines))


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"[" * 100_000, "nested too deeply"), (b"\x1f\x8b\x08", "damaged gzip"), (b"{\n\xff", "line 2")],
    ids=["empty", "nested", "gzip", "encoding"],
)
def test_a_damaged_file_is_refused(content, cause, tmp_path):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_game(tmp_path / "bad")


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    played("zoo", 5).save(tmp_path / "game.jsonl")
    before = (tmp_path / "game.jsonl").read_bytes()
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        played("zoo", 50).save(tmp_path / "game.jsonl")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize("blank", ["\n", "\r\n", "\r", " \t\n", "\N{NO-BREAK SPACE}\n"])
def test_blank_lines_are_counted_but_cost_no_work_of_their_own(blank, tmp_path):
    first = played("zoo", 0).record()[0]
    lines = [json.dumps(line) + "\n" for line in (first, {"move": "route asia cw"}, {"move": "fly"})]

    def calls_to_refuse(blanks):
        gap = " " + blank * blanks
        path = tmp_path / "blank.jsonl.gz"
        path.write_bytes(gzip.compress(gap.join(["", *lines, ""]).encode()))
        with cProfile.Profile() as profile, pytest.raises(InputError, match=f"line {3 * blanks + 3}: 'fly' is not"):
            load_game(path)
        return sum(entry.callcount for entry in profile.getstats())

    assert calls_to_refuse(1) + 1000 > calls_to_refuse(10_000)
