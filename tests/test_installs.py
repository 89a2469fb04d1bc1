"""Each make target installs only what it needs."""

import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement

from tests.support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def asked_for(target):
    """The names of the packages that the target's pip commands ask for."""
    plan = subprocess.run(["make", "--dry-run", "--always-make", target], cwd=ROOT, capture_output=True, text=True)
    commands = " ".join(line for line in plan.stdout.splitlines() if "pip install" in line)
    lines = list(PROJECT["dependencies"])
    if "--requirement requirements.txt" in commands:
        lines += (ROOT / "requirements.txt").read_text().splitlines()[1:]
    for extra in filter(None, commands.partition(".[")[2].partition("]")[0].split(",")):
        lines += PROJECT["optional-dependencies"][extra]
    return {Requirement(line).name for line in lines}


@pytest.mark.parametrize(
    ("target", "needed", "needless"),
    [
        ("play", {"uvicorn"}, {"torch", "stable-baselines3", "jupyterlab", "pytest", "ray"}),
        ("train", {"torch", "tensorboard"}, {"jupyterlab", "pytest", "ray"}),
        ("test", {"torch", "pytest", "onnxruntime", "onnxscript", "open_spiel"}, {"jupyterlab"}),
    ],
)
def test_a_target_installs_only_what_it_needs(target, needed, needless):
    names = asked_for(target)
    assert (names & needless, needed - names) == (set(), set())
