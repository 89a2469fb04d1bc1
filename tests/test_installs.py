"""Each make target installs only what it needs."""

import subprocess
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from tests.support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def asked_for(target):
    """The names of the packages that the target's pip commands ask for."""
    plan = subprocess.run(["make", "--dry-run", "--always-make", target], cwd=ROOT, capture_output=True, text=True)
    commands = " ".join(line for line in plan.stdout.splitlines() if "pip install" in line)
    lines = list(PROJECT["dependencies"])
    for extra in filter(None, commands.partition(".[")[2].partition("]")[0].split(",")):
        lines += PROJECT["optional-dependencies"][extra]
    return {Requirement(line).name for line in lines}


@pytest.mark.parametrize(
    ("target", "needed", "needless"),
    [
        ("play", {"uvicorn"}, {"torch", "stable-baselines3", "jupyterlab", "pytest", "ray"}),
        ("train", {"torch", "tensorboard", "onnx", "onnxruntime", "onnxscript"}, {"jupyterlab", "pytest", "ray"}),
        ("test", {"torch", "pytest", "onnxruntime", "onnxscript", "open_spiel"}, {"jupyterlab"}),
    ],
)
def test_a_target_installs_only_what_it_needs(target, needed, needless):
    names = asked_for(target)
    assert (names & needless, needed - names) == (set(), set())


def test_every_pin_for_the_oldest_python_accepts_it():
    """As far as the installed packages show. Else pip backtracks, with no output, for as long as it is left."""
    oldest = {"python_version": "3.11", "python_full_version": "3.11.0"}
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    versions = {pin.name: pin.specifier for pin in pins if pin.marker is None or pin.marker.evaluate(oldest)}
    pinned = [one for one in metadata.distributions() if one.version in versions.get(canonicalize_name(one.name), ())]
    if not pinned:
        pytest.skip("the installed versions are not the pinned ones")
    assert [one.name for one in pinned if "3.11.0" not in SpecifierSet(one.metadata.get("Requires-Python", ""))] == []
