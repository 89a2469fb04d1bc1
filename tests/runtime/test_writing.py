"""A write that fails or is killed leaves the old file whole, and no litter."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from zoogym.envs import InputError
from zoogym.runtime.files.writing import write_atomically, write_with

STALLED_SAVE = """
import os, sys
from zoogym.training import load_data
data = load_data(sys.argv[1])
os.fsync = lambda descriptor: print(flush=True) or sys.stdin.readline()
data.save(sys.argv[2])
"""
ROWS = Path(__file__).parent.parent / "data" / "formats" / "data-1.npz"


def test_a_file_with_a_second_hard_link_is_replaced_and_never_written_in_place(tmp_path):
    def fill_the_disk(file):
        file.write(b"ne")
        raise OSError(errno.ENOSPC, "No space left on device")

    path, backup = tmp_path / "game", tmp_path / "backup"
    path.write_text("old")
    backup.hardlink_to(path)
    with pytest.raises(InputError, match="No space left"):
        write_with(path, fill_the_disk)
    assert path.read_text() == "old"
    write_atomically(path, "new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"game": "new", "backup": "old"}


@pytest.mark.parametrize(("is_killed", "left"), [(True, ["other"]), (False, ["other", "rows.npz"])])
def test_the_next_write_removes_a_killed_writers_draft_and_spares_a_live_one(is_killed, left, tmp_path):
    command = [sys.executable, "-c", STALLED_SAVE, ROWS, tmp_path / "rows.npz"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        assert len(os.listdir(tmp_path)) == 1
        if is_killed:
            writer.kill()
            writer.wait()
        write_atomically(tmp_path / "other", "")
    assert sorted(os.listdir(tmp_path)) == left


def test_another_machines_draft_goes_after_a_day_and_a_users_file_stays(tmp_path):
    old, fresh, users = ".a.0123456789ab.tmp", ".b.00000000-999999999.0123456789ab.tmp", ".notes.tmp"
    for name in (old, fresh, users):
        (tmp_path / name).touch()
    for name in (old, users):
        os.utime(tmp_path / name, (0, 0))
    write_atomically(tmp_path / "other", "")
    assert sorted(os.listdir(tmp_path)) == [fresh, users, "other"]
