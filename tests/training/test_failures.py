"""What may end a run, and what may not."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import pytest

from zoogym.agents import AgentError
from zoogym.envs import InputError
from zoogym.training import collect
from zoogym.training.recipe import make_recipe
from zoogym.training.train import train

TINY = {"game": "okavango", "num_envs": 16, "widths": [4], "evaluation_games": 0, "steps": 1024}
TINY |= {"options": {"max_rounds": 2}}


def test_a_second_run_in_the_process_is_refused_and_the_first_is_as_it_would_be_alone(tmp_path):
    def train_beside_it(progress):
        with ThreadPoolExecutor(1) as thread, pytest.raises(InputError, match="already training"):
            thread.submit(train, recipe, tmp_path / "second").result()

    recipe = make_recipe(TINY)
    first = train(recipe, tmp_path / "first", on_progress=train_beside_it)
    assert not (tmp_path / "second").exists()
    assert first.policy.fingerprint == train(recipe, tmp_path / "alone").policy.fingerprint


class Broken:
    def choose(self, game):
        raise RuntimeError("its engine has died")


@pytest.mark.parametrize(
    "fields",
    [
        {"opponents": [f"{__name__}:Broken"]},
        {"opponents": [f"{__name__}:Broken"], "method": "lookahead"},
        {"evaluate_against": [f"{__name__}:Broken"], "evaluation_games": 2},
    ],
    ids=["ppo", "lookahead", "evaluation"],
)
def test_an_agent_that_fails_ends_the_run_with_its_error(fields, tmp_path):
    with pytest.raises(AgentError, match="its engine has died"):
        train(make_recipe(TINY | fields), tmp_path)
    assert not (tmp_path / "result.json").exists()


def hold_the_picture_open(monkeypatch):
    def replace(draft, target):
        if os.fspath(target).endswith(".png"):
            raise PermissionError(13, "The process cannot access the file")
        os.rename(draft, target)

    monkeypatch.setattr(os, "replace", replace)


def ask_for_a_missing_latex(monkeypatch):
    monkeypatch.setitem(matplotlib.rcParams, "text.usetex", True)
    monkeypatch.setenv("PATH", "")


@pytest.mark.usefixtures("pictures")
@pytest.mark.parametrize("hinder", [hold_the_picture_open, ask_for_a_missing_latex])
def test_a_picture_never_ends_a_run(hinder, tmp_path, monkeypatch):
    hinder(monkeypatch)
    with pytest.warns(UserWarning, match=r"curve\.png was not drawn"):
        train(make_recipe(TINY), tmp_path)
    assert (tmp_path / "result.json").exists()


MB = 10**6
CONTAINERS = {
    "version 2": {"memory.max": 1000 * MB, "memory.current": 990 * MB, "memory.stat": "anon 9\ninactive_file {cache}"},
    "a limit on a group above": {
        "job/step/memory.max": "max",
        "job/memory.max": 1000 * MB,
        "job/memory.current": 990 * MB,
        "job/memory.stat": "inactive_file {cache}",
    },
    "version 1": {
        "memory/memory.limit_in_bytes": 1000 * MB,
        "memory/memory.usage_in_bytes": 990 * MB,
        "memory/memory.stat": "total_inactive_file {cache}",
    },
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_rows_must_fit_in_a_containers_memory_beside_what_it_cannot_drop(container, monkeypatch):
    files = {f"/sys/fs/cgroup/{name}": str(text) for name, text in CONTAINERS[container].items()}
    files["/proc/self/cgroup"] = "4:cpu,memory:/job\n0::/job/step\n"
    read_text = Path.read_text

    def read_in_container(path, *arguments, **keywords):
        if path.as_posix() in files:
            return files[path.as_posix()].format(cache=cache)
        return read_text(path, *arguments, **keywords)

    monkeypatch.setattr(Path, "read_text", read_in_container)
    cache = 0
    with pytest.raises(InputError, match="GB of memory"):
        collect("zoo", ["greedy"] * 2, 5000)
    cache = 500 * MB
    assert len(collect("zoo", ["greedy"] * 2, 5000)) == 5000
