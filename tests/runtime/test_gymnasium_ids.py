"""`import zoogym` is all that a trainer needs to find the environments."""

import pytest

from tests.support import python

CHECK = """
assert zoogym.__version__
assert {"zoogym/Okavango-v0", "zoogym/Zoo-v0"} <= set(gymnasium.registry)
"""
IMPORTS = {
    "after gymnasium": "import gymnasium, zoogym",
    "before gymnasium": "import sys, zoogym\nassert 'numpy' not in sys.modules\nimport gymnasium",
    "before a look for it": "import importlib.util, zoogym\nimportlib.util.find_spec('gymnasium')\nimport gymnasium",
    "before a library that imports it": "import zoogym, pettingzoo, gymnasium",
}


@pytest.mark.parametrize("order", IMPORTS)
def test_the_package_alone_registers_the_ids(order):
    assert python(IMPORTS[order] + CHECK).stderr == ""


def test_making_an_environment_registers_nothing_twice():
    code = "import zoogym, gymnasium\nprint(gymnasium.make('zoogym/Zoo-v0').reset(seed=0)[0].ndim)"
    done = python(code, PYTHONWARNINGS="error::UserWarning")
    assert done.stdout == "1\n"
