"""The examples in the public docstrings run as they stand, and the check of those docstrings can fail."""

import doctest
import inspect

import pytest

from docs.public_names import LISTED, Entry, entries_of, is_alias
from tests.support import python
from tests.test_reference import NEEDS
from zoogym.benchmarks import match, tournament
from zoogym.envs import Game
from zoogym.envs.vector.single_seat import SingleSeatGames
from zoogym.training import make_vec_env

STARTS_RAY = "zoogym.training.local_ray"
CONSTANTS = ("CHANCE", "OVER")
NAMES = [
    pytest.param(module, name, marks=[pytest.mark.trainers] if module in NEEDS else [])
    for module in LISTED
    for name in LISTED[module]
    if not is_alias(module, name) and name not in CONSTANTS and module != STARTS_RAY
]


@pytest.mark.parametrize(("module", "name"), NAMES)
def test_the_examples_of_a_name_and_its_members_run(module, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own, *members = [entry for entry in entries_of(module) if entry.path.partition(".")[0] == name]
    assert "\nExample:\n    >>> " in own.docstring
    for entry in (own, *members):
        examples = doctest.DocTestParser().get_doctest(entry.docstring, {"__name__": "example"}, entry.path, None, 0)
        report = []
        assert not doctest.DocTestRunner(verbose=False).run(examples, out=report.append).failed, "".join(report)


@pytest.mark.parametrize("method", [Game.describe, Game.rules])
def test_the_texts_of_a_game_have_examples(method):
    assert doctest.DocTestParser().get_examples(method.__doc__)


@pytest.mark.slow
def test_the_example_that_starts_ray_runs():
    """In a process of its own, as nothing may have imported Ray before."""
    code = f"import doctest, {STARTS_RAY} as module; print(tuple(doctest.testmod(module)))"
    assert python(code).stdout.strip() == "(0, 4)"


def test_make_vec_env_has_the_keywords_and_defaults_of_the_gymnasium_ids():
    def defaults(function, *others):
        parameters = inspect.signature(function).parameters
        return {name: parameter.default for name, parameter in parameters.items() if name not in others}

    shared = ("game", "num_envs", "opponents")
    assert defaults(make_vec_env, *shared, "seed", "render_mode") == defaults(
        SingleSeatGames, *shared, "restart", "logged"
    )


def test_a_tournament_takes_what_a_match_does():
    assert inspect.signature(tournament) == inspect.signature(match)


WHOLE = "Add.\n\nArgs:\n    first: A number.\n    second: Another.\n\nReturns:\n    The sum."


@pytest.mark.parametrize(
    ("docstring", "complaint"),
    [
        (WHOLE, ""),
        (WHOLE.replace("    second: Another.\n", ""), "DOC101"),
        (WHOLE.partition("\n\nReturns")[0], "DOC201"),
        ("Add.", "DOC101"),
        (None, "DOC101"),
    ],
    ids=["whole", "a parameter missing", "no Returns", "no Args", "no docstring"],
)
def test_the_check_fails_for_a_docstring_that_is_not_whole(docstring, complaint, tmp_path, capfd):
    pytest.importorskip("pydoclint")
    from docs.check_docstrings import check

    def add(first, second) -> int: ...

    add.__doc__ = docstring
    assert bool(check([Entry("sums", "add", add)], tmp_path / "stubs.py")) == bool(complaint)
    assert complaint in capfd.readouterr().err
