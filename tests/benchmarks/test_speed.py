"""The benchmark's loops run. What they measure is not tested."""

import pytest

from zoogym.benchmarks.speed import interfaces
from zoogym.benchmarks.speed.footprint import COMMANDS, command_seconds
from zoogym.benchmarks.speed.suite import interface_rates
from zoogym.cli import main


def test_every_interface_is_timed(monkeypatch):
    small = {name: interface._replace(sizes=(2,)) for name, interface in interfaces.INTERFACES.items()}
    monkeypatch.setattr(interfaces, "INTERFACES", small)
    monkeypatch.setattr(interfaces, "LATE_STEPS", 1)
    rates = {row["name"]: row["rate"] for row in interface_rates("okavango", seconds=0, rounds=1)}
    assert list(rates) == [name for name in small if interfaces.is_offered(name, "okavango")]
    assert min(rates.values()) > 0
    assert "batch, planes" in rates
    assert not interfaces.is_offered("batch, planes", "zoo")


def test_every_command_has_its_start_timed():
    assert {command.split()[0] for command in COMMANDS} == {"--help", *main.COMMANDS}


@pytest.mark.slow
def test_those_commands_succeed(game):
    assert len(command_seconds(game, rounds=1)) == len(COMMANDS)
