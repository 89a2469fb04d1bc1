"""What people type for an option, a recipe's field or an agent's setting."""

import pytest

from zoogym.envs.core.options import parse_value, typed_value


def assert_same(found, expected):
    assert (type(found), found) == (type(expected), expected)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("draw", "02", 2),
        ("prices.tiger", "8,000", 8000),
        ("safe_homes", "FALSE", False),
        ("variant", "Easy", "easy"),
        ("board", "None", None),
        ("board", r"Boards\New.toml", r"Boards\New.toml"),
        ("board", "2024", "2024"),
        ("board", r'{"name": "\u00c1sie", "ports": null}', {"name": "Ásie", "ports": None}),
        ("prices", "{tiger = 8000}", {"tiger": 8000}),
    ],
)
def test_an_option(name, text, value):
    assert_same(typed_value(name, text), value)


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        (str, "007", "007"),
        (str, "none", "none"),
        (str, r'"runs\\a"', r"runs\a"),
        (int, "1,000,000", 1_000_000),
        (float, "1e-3", 0.001),
        (bool, "True", True),
        (list[int], "256,128", [256, 128]),
        (list[str], "", []),
        (list[str], "self, expert(pace=1, envy=0)", ["self", "expert(pace=1, envy=0)"]),
        (list[str], "['a, b', 'c']", ["a, b", "c"]),
        (list[dict], "{}, {players = 2}", [{}, {"players": 2}]),
    ],
)
def test_a_recipes_field(kind, text, value):
    assert_same(parse_value(text, kind), value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-2", -2),
        ("true", True),
        ("None", None),
        ("none", "none"),
        ("runs/First", "runs/First"),
        (r"['C:\temp', (1, 2.5)]", [r"C:\temp", (1, 2.5)]),
        ("{broken", "{broken"),
    ],
)
def test_an_agents_setting(text, value):
    assert_same(parse_value(text), value)
