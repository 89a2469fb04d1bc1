"""Signals, and streams that are closed or narrow. How soon a command stops is a benchmark's to measure."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.support import DATA, ZOOGYM, python, write_lines
from zoogym.agents import load_agent
from zoogym.envs import load_game

RECORD = DATA / "records" / "zoo-2.jsonl.gz"
ENDLESS = "search(rollouts=10000000, horizon=0, guide=expert)"  # hours for one decision
PATIENCE = 60  # seconds


@contextmanager
def running(command, folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=folder, text=True, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def stop(process, how=signal.SIGINT):
    """As a terminal does: the whole group gets it."""
    os.killpg(process.pid, how)
    process.wait(PATIENCE)
    return process.returncode, process.stdout.read()


def wait_for(is_true):
    until = time.monotonic() + 300
    while not is_true():
        assert time.monotonic() < until
        time.sleep(0.02)


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    assert load_agent("search", "okavango").compiled_policy


@pytest.mark.parametrize("flags", [[], ["--workers", "2"]], ids=["alone", "workers"])
def test_ctrl_c_stops_a_contest_in_a_long_compiled_call_and_finished_chunks_stay(flags, tmp_path):
    command = [*ZOOGYM, "tournament", "okavango", "greedy", "random", ENDLESS, "--games", "6", "--out", "out", *flags]
    with running(command, tmp_path) as process:
        wait_for(lambda: list(tmp_path.glob("out/chunks/*.safetensors")))
        time.sleep(0.5)
        status, said = stop(process)
    assert (status, "Traceback" in said, "zoogym: interrupted" in said.splitlines()) == (130, False, True)
    assert len(list(tmp_path.glob("out/chunks/*.safetensors"))) == 1


def test_ctrl_c_reaches_python_code_through_any_long_kernel():
    code = f"""
import os, signal, threading, gymnasium, pytest
from zoogym.agents import load_agent
from zoogym.benchmarks import match
from zoogym.envs import new_game
signal.alarm({4 * PATIENCE})
slow, game = load_agent({ENDLESS!r}, "okavango"), new_game("okavango", seed=0)
envs = gymnasium.make_vec("zoogym/Okavango-v0", 4096, opponents="search(rollouts=4000)", seat=1, threads=2)
calls = lambda: slow.choose(game), lambda: slow.win_chances(game), envs.reset, lambda: match("okavango", [slow] * 2)
for call in calls:
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        call()
    print("stopped")
"""
    assert python(code).stdout.count("stopped") == 4


def test_ctrl_c_stops_training_within_a_rollout_and_saves(tmp_path):
    with running([*ZOOGYM, "train", "okavango", "--opponents", ENDLESS, "--out", "run"], tmp_path) as process:
        wait_for((tmp_path / "run" / "run.json").exists)
        time.sleep(2)
        status, said = stop(process)
    assert (status, "Traceback" in said, "--resume" in said) == (130, False, True)
    assert load_agent(tmp_path / "run", "okavango").about["steps"] == 0


@pytest.mark.parametrize("module", ["numpy", "numba"])
def test_ctrl_c_during_imports_gives_one_line(module, tmp_path):
    code = f"""
import signal, sys
sys.addaudithook(lambda event, details: event == "import" and details[0] == {module!r} and signal.raise_signal(2))
sys.argv = ["zoogym", "match", "zoo", "random", "random"]
from zoogym.cli.main import main
sys.exit(main())
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.strip()) == (130, "zoogym: interrupted")


def test_ctrl_c_ends_a_command_whose_agent_swallows_it(tmp_path):
    stubborn = "import time\nclass Bot:\n  def choose(self, game):\n    open('began', 'w')\n    while True:\n"
    (tmp_path / "bot.py").write_text(stubborn + "      try: time.sleep(9)\n      except BaseException: pass\n")
    with running([*ZOOGYM, "match", "zoo", "bot:Bot", "random"], tmp_path) as process:
        wait_for((tmp_path / "began").exists)
        time.sleep(0.1)
        assert stop(process)[0] == 130


@pytest.mark.parametrize(
    "how", [signal.SIGHUP, signal.SIGTERM, signal.SIGQUIT, signal.SIGKILL], ids=lambda how: how.name
)
def test_a_persons_game_survives_a_signal(how, tmp_path, unnamed_games):
    with running([*ZOOGYM, "play", "zoo", "greedy", "--hint", "greedy"], tmp_path) as process:
        process.stdin.write("route asia cw\n")
        process.stdin.flush()
        assert next(line for line in process.stdout if "gets 8,000" in line)
        status, said = stop(process, how)
    (record,) = unnamed_games()
    assert load_game(record).record()[1] == {"seat": 0, "move": "route asia cw"}
    assert how == signal.SIGKILL or (status, f"saved as {record}" in said) == (128 + how, True)


def test_a_file_may_begin_with_a_tilde(cli):
    shutil.copy(RECORD, "~old.jsonl")
    assert cli("replay", "~old.jsonl").out.endswith("the record is lawful\n")


def test_output_that_is_closed_gives_no_traceback():
    for redirection in ("--json >&-", "2>&-", "| true", "--json | true"):
        command = f'"$@" match zoo greedy random --games 2 {redirection}; exit ${{PIPESTATUS[0]}}'
        done = subprocess.run(["bash", "-c", command, "bash", *ZOOGYM], capture_output=True, text=True, check=False)
        assert (done.returncode, "Traceback" in done.stderr, "Exception" in done.stderr) == (0, False, False)


def test_a_name_that_the_outputs_encoding_lacks_is_spelt_out(tmp_path):
    record = write_lines(tmp_path / "game.jsonl", [{"format": 1, "game": "okavango", "agents": ["Miloš", "b"]}])
    done = subprocess.run(
        [*ZOOGYM, "replay", record], env=os.environ | {"PYTHONIOENCODING": "latin-1"}, capture_output=True, check=False
    )
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, rb"player 0 is Milo\u0161")


def test_numba_without_its_compiler_is_named(tmp_path):
    variables = os.environ | {"NUMBA_DISABLE_JIT": "1", "ZOOGYM_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([*ZOOGYM, "replay", RECORD], env=variables, capture_output=True, text=True, check=False)
    assert (done.returncode, len(done.stderr.splitlines()), "NUMBA_DISABLE_JIT" in done.stderr) == (2, 1, True)
