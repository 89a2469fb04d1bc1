import csv
import html
import json
import random
import re
import shlex
import shutil
import subprocess
import sys
import time
from itertools import pairwise

import numpy as np
import pytest

from tests.bots import Peeker
from tests.support import DATA, ROOT, SMALL_BOARD, ZOOGYM, random_policy
from zoogym.agents import AgentError, load_agent, save_policy
from zoogym.benchmarks import match, tournament
from zoogym.benchmarks.contests.results import Results
from zoogym.benchmarks.contests.running import make_plan, run_plan
from zoogym.benchmarks.contests.text import remarks, verdict
from zoogym.envs import InputError, load_game, new_game


def chances(game, kind):
    return [line["chance"] for line in game.record() if line.get("chance", "").startswith(kind)]


def test_a_match_rotates_seats_and_reports_on_them(game):
    results = match(game, {"a": "greedy", "b": "random", "c": "random"}, 31, max_rounds=60)
    games, summary = results.games, results.summary
    assert summary["games"] == len(games) == 33
    assert games[["agent_0", "agent_1", "agent_2"]].head(3).sum(axis=1).tolist() == ["abc", "cab", "bca"]
    own = sum(games[f"share_{seat}"] * (games[f"agent_{seat}"] == "a") for seat in range(3)).mean()
    assert results.agents.win_share[0] == pytest.approx(own)
    assert results.seats.win_share.tolist() == pytest.approx(games.filter(like="share_").mean().tolist())
    assert results.differences.difference[0] == pytest.approx(own - results.agents.win_share[1])
    assert summary["clock"]["share"] == pytest.approx((games.ending == "clock").mean())
    assert summary["rounds"]["mean"] == pytest.approx(games.rounds.mean())
    assert results.timing.decisions.sum() == games.decisions.sum()
    assert (results.timing.seconds_per_decision > 0).all()


def test_the_rotations_of_a_deal_meet_the_same_luck():
    results = match("okavango", ["greedy", "random"], 4)
    tiles = [chances(results.replay(number), "tile")[:20] for number in range(3)]
    assert tiles[0] == tiles[1] != tiles[2]
    results = match("zoo", ["greedy", "random"], 4)
    first_dice = []
    for number in range(2):
        lines = results.replay(number).record()
        turns = [line for line in lines if "seat" in line or line.get("chance", "").startswith("dice")]
        rolls = [(before.get("seat"), line["chance"]) for before, line in pairwise(turns) if "chance" in line]
        first_dice.append([roll.split()[1] for seat, roll in rolls if seat == 1][:3])
    assert first_dice[0] == first_dice[1]
    assert chances(results.replay(0), "card")[:10] == chances(results.replay(1), "card")[:10]


def test_results_do_not_depend_on_how_games_are_batched(game):
    agents = ["expert", random_policy(game, temperature=1.0), lambda observation, mask: mask.argmax()]
    plans = [make_plan("match", game, agents, 30, 5, None, {"max_rounds": 40}) for _ in range(2)]
    plans[1].earlier_deals = (3,)
    plans[1]._deals_per_chunk = lambda deals: 7
    assert np.array_equal(run_plan(plans[0]).rows, run_plan(plans[1]).rows)


@pytest.mark.parametrize("agent", ["random", "tests.bots:Moody"])
def test_any_game_can_be_played_again_and_saved(agent, tmp_path):
    results = match("zoo", ["greedy", agent], 140, record=tmp_path, legal=True, max_rounds=3)
    paths = sorted(tmp_path.iterdir())
    assert len(paths) == 140
    assert load_game(paths[3]).record(legal=True) == results.replay(3).record(legal=True)
    assert load_game(paths[3]).notes["agents"] == [agent, "greedy"]
    assert results.games.share_0.tolist() == [(load_game(path).rewards[0] + 1) / 2 for path in paths]


def test_long_games_are_recorded_whole(tmp_path):
    results = match("zoo", ["random", "random"], 2, record=tmp_path, auction_every=1, offers_per_turn=5)
    moves = [sum("move" in line for line in load_game(path).record()) for path in sorted(tmp_path.iterdir())]
    assert moves == results.games.decisions.tolist()
    assert min(moves) > 2000


def test_precision_plays_until_the_intervals_are_that_narrow():
    agents = match("zoo", ["greedy", "greedy"], precision=0.03).agents
    assert 0.05 < (agents.high - agents.low).max() <= 0.06


def test_playing_ahead_reveals_nothing_of_the_real_dice(tmp_path):
    Peeker.seen.clear()
    match("zoo", [Peeker, "greedy"], 8, record=tmp_path, max_rounds=25)
    records, foreseen = [load_game(path).record()[1:] for path in tmp_path.iterdir()], []
    for past, peeked in Peeker.seen:
        real = {record[len(past) + 1]["chance"] for record in records if record[: len(past)] == past}
        foreseen += [peeked in real] * (len(real) == 1)
    assert len(foreseen) > 250
    assert np.mean(foreseen) < 0.3


@pytest.mark.parametrize(
    ("how", "cause"), [("raises", "raised ZeroDivisionError"), ("cheats", "'fly away' is not legal")]
)
def test_a_failing_agent_stops_the_run_and_finished_games_are_kept(how, cause, tmp_path):
    with pytest.raises(AgentError, match=f"agent 'mine' .*{cause}") as caught:
        match("zoo", {"mine": f"tests.bots:Flawed(how={how})", "other": "greedy"}, 1000, out=tmp_path, max_rounds=2)
    failed = load_game(tmp_path / "failed.jsonl")
    assert (failed.notes["agents"][failed.seat], failed.state.card) == ("mine", 11)
    kept = list(csv.DictReader((tmp_path / "games.csv").read_text().splitlines()))
    assert f"the {len(kept)} finished games" in str(caught.value)
    assert len(kept) > 0


def test_a_tournament_rates_any_number_of_agents(game):
    results = tournament(
        game, ["random", "expert", "greedy", "expert(lure=0)" if game == "zoo" else "expert(road=0)"], 240
    )
    agents = results.agents.set_index("name")
    assert agents.rating["random"] < agents.rating["greedy"] == 0 < agents.rating_low["expert"]
    assert agents.games.nunique() == 1
    assert results.head_to_head.loc["expert", "greedy"] == pytest.approx(
        1 - results.head_to_head.loc["greedy", "expert"]
    )
    assert results.summary["cycles"] == []
    assert len(set(agents.hash)) == 4


def test_a_cycle_is_pointed_out():
    plan = make_plan(
        "tournament", "okavango", {"rock": "random", "scissors": "random", "paper": "random"}, 120, 0, None, {}
    )
    rows = run_plan(plan).rows
    lineups = np.array([plan.matchups[game // 2 % 3][:: -1 if game % 2 else 1] for game in range(120)])
    rows["winners"] = np.where((lineups[:, 1] - lineups[:, 0]) % 3 == 1, 1, 2)
    assert "rock beats scissors beats paper beats rock" in remarks(Results(plan, rows, np.zeros((3, 3))).summary)[-1]


@pytest.mark.parametrize(
    ("contest", "agents", "opening"),
    [
        (match, ["random", "expert"], "expert is the clear winner, ahead of random with 100.0% of the games to 0.0%"),
        (match, ["greedy", "greedy"], "There is no clear winner"),
        (tournament, ["random", "greedy", "expert"], "expert is the clear winner, ahead of greedy with a rating of +"),
        (tournament, ["greedy", "greedy", "random"], "There is no clear winner"),
    ],
)
def test_the_winner_is_named_in_words_only_if_it_is_clear(contest, agents, opening):
    assert verdict(contest("okavango", agents, games=120, seed=0).summary).startswith(opening)


def test_a_report_puts_the_ranking_first_and_says_who_never_met(tmp_path):
    results = tournament("okavango", {f"agent {number}": "greedy" for number in range(14)}, games=40, seed=0)
    results.to_html(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert page.index("<h2>Ratings") < page.index("cannot be told apart")
    assert "cannot be told apart, and never met" in page
    assert "took -" not in page
    assert len(re.findall(r'data-name="against \d+\. agent 3"', page)) == 13


def test_names_stay_text(cli, tmp_path):
    names = ["<b>x</b>", "=1+1", "[red]y:smile:", "\x1b[2J"]
    for name in names:
        (tmp_path / name).mkdir(parents=True)
        save_policy(random_policy("zoo"), tmp_path / name)
    shown = cli("tournament", "zoo", *names, "--games", 12, "--option", "max_rounds=2", "--out", "out").out
    assert all(name in shown for name in [*names[:3], r"\x1b[2J"])
    page = (tmp_path / "out" / "report.html").read_text()
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert not re.search("<b>|<script|https?:", page)
    cells = {row["agent_0"] for row in csv.DictReader((tmp_path / "out" / "games.csv").read_text().splitlines())}
    assert cells == {"'=1+1", *names} - {"=1+1"}


@pytest.mark.parametrize("change", [{"seed": 1}, {"games": 6}, {"agents": ["random", "greedy"]}, {"max_rounds": 9}])
def test_a_folder_with_a_different_tournament_is_refused(change, tmp_path):
    settings = {"agents": ["greedy", "random"], "games": 12, "out": tmp_path}
    match("zoo", **settings)
    before = (tmp_path / "results.json").read_bytes()
    with pytest.raises(InputError, match="holds a different match"):
        match("zoo", **settings | change)
    assert (tmp_path / "results.json").read_bytes() == before


def test_stored_chunks_are_not_played_again_unless_damaged(tmp_path):
    first = match("zoo", ["greedy", "random"], 12, out=tmp_path)
    chunks = sorted((tmp_path / "chunks").iterdir())
    chunks[4].write_bytes(b"broken")
    stamps = [path.stat().st_ino for path in chunks]
    assert np.array_equal(match("zoo", ["greedy", "random"], 12, out=tmp_path).rows, first.rows)
    assert [path.stat().st_ino for path in chunks][:4] == stamps[:4]


def test_a_contest_of_format_1_goes_on_if_its_games_repeat(tmp_path):
    folder = shutil.copytree(DATA / "formats" / "contest-1", tmp_path / "contest")
    before = (folder / "contest.json").read_text(), (folder / "games.csv").read_text()
    with pytest.raises(InputError, match="do not repeat its stored games"):
        match("zoo", {"greedy": "expert", "random": "random"}, 4, out=folder)
    assert (folder / "contest.json").read_text() == before[0]
    for _ in range(2):
        stamps = [path.stat().st_ino for path in sorted(folder.glob("chunks/*"))]
        match("zoo", ["greedy", "random"], 4, out=folder)
        assert [path.stat().st_ino for path in sorted(folder.glob("chunks/*"))] == stamps
        assert (folder / "games.csv").read_text() == before[1]
    with pytest.raises(InputError, match="hashes"):
        match("zoo", {"greedy": "expert", "random": "random"}, 4, out=folder)


def test_a_contest_of_format_2_goes_on(tmp_path):
    folder = shutil.copytree(DATA / "formats" / "contest-2", tmp_path / "contest")
    stamp, expected = (folder / "chunks" / "000000.safetensors").stat().st_ino, (folder / "games.csv").read_text()
    match("zoo", ["greedy", "random"], 4, out=folder)
    assert ((folder / "chunks" / "000000.safetensors").stat().st_ino, (folder / "games.csv").read_text()) == (
        stamp,
        expected,
    )


def test_a_contest_under_other_rules_is_refused(tmp_path):
    match("zoo", ["greedy", "random"], 2, out=tmp_path)
    stored = json.loads((tmp_path / "contest.json").read_text())
    (tmp_path / "contest.json").write_text(json.dumps(stored | {"rules": 0}))
    with pytest.raises(InputError, match="rules 0 there, 1 here"):
        match("zoo", ["greedy", "random"], 2, out=tmp_path)


def command(folder, *flags, games=600):
    agents = ["greedy", str(folder / "mine"), f"tests.bots:Fatal(fuse='{folder / 'fuse'}')"]
    return [*ZOOGYM, "tournament", "zoo", *agents, "--games", str(games), "--option", "max_rounds=6", "--json", *flags]


def table_of(arguments):
    done = subprocess.run(arguments, cwd=ROOT, capture_output=True, text=True, check=False, timeout=600)
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scale")
    save_policy(random_policy("zoo"), folder / "mine")
    return folder, table_of(command(folder))


def test_two_workers_give_the_same_table(alone):
    assert table_of(command(alone[0], "--workers", "2")) == alone[1]


def test_a_ray_cluster_that_loses_a_worker_gives_the_same_table(alone):
    pytest.importorskip("ray")
    folder, expected = alone
    (folder / "fuse").touch()
    assert table_of(command(folder, "--ray", "local")) == expected
    assert not (folder / "fuse").exists()


def test_workers_need_neither_the_policys_files_nor_the_users_module(tmp_path, monkeypatch):
    (tmp_path / "own_bot.py").write_text("def bot(observation, mask):\n    return mask.argmax()\n")
    save_policy(random_policy("zoo"), tmp_path / "mine")
    monkeypatch.syspath_prepend(tmp_path)
    plan = make_plan("match", "zoo", ["own_bot:bot", tmp_path / "mine"], 8, 0, None, {"max_rounds": 5})
    for path in tmp_path.glob("*.*"):
        path.unlink()
    assert np.array_equal(run_plan(plan, workers=2).rows, run_plan(plan).rows)


def kill_and_resume(folder, out, kills, games):
    """Each kill comes at a random moment after some more chunks have been stored."""
    arguments, generator = command(folder, "--out", str(out), games=games), random.Random(0)
    for _ in range(kills):
        stored = set(out.glob("chunks/*.safetensors"))
        with subprocess.Popen(arguments, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and not set(out.glob("chunks/*.safetensors")) > stored:
                time.sleep(0.002)
            time.sleep(generator.random() * 0.05)
            process.kill()
        assert process.returncode == -9
        assert not (out / "results.json").exists()
    return table_of(arguments)


def test_a_killed_tournament_goes_on_to_the_same_table(alone, tmp_path):
    assert kill_and_resume(alone[0], tmp_path, 2, 600) == alone[1]


@pytest.mark.slow
def test_a_tournament_survives_20_kills(alone, tmp_path):
    assert kill_and_resume(alone[0], tmp_path, 20, 3000) == table_of(command(alone[0], games=3000))


def test_a_reports_command_gives_the_reports_numbers(tmp_path):
    options = {"board": SMALL_BOARD, "prices": {"lion": 3000}, "players": 2}
    agents = {"slow one": load_agent("expert(pace=0.1)", "zoo"), "it's greedy": "greedy", "other": "expert(bid=0.5)"}
    start = new_game("zoo", position={"round": 4, "seats": [{"cash": 5000}, {"animals": ["lion"]}]}, **options)
    results = tournament("zoo", agents, 36, seed=8, starts=start, **options)
    results.to_html(tmp_path / "report.html")
    script = html.unescape(re.search("<pre>(.*)</pre>", (tmp_path / "report.html").read_text(), re.DOTALL)[1])
    command = f'zoogym() {{ {shlex.quote(sys.executable)} -m zoogym.cli "$@"; }}\n{script} --json'
    again = json.loads(subprocess.run(["bash", "-c", command], cwd=tmp_path, capture_output=True, check=True).stdout)
    assert [(one["wins"], one["rating"]) for one in again["agents"]] == [
        (one["wins"], one["rating"]) for one in results.summary["agents"]
    ]
