"""Positions in words: reading out, typing, refusing, and starting from them."""

import copy
import json
import pickle
import random
import re

import gymnasium
import pytest

from tests.invariants import check_step
from tests.support import DATA, RECORDS, lines_of, played, write_lines
from zoogym.benchmarks import match
from zoogym.benchmarks.analysis import Replay, events, play_games, rounds
from zoogym.envs import InputError, Positions, load_game, make_batch, new_game
from zoogym.envs.zoo.components import SPECIES_NAMES
from zoogym.training import collect, make_vec_env

FILES = {game: DATA / "formats" / f"position-1-{game}.toml" for game in ("okavango", "zoo")}
START = [["a1", "b1", "a2"], ["i9", "h9", "i8"]]
NEARLY_HOME = {"pawns": [["d9", "e9", "f8"], START[1]], "round": 9}  # seat 0 wins with its next move


def views(game):
    return [game.observation(seat).tolist() for seat in range(game.players)], game.legal_moves(), game.chances()


@pytest.mark.parametrize("path", RECORDS, ids=lambda path: path.name)
def test_a_position_read_out_and_set_up_again_plays_on_identically(path):
    header, *lines, _ = lines_of(path.name)
    game = new_game(header["game"], chance="manual", **header["options"])
    twin, turn, since, set_up = None, None, [], 0
    for number, line in enumerate(lines):
        if turn != (turn := (game.round, int(game.state.turn))):
            since = []
        if number % (len(lines) // 9 + 1) == 0 and game.state.phase < 13:  # an auction belongs to the turn before
            position = json.loads(json.dumps(game.position()))
            fresh = new_game(game.name, position=position, chance="manual")
            assert fresh.position() == position
            if (position["round"], position["turn"]) == turn:
                twin, set_up = fresh, set_up + 1
                for name in since:
                    twin.play(name)
        since.append(line.get("move") or line["chance"])
        for each in filter(None, (game, twin)):
            each.play(since[-1])
        assert twin is None or number % 10 or views(twin) == views(game)
    assert (set_up > 1, twin.rewards, twin.over) == (True, game.rewards, True)


def test_its_record_has_format_2_and_is_studied_like_any_other(game, tmp_path):
    position = played(game, 150).position()
    (ended,) = play_games(game, ["greedy"] * len(position.get("seats", START)), 1, starts=[position])
    ended.save(tmp_path / "game.jsonl")
    header, loaded = ended.record()[0], load_game(tmp_path / "game.jsonl")
    assert (header["format"], loaded.record()) == (2, ended.record())
    assert header["position"] == {key: position[key] for key in position if key not in ("format", "game", "options")}
    assert pickle.loads(pickle.dumps(ended)).record() == ended.clone().record() == ended.record()
    both = [ended, played(game, 30)]
    assert rounds(both).groupby("game")["round"].min().tolist() == [position["round"], 1]
    assert events(both).groupby("game")["round"].min().tolist() == [position["round"], 1]
    Replay(ended).to_html(tmp_path / "game.html")
    assert Replay(ended).game_at(0).position() == position
    assert played(game, 5).record()[0]["format"] == 1


def test_stored_samples_open(game):
    stored = load_game(DATA / "formats" / f"record-2-{game}.jsonl", seed=0)
    assert Replay(stored).game_at(0).position() == new_game(game, position=FILES[game], chance="manual").position()


def test_a_note_called_position_stays_a_note_in_format_1(tmp_path):
    path = write_lines(tmp_path / "game.jsonl", [{"format": 1, "game": "zoo", "position": "won"}])
    assert load_game(path).record()[0]["position"] == "won"
    with pytest.raises(InputError, match="line 1: a record of format 2 has the position"):
        load_game(write_lines(path, [{"format": 2, "game": "zoo", "position": "won"}]))


def test_what_is_left_out_is_as_at_the_start_and_keywords_go_on_top(game):
    for options in ({}, {"variant": "easy"} if game == "okavango" else {"play_on": True}):
        assert views(new_game(game, 1, position={}, **options)) == views(new_game(game, 1, **options))
    position = played(game, 20, players=4, max_rounds=50).position()
    assert (new_game(game, position=position).options["max_rounds"], position["options"]["players"]) == (50, 4)
    assert new_game(game, position=position, max_rounds=60).options["max_rounds"] == 60
    with pytest.raises(InputError, match="each of the 3 seats, not 4 entries"):
        new_game(game, position=position, players=3)


SAVED_AS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows line ends": lambda text: text.replace("\n", "\r\n").encode(),
    "upper case": lambda text: text.upper().encode(),
    "lower case": lambda text: text.lower().encode(),
    "spaces": lambda text: re.sub(r'"(\w+)"', r'" \1 "', text).encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_as_a_clean_one(game, form, tmp_path):
    clean = new_game(game, position=FILES[game], chance="manual").position()
    for name, text in (("typed.toml", FILES[game].read_text()), ("TYPED.JSON", json.dumps(clean, indent=1))):
        (tmp_path / name).write_bytes(SAVED_AS[form](text))
        assert new_game(game, position=tmp_path / name, chance="manual").position() == clean


def seats(*own):
    return {"seats": [*own, *[{}] * (3 - len(own))]}


@pytest.mark.parametrize(
    ("name", "position", "message"),
    [
        ("okavango", {"tiles": {"a3": "N", "b3": "E"}}, "a tile too many: it has 2 of the kind dead_end"),
        ("okavango", {"tiles": {"a3": "water"}, "discards": {"water": 1}, "hand": ["water"]}, "a tile too many"),
        ("okavango", {"tiles": {"b2": "NS"}}, "lies on an island"),
        ("okavango", {"tiles": {"a3": "NN"}}, "the tile on a3 must be one of"),
        ("okavango", {"tiles": {"a3": "water"}, "pawns": [["a3", "a1", "b1"], START[1]]}, "a3 stands on water"),
        ("okavango", {"pawns": [["a3", "a1", "b1"], START[1]]}, "seat 0: the pawn on a3 stands on open water"),
        ("okavango", {"tiles": {"a3": "crocodile"}, "pawns": [["b2", "a1", "b1"], START[1]]}, "in reach of the croc"),
        ("okavango", {"pawns": [["e5", "a1", "b1"], ["e5", "i9", "h9"]]}, "two pawns stand on e5"),
        ("okavango", {"pawns": [["i1", "a1", "b1"], START[1]]}, "i1 is another colour's"),
        ("okavango", {"pawns": [["a1", "b1"], START[1]]}, "3 pawns, not 2"),
        ("okavango", {"pawns": [["d9", "e9", "f9"], START[1]]}, "the game is over"),
        ("okavango", {"hand": ["bend", "tee"]}, "hand must be a list of at most 1"),
        ("okavango", {"round": 201}, "round must be a whole number from 1 to 200"),
        ("okavango", {"round": 0, "options": {"variant": "easy"}, "tiles": {"a3": "NS"}}, "round 0 is the empty"),
        ("okavango", {"game": "zoo", "seats": []}, "a position of 'zoo', not of okavango"),
        ("okavango", {"format": 2}, "format 2"),
        (
            "zoo",
            seats({"animals": ["bear"] * 2}, {"animals": {"bear": 2}}),
            "4 cards of bear, but the supply has only 3",
        ),
        ("zoo", seats({"animals": ["baer"]}), "'baer' is no species; nearest: beaver, bear"),
        ("zoo", seats({}, {"cash": 1500}), "seat 1: cash must be whole thousands"),
        ("zoo", seats({"debt": -1000}), "debt must be"),
        ("zoo", seats({"route": "asia cw", "square": 28}), "square must be a whole number from 0 to 27"),
        ("zoo", seats({"square": 3}), "with no route"),
        ("zoo", seats({"vehicle": "car"}), "between trips it has no vehicle"),
        ("zoo", seats({"route": "asia cw", "square": 3, "misses": 1}), "seat 0 misses this turn"),
        ("zoo", seats({"animals": list(SPECIES_NAMES)}), "the game is over"),
        ("zoo", seats({}, {"place": 1}), "a place needs play_on"),
        ("zoo", seats({}, {"place": 2, "animals": SPECIES_NAMES}) | {"options": {"play_on": True}}, "from 1"),
        ("zoo", seats({"cars": 1}), "unknown entry of a seat 'cars'"),
        ("zoo", {"cards_drawn": [3, 3]}, "card 3 twice"),
        ("zoo", {"turn": 3}, "turn must be"),
        ("zoo", {"options": {"board": "other.toml"}}, "not a path"),
        ("zoo", 5, "a position is a dict"),
    ],
)
def test_an_impossible_position_is_refused_with_its_cause(name, position, message):
    with pytest.raises(InputError, match=re.escape(message)):
        new_game(name, position=position)


def test_an_error_in_a_file_names_its_line(tmp_path):
    (tmp_path / "typed.toml").write_text("round = 3\n[[seats]]\n[[seats]]\nCash = 5\n")
    with pytest.raises(InputError, match=r"typed\.toml, line 4: seat 1: cash must be"):
        new_game("zoo", position=tmp_path / "typed.toml")


ODD = [
    None,
    True,
    -1,
    0,
    1,
    2,
    19,
    300,
    70_000,
    10**30,
    1.5,
    "",
    "a3",
    "e5",
    "bear",
    "NS",
    "crocodile",
    [],
    {},
    [[]],
    [None],
    {"a": 1},
]


def mutated(position, chooser):
    position = copy.deepcopy(position)
    for _ in range(chooser.randint(1, 2)):
        holder = position
        while True:
            key = chooser.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (isinstance(holder[key], dict | list) and holder[key] and chooser.random() < 0.85):
                break
            holder = holder[key]
        if chooser.random() < 0.3:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(chooser.choice(ODD))
    return position


@pytest.mark.parametrize("count", [600, pytest.param(20_000, marks=pytest.mark.slow)])
def test_a_mutated_file_gives_a_lawful_game_or_our_error(game, count, tmp_path):
    chooser, lawful, typed = random.Random(0), 0, FILES[game].read_bytes()
    sources = [played(game, moves, players=4).position() for moves in (30, 300)]
    for number in range(count):
        path, place = tmp_path / ("typed.json" if number % 3 else "typed.toml"), chooser.randrange(len(typed))
        damaged = typed[:place] + chooser.randbytes(chooser.randint(0, 1)) + typed[place + chooser.randint(0, 3) :]
        path.write_bytes(json.dumps(mutated(chooser.choice(sources), chooser)).encode() if number % 3 else damaged)
        try:
            started = new_game(game, position=path, chance="manual")
        except InputError:
            continue
        batch, lawful = make_batch(game, 2, seed=0, starts=started, **started.options), lawful + 1
        check_step(batch, batch.reset())
        check_step(batch, [batch.step(batch.sample_actions()) for _ in range(20)][-1])
    assert count / 10 < lawful < count * 0.9


def test_a_batch_draws_its_games_from_starts_of_any_kind(game):
    starts = [played(game, moves) for moves in (40, 80, 120)]
    given = [Positions.of(starts[:2]), starts[2], FILES[game], played(game, 160).position()]
    batch = make_batch(game, 200, seed=0, starts=given)
    batch.reset()
    expected = {one.round for one in (*starts, new_game(game, position=FILES[game]), played(game, 160))}
    assert set(batch.positions().state.round_number) == expected


def test_starts_belong_to_the_variant_with_their_options():
    batch = make_batch("okavango", 64, seed=0, variants=[{}, {"players": 4}], starts=[NEARLY_HOME])
    batch.reset()
    assert [set(batch.positions(batch.variant == index).state.round_number) for index in (0, 1)] == [{9}, {1}]


@pytest.mark.parametrize(
    ("starts", "message"),
    [
        (lambda: [new_game("okavango"), new_game("okavango", players=4)], "row 1: it has players 4, not 2"),
        (lambda: Positions.of(new_game("zoo")), "row 0: it has zoo, not okavango"),
        (lambda: [new_game("okavango", draw=2).position()], "row 0: it has draw 2, not 1"),
        (lambda: [{}, play_games("okavango", ["greedy"] * 2, 1)[0]], "row 1: that game is over"),
        (lambda: [{}, {"turn": 2}], "row 1: position: turn must be"),
        (lambda: [], "at least one"),
    ],
)
def test_bad_starts_are_refused_everywhere(starts, message):
    for make in (
        lambda: make_batch("okavango", 2, starts=starts()),
        lambda: gymnasium.make("zoogym/Okavango-v0", starts=starts()),
        lambda: match("okavango", ["greedy"] * 2, 2, starts=starts()),
        lambda: collect("okavango", ["greedy"] * 2, 2, starts=starts()),
    ):
        with pytest.raises(InputError, match=message):
            make()


def test_one_seats_environments_start_there_and_pass_over_games_that_never_ask():
    starts = [NEARLY_HOME, {"round": 5, "pawns": START}]
    env = gymnasium.make("zoogym/Okavango-v0", starts=starts, seat=1).unwrapped
    for seed in range(8):
        assert env.reset(seed=seed)[1]["action_mask"].any()
        assert env.game.record()[0]["position"]["round"] == 5
    envs = make_vec_env("okavango", 8, starts=starts, seat=0, seed=0)
    envs.reset()
    assert {game.round for game in envs.get_attr("game")} == {5, 9}
    with pytest.raises(InputError, match="keep ending before"):
        gymnasium.make("zoogym/Okavango-v0", starts=NEARLY_HOME, seat=1).reset(seed=0)


def test_a_start_that_never_asks_anyone_is_an_error_and_no_hang():
    last = {"seats": [{}, {"route": "asia cw", "square": 27}], "turn": 1}
    options = {"max_rounds": 1, "offers_per_turn": 0, "players": 2}
    for call in (
        make_batch("zoo", 2, starts=last, **options).reset,
        lambda: collect("zoo", ["greedy"] * 2, 5, starts=last, **options),
    ):
        with pytest.raises(InputError, match="keep ending before"):
            call()


def test_a_match_plays_each_start_from_both_sides_and_its_folder_knows_them(cli):
    starts = [NEARLY_HOME, NEARLY_HOME | {"pawns": [START[0], ["d1", "e1", "f2"]]}]
    results = match("okavango", ["expert", "greedy"], 8, starts=starts, out="out", record="records", workers=2)
    assert results.games.share_0.tolist() == [1, 1, 0, 0] * 2
    assert results.replay(2).record()[0]["position"]["pawns"][1] == ["d1", "e1", "f2"]
    for other in (None, starts[::-1]):
        with pytest.raises(InputError, match="holds a different match: starts"):
            match("okavango", ["expert", "greedy"], 8, starts=other, out="out")
    flags = "--games", 4, "--start", FILES["zoo"], "--json"
    assert cli("match", "zoo", "greedy", "greedy", "greedy", *flags).json["starts"]["count"] == 1
    moving = played("okavango", 1)
    with pytest.raises(InputError, match="row 0: a record cannot start in the middle"):
        match("okavango", ["greedy"] * 2, 2, starts=[moving], record="more")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("start.toml", "# nothing\n", "the file is empty"), ("start.json", '{\n"round": 2,\n"turn"}', "line 3, column 7")],
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        new_game("zoo", position=tmp_path / name)
