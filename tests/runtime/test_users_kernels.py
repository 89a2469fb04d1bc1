"""A user's own kernels, wherever they are written, and the threads that a machine allows."""

import subprocess
import sys

import loky
import pytest

from tests.support import python
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.threads import FIRST_PART, ThreadTeam

SCRIPT = """
from __future__ import annotations
import pickle
from zoogym.envs import Game
from zoogym.runtime.intrinsics.bits import has
from zoogym.runtime.compiling.compiler import helper, kernel
from numbers_of_mine import ANSWER

@helper
def doubled(number: int) -> int:
    return 2 * number

@kernel
def answer(bits: int) -> int:
    return doubled(ANSWER) + has(bits, 1)

print(answer(2))
"""


def test_a_kernel_in_a_script_compiles_and_goes_to_another_process(tmp_path):
    (tmp_path / "numbers_of_mine.py").write_text("ANSWER = 20\n")
    (tmp_path / "mine.py").write_text(SCRIPT + "open('kernel.pickle', 'wb').write(pickle.dumps(answer))")
    assert subprocess.check_output([sys.executable, "mine.py"], cwd=tmp_path, text=True) == "41\n"
    assert python("import pickle; print(pickle.load(open('kernel.pickle', 'rb'))(0))", cwd=tmp_path).stdout == "40\n"


def test_a_kernel_in_a_module_is_never_stale(tmp_path):
    (tmp_path / "mine.py").write_text(SCRIPT)
    for number in (1, 2):
        (tmp_path / "numbers_of_mine.py").write_text(f"ANSWER = {number}\n")
        assert python("import mine", cwd=tmp_path, PYTHONDONTWRITEBYTECODE=1).stdout == f"{2 * number + 1}\n"


def test_a_cell_that_is_run_again_compiles_again():
    cell = "@kernel\ndef answer() -> int:\n    return ANSWER"
    names = {"__name__": "__main__", "kernel": kernel}
    for number in (1, 2):
        names["ANSWER"] = number
        exec(cell, names)
        assert names["answer"]() == number


def test_a_kernel_compiles_on_a_disk_that_ignores_case(tmp_path):
    (tmp_path / "numbers_of_mine.py").write_text("ANSWER = 20\n")
    (tmp_path / "mine.py").write_text(SCRIPT)
    code = """
import os, pathlib
def exists(path, **_):
    return os.path.isdir(path.parent) and path.name.lower() in map(str.lower, os.listdir(path.parent))
pathlib.Path.exists = exists
import mine
"""
    assert python(code, cwd=tmp_path).stdout == "41\n"


def test_a_kernel_without_annotations_is_told_so():
    with pytest.raises(TypeError, match="needs an annotation"):
        kernel(lambda number: number)


@pytest.mark.parametrize("cores", [1, 3])
def test_a_team_has_no_more_threads_than_a_container_allows(cores, monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: cores)
    assert len(ThreadTeam(1024, 8)._queue) - FIRST_PART == cores


def test_a_users_kernel_may_use_all_that_numba_compiles():
    @kernel
    def twice(number: int) -> int:
        def plus(other):
            return number + other

        return plus(number)

    assert twice(21) == 42
