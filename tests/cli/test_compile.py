"""`zoogym compile`."""

import gc
import os
import re
import shlex
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.samples import BLOCK, shrunk
from tests.support import ROOT
from zoogym.cli import compiling
from zoogym.envs.core import loop
from zoogym.runtime.compiling.compiler import Kernel

NOBODY = 65534


def test_it_knows_every_kernel_that_has_been_imported():
    known = {kernel.name for kernel in compiling.named_kernels(["okavango", "zoo"])}
    made = {thing.name for thing in gc.get_objects() if type(thing) is Kernel and thing.module.startswith("zoogym.")}
    steppers = {name for name in made if "_in_float32" in name or "_in_uint8" in name}
    assert made - steppers == known


def test_one_game_leaves_the_others_kernels_out():
    names = [kernel.name for kernel in compiling.named_kernels(["okavango"])]
    assert "zoogym.envs.okavango.rules.apply_move" in names
    assert [name for name in names if ".zoo." in name] == []


@pytest.fixture
def cache(monkeypatch, tmp_path):
    """A folder for a command that has one small kernel to compile."""
    monkeypatch.setattr(compiling, "named_kernels", lambda games: [Kernel(loop.seed_streams._function)])
    monkeypatch.setattr(compiling, "DTYPES", ())
    monkeypatch.setenv("ZOOGYM_CACHE_DIR", str(tmp_path / "image" / "cache"))
    return tmp_path / "image" / "cache"


@pytest.mark.parametrize("mask", [0o000, 0o077])
def test_others_can_read_what_it_writes_and_cannot_change_it(cli, cache, mask):
    usual = os.umask(mask)
    try:
        assert cli("compile").out.startswith(f"compiled 1 kernels into {cache}")
    finally:
        os.umask(usual)
    (file,) = cache.glob("*.kernel")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (cache.parent, cache, file)] == [0o755, 0o755, 0o644]
    assert "already" in cli("compile").out
    file.write_bytes(file.read_bytes()[:-1])
    assert cli("compile").out.startswith("compiled 1")


@pytest.mark.parametrize(("other_files", "mode"), [([], 0o755), (["diary.txt"], 0o700)])
def test_a_private_folder_is_opened_only_if_it_holds_nothing_else(cli, cache, other_files, mode):
    cache.mkdir(0o700, parents=True)
    for name in other_files:
        (cache / name).touch()
    cli("compile")
    assert stat.S_IMODE(cache.stat().st_mode) == mode


def test_a_folder_that_takes_no_file_is_an_error(cli, cache):
    cache.parent.touch()
    assert "cannot write in this folder" in cli("compile", status=2).err


@pytest.mark.slow
@pytest.mark.skipif(os.getuid() != 0, reason="it needs two users")
def test_after_it_the_readme_compiles_nothing_for_another_user():
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "home")
        home.mkdir()
        os.chmod(folder, 0o755)
        os.chown(home, NOBODY, NOBODY)
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), "ZOOGYM_CACHE_DIR": f"{folder}/cache"}
        environment["OMP_NUM_THREADS"] = "1"  # other tests have the other cores
        zoogym = [sys.executable, "-m", "zoogym.cli"]
        subprocess.run([*zoogym, "compile"], env=environment, check=True)
        readme = (ROOT / "README.md").read_text()
        (sample,) = (block["code"] for block in BLOCK.finditer(readme) if block["language"] == "python")
        tutorial = shrunk((ROOT / "docs" / "tutorials" / "first-player.md").read_text())
        commands = re.findall(r"^\$ zoogym (.*)", tutorial, re.MULTILINE)
        programs = [
            [sys.executable, "-c", sample],
            *(["sh", "-c", f"{shlex.join(zoogym)} {command}"] for command in commands),
            [*zoogym, "train", "okavango", "--method", "lookahead", "--steps", "1"],
        ]
        for program in programs:
            done = subprocess.run(
                program, env=environment, cwd=home, user=NOBODY, group=NOBODY, capture_output=True, text=True
            )
            assert (done.returncode, "compiling" in done.stderr) == (0, False), done.stderr
