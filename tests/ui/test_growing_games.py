"""What is told and saved move by move is what would be told and saved of the whole game."""

import gzip
import multiprocessing
import random
import signal
import time

import pytest

from tests.support import played
from zoogym.envs import load_game
from zoogym.envs.records.format import record_text
from zoogym.envs.records.history import History
from zoogym.ui.session.lines import game_after
from zoogym.ui.session.record_file import PAGE_BYTES, RecordFile, RecordWriter
from zoogym.ui.story import story_of


def lines_in_turn(name):
    """Two lines that grow by a move or a few, and are cut back or left for the other."""
    options = {"auction_every": 2, "max_rounds": 12} if name == "zoo" else {"max_rounds": 12}
    games = [played(name, 999, seed, **options) for seed in (0, 1)]
    logs = [tuple(game.history.tolist()) for game in games]
    choices = random.Random(0)
    for log in logs:
        for count in (*sorted(choices.choices(range(len(log)), k=25)), len(log), len(log) // 2):
            yield games[0].ruleset, log[:count]


def test_a_story_that_goes_on_is_the_one_told_afresh(game):
    story = None
    for ruleset, log in lines_in_turn(game):
        story = story_of(History(ruleset, log, {}), story)
        afresh = story_of(History(ruleset, log, {}))
        assert (story.events, story.steps) == (afresh.events, afresh.steps)
    assert story.kept == len(story.steps)


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_a_move_is_appended_and_never_across_a_page(game, suffix, tmp_path):
    path = tmp_path / f"game.jsonl{suffix}"
    file, writer = RecordFile(path), RecordWriter()
    appended = 0
    for ruleset, log in lines_in_turn(game):
        before = path.stat() if path.exists() else None
        position = game_after(ruleset, log)
        file.write(writer.text(position))
        stored = gzip.decompress(path.read_bytes()) if suffix else path.read_bytes()
        assert stored.decode() == record_text(position.record())
        if before and before.st_ino == path.stat().st_ino and before.st_size < path.stat().st_size:
            appended += 1
            assert before.st_size // PAGE_BYTES == (path.stat().st_size - 1) // PAGE_BYTES
    assert appended > 35
    assert load_game(path, chance="manual").history.tolist() == list(log)


def write_for_ever(path, lines, has_begun):
    file = RecordFile(path)
    while True:
        for count in range(1, len(lines)):
            file.write("".join(lines[:count]))
            has_begun.set()


@pytest.mark.slow
def test_a_kill_at_any_moment_leaves_whole_lines(tmp_path):
    lines = record_text(played("zoo", 2000).record()).splitlines(keepends=True)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    for number in range(40):
        path, has_begun = tmp_path / f"{number}.jsonl", context.Event()
        process = context.Process(target=write_for_ever, args=(path, lines, has_begun))
        process.start()
        assert has_begun.wait(60)
        time.sleep(0.003 * number)
        process.kill()
        process.join()
        stored = path.read_text().splitlines(keepends=True)
        assert (process.exitcode, stored) == (-signal.SIGKILL, lines[: max(len(stored), 1)])
