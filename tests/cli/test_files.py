"""Commands replace and delete only what they made or were told to write."""

import os
import stat
import subprocess
from pathlib import Path

import pytest

from tests.support import DATA, ZOOGYM

MATCH = ["match", "zoo", "greedy", "random", "--games", "2", "--option", "max_rounds=2"]
each_output = pytest.mark.parametrize(("flag", "start"), [("--csv", "game,"), ("--html", "<!doctype")])


@each_output
def test_a_write_goes_through_a_link_and_keeps_the_mode(cli, flag, start):
    Path("real").write_text("old")
    Path("real").chmod(0o600)
    os.symlink("real", "link")
    cli(*MATCH, flag, "link")
    assert Path("real").read_text().startswith(start)
    assert (Path("link").samefile("real"), stat.S_IMODE(Path("real").stat().st_mode)) == (True, 0o600)
    assert sorted(os.listdir()) == ["link", "real"]


def test_a_link_to_a_file_that_is_yet_to_be_made_stays_a_link(cli):
    Path("link").symlink_to("real")
    cli(*MATCH, "--csv", "link")
    assert (Path("link").is_symlink(), Path("real").read_text()[:5]) == (True, "game,")


@each_output
def test_a_pipe_is_written_to(cli, flag, start):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    cli(*MATCH, flag, "pipe")
    assert (os.read(reader, len(start)).decode(), Path("pipe").is_fifo()) == (start, True)


def test_a_device_is_written_to(cli):
    ours, device = os.openpty()
    Path("terminal").symlink_to(os.ttyname(device))
    cli(*MATCH, "--csv", "terminal")
    assert Path("terminal").is_char_device()
    assert os.read(ours, 5) == b"game,"


def test_output_to_the_file_that_standard_output_goes_to_loses_neither(tmp_path):
    with (tmp_path / "all").open("w") as file:
        subprocess.run([*ZOOGYM, *MATCH, "--csv", "all"], cwd=tmp_path, stdout=file, check=True)
    assert all(part in (tmp_path / "all").read_text() for part in ("game,seed", "win share"))


def test_a_failing_agent_leaves_the_users_files_in_a_records_folder_alone(cli):
    for name in ("games.csv", "failed.jsonl"):
        Path(name).write_text("mine")
    message = cli(
        "match", "zoo", "tests.bots:Flawed(how=raises)", "greedy", "--option", "max_rounds=1", "--record", ".", status=2
    ).err
    assert [Path(name).read_text() for name in ("games.csv", "failed.jsonl")] == ["mine", "mine"]
    assert all(name in message and Path(name).exists() for name in ("games-2.csv", "failed-2.jsonl"))


def test_only_our_own_drafts_are_deleted(cli):
    theirs = [Path("out", name) for name in (".notes/.draft.tmp", ".draft.tmp", ".lock", ".notes/.a.0123456789ab.tmp")]
    ours = Path("out/.contest.json.0123456789ab.tmp")
    Path("out/.notes").mkdir(parents=True)
    for path in (*theirs, ours):
        path.write_text("mine")
    cli(*MATCH, "--out", "out")
    assert ([path.read_text() for path in theirs], ours.exists()) == (["mine"] * 4, False)


@pytest.mark.parametrize(
    "command",
    [
        [*MATCH, "--csv", "x", "--html", "x"],
        [*MATCH, "--csv", "x", "--html", "link"],
        [*MATCH, "--csv", "x", "--record", "x"],
        [*MATCH, "--csv", "out/contest.json", "--out", "out"],
        [*MATCH, "--html", "out/games.csv", "--out", "out"],
        ["bench", "--chart", "x", "--save", "./x", "--seconds", "0", "--no-starts", "--batch", "1", "--rounds", "1"],
    ],
    ids=lambda command: " ".join(command[-4:]),
)
def test_two_outputs_in_one_file_are_refused_at_the_start(cli, command):
    Path("link").symlink_to("x")
    assert "must be different files" in cli(*command, status=2).err
    assert os.listdir() == ["link"]


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        ([*MATCH, "--only", "0", "--record", "games", "--csv", "x"], "--csv would do nothing with --only"),
        (
            ["replay", DATA / "records" / "zoo-shared-clock.jsonl.gz", "--width", "100"],
            "--width would do nothing without --gif",
        ),
        ([*MATCH, "--option", "max_rounds=1"], "--option max_rounds is given twice"),
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(cli, command, flag):
    assert f"zoogym: {flag}" in cli(*command, status=2).err
    assert os.listdir() == []


def test_wins_draws_and_losses_stand_beside_every_share(cli):
    for kind in ("match", "tournament"):
        command = [kind, "okavango", "greedy", "random", "--games", 40, "--option", "max_rounds=30"]
        found, shown = cli(*command, "--json", "--html", "page").json, cli(*command).out
        for entry in (*found["agents"], *found["seats"]):
            assert entry["wins"] + entry["draws"] + entry["losses"] == 40 > entry["draws"] > 0
            assert entry["win_share"] == pytest.approx((entry["wins"] + entry["draws"] / 2) / 40)
        assert shown.count("draws") == Path("page").read_text().count("<th>draws</th>") == 2
