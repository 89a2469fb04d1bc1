"""The cache of compiled kernels, and the process that fills it ahead."""

import os
import subprocess
import sys
import time

import loky
import psutil
import pytest

from tests.support import python

needs_two_cores = pytest.mark.skipif(loky.cpu_count() < 2, reason="it needs a second core")


@pytest.fixture
def toy(tmp_path):
    """A kernel that takes a constant from another file. Gives the code that prints its result."""
    package = tmp_path / "zoogym" / "toy"
    package.mkdir(parents=True)
    (package / "constant.py").write_text("ANSWER = 1\n")
    (package / "between.py").write_text("from zoogym.toy.constant import ANSWER\n")
    (package / "top.py").write_text(
        "from zoogym.runtime.compiling.compiler import kernel\nfrom zoogym.toy.between import ANSWER\n"
        "@kernel\ndef answer() -> int:\n    return ANSWER\n"
    )
    found = f"import zoogym; zoogym.__path__ = [*zoogym.__path__, {str(package.parent)!r}]\n"
    return found + "from zoogym.toy.top import answer; print(answer())"


def test_a_kernel_is_cached_but_never_stale_or_damaged(toy, tmp_path):
    def run(**environment):
        done = python(toy, ZOOGYM_CACHE_DIR=tmp_path / "cache", PYTHONDONTWRITEBYTECODE=1, **environment)
        return int(done.stdout), "compiling" in done.stderr

    assert [run(), run(), run(NUMBA_BOUNDSCHECK=1)] == [(1, True), (1, False), (1, True)]
    (tmp_path / "zoogym" / "toy" / "constant.py").write_text("ANSWER = 2\n")
    assert run() == (2, True)
    for path in (tmp_path / "cache").glob("*.kernel"):
        path.write_bytes(path.read_bytes()[:-9])
    assert run() == (2, True)


def compiles(code, cache):
    return "compiling" in python(code, ZOOGYM_CACHE_DIR=cache).stderr


def test_a_kernel_that_another_user_could_have_written_is_not_run(toy, tmp_path):
    cache = tmp_path / "cache"
    assert compiles(toy, cache)
    (path,) = cache.glob("*.kernel")
    path.chmod(0o664)
    assert compiles(toy, cache)
    if os.getuid() == 0:
        os.chown(path, 12345, 12345)
        assert compiles(toy, cache)
    assert (path.stat().st_uid, path.stat().st_mode & 0o777) == (os.getuid(), 0o644)


def test_a_link_in_a_kernels_place_is_neither_run_nor_written_through(toy, tmp_path):
    cache = tmp_path / "cache"
    python(toy, ZOOGYM_CACHE_DIR=cache)
    (path,) = cache.glob("*.kernel")
    python(toy, ZOOGYM_CACHE_DIR=cache, NUMBA_BOUNDSCHECK=1)
    (other,) = set(cache.glob("*.kernel")) - {path}
    content = other.read_bytes()
    path.unlink()
    path.symlink_to(other)
    assert compiles(toy, cache)
    assert (path.is_symlink(), other.read_bytes()) == (False, content)


def test_the_systems_folder_is_read_after_the_users_own(toy, tmp_path):
    python(toy, ZOOGYM_CACHE_DIR=tmp_path / "system")
    redirected = f"import platformdirs; platformdirs.site_cache_dir = lambda name: {str(tmp_path / 'system')!r}\n"
    assert python(redirected + toy, ZOOGYM_CACHE_DIR="", XDG_CACHE_HOME=tmp_path / "own").stderr == ""
    assert compiles(redirected + toy, tmp_path / "named")


def test_it_works_with_nowhere_to_write(toy, tmp_path):
    (tmp_path / "file").touch()
    assert python(toy, ZOOGYM_CACHE_DIR=tmp_path / "file" / "cache").stdout == "1\n"


def test_several_processes_compile_at_once(toy, tmp_path, monkeypatch):
    monkeypatch.setenv("ZOOGYM_CACHE_DIR", str(tmp_path / "cache"))
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen([sys.executable, "-c", toy], **piped) for _ in range(3)]
    outputs, notices = zip(*(racer.communicate() for racer in racers), strict=True)
    assert (outputs, sum("compiling" in notice for notice in notices)) == (("1\n",) * 3, 1)
    assert (len(list((tmp_path / "cache").glob("*.kernel"))), python(toy).stderr) == (1, "")


def test_old_kernels_are_pruned_and_nothing_else(toy, tmp_path):
    cache, month_ago = tmp_path / "cache", time.time() - 31 * 86_400
    cache.mkdir()
    stale, foreign = cache / f"zoogym.gone.kernel-{'0' * 24}.kernel", cache / "notes.kernel"
    recent = [cache / f"zoogym.toy.top.answer-{digit * 24}.kernel" for digit in "123456"]
    for days, path in enumerate([*recent, stale, foreign], 1):
        path.touch()
        os.utime(path, (0, time.time() - days * 86_400 if path in recent else month_ago))
    python(toy, ZOOGYM_CACHE_DIR=cache)
    assert [path.exists() for path in (*recent, stale, foreign)] == [True] * 3 + [False] * 4 + [True]


@needs_two_cores
def test_kernels_are_compiled_ahead_in_another_process_whatever_else_the_path_holds(tmp_path):
    code = """
import pathlib, sys, time
from zoogym.runtime.compiling.ahead import compile_ahead
from zoogym.envs.okavango import rules
sys.path += [pathlib.Path("mine"), b"mine", None]
kernels, until = [rules.draw_chance, rules.list_chances, rules.clear_stale], time.time() + 120
compile_ahead(kernels)
while any(kernel.is_missing() for kernel in kernels) and time.time() < until:
    time.sleep(0.1)
print(sum(len(kernel.compiled.overloads) for kernel in kernels))
"""
    done = python(code, ZOOGYM_CACHE_DIR=tmp_path)
    assert (done.stdout, done.stderr) == ("3\n", "")  # this process would have announced its compiling


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@needs_two_cores
def test_the_compiling_process_ends_when_its_parent_is_killed(tmp_path):
    code = """
from zoogym.runtime.compiling.ahead import compile_ahead
from zoogym.envs.zoo import SPEC
compile_ahead(SPEC.kernels)
print(len(SPEC.kernels), flush=True)
input()
"""
    environment = os.environ | {"ZOOGYM_CACHE_DIR": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], env=environment, **pipes) as parent:
        handed_over = int(parent.stdout.readline())
        (child,) = psutil.Process(parent.pid).children()
        parent.kill()
    while is_alive(child):
        time.sleep(0.05)
    assert len(list(tmp_path.glob("*.kernel"))) < handed_over
