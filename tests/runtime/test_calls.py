"""Both ends of a call by address are checked, and so is numba's version."""

import dataclasses
import tomllib

import numpy as np
import pytest

from tests.support import ROOT, python
from zoogym.agents import load_agent
from zoogym.envs.core.compiled_policy import CompiledPolicy, call_choose
from zoogym.envs.core.header import Header
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.arrays import Bytes
from zoogym.runtime.compiling.compiler import NUMBAS, kernel
from zoogym.runtime.rows import Number


@kernel
def too_few(game: Header, board: int, weights: int) -> int:
    return 0


@kernel
def takes_a_float(game: Header, board: int, weights: int, noise: float) -> int:
    return 0


@kernel
def takes_an_array(game: Bytes, board: int, weights: int, noise: int) -> int:
    return 0


@kernel
def gives_nothing(game: Header, board: int, weights: int, noise: int) -> None:
    pass


@kernel
def passes_too_few(address: int, game: Header) -> int:
    return call_choose(address, (game, 0, 0))


@kernel
def passes_another_row(address: int, number: Number) -> int:
    return call_choose(address, (number, 0, 0, 0))


@kernel
def passes_a_float(address: int, game: Header) -> int:
    return call_choose(address, (game, 0, 0, 0.5))


@pytest.mark.parametrize("callee", [too_few, takes_a_float, takes_an_array, gives_nothing])
def test_a_kernel_with_another_signature_is_not_linked(callee):
    with pytest.raises(TypeError, match=r"cannot be called with \(Header, Row, Row, int\) to give an int"):
        callee.link(call_choose)


@pytest.mark.parametrize("caller", [passes_too_few, passes_another_row, passes_a_float])
def test_a_call_with_other_arguments_is_not_compiled(caller):
    with pytest.raises(Exception, match=r"a call by address must pass \(Header, Row, Row, int\)"):
        _ = caller.compiled


def test_a_kernel_is_not_linked_to_another_games_rows_or_to_too_few_weights():
    zoo, okavango, script = spec_of("zoo"), spec_of("okavango"), load_agent("expert", "zoo").compiled_policy
    for wrong in (
        CompiledPolicy(okavango, script.choose, script.weights),
        CompiledPolicy(zoo, script.choose, np.zeros(8, np.uint8)),
        dataclasses.replace(okavango, observe=zoo.observe),
        dataclasses.replace(zoo, observe=zoo.potential, potential=zoo.observe),
    ):
        with pytest.raises(TypeError, match="cannot be called with"):
            _ = wrong.addresses


def test_an_untested_numba_is_refused_by_pip_and_at_import():
    (_, first), (_, last) = NUMBAS
    assert (
        f"numba>=0.{first},<0.{last + 1}"
        in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    )
    assert f"numba==0.{first}." in (ROOT / "requirements-oldest.txt").read_text()
    assert f"numba==0.{last}." in (ROOT / "requirements.txt").read_text()
    code = f"""
import numba, pytest
numba.version_info = numba.version_info._replace(short=(0, {last + 1}))
with pytest.raises(ImportError) as caught:
    import zoogym.envs
print(caught.value)
"""
    assert f"need numba 0.{first} to 0.{last}" in python(code).stdout
