"""Damaged files must load correctly or be refused with our own error."""

import json
import random
import re
import tomllib

import numpy as np
import pytest

from tests.support import DATA, ROOT, lines_of, played
from zoogym.agents import load_agent
from zoogym.envs import InputError, load_game, make_batch
from zoogym.envs.zoo.board import DEFAULT_BOARD, check_board
from zoogym.training.recipe import make_recipe, read_recipe

ODD = [
    b"null",
    b"true",
    b"-1",
    b"0",
    b"2",
    b"1e999",
    b"NaN",
    b"nan",
    b"9" * 30,
    b"9" * 5000,
    b'""',
    b'"x"',
    b"[]",
    b"{}",
]
ODD += [b"[[0]]", b'{"a": 1}', b"{a = 1}", b'"\\u0000"', b'"\\ud800"', b"1979-05-27", b"[" * 3000, b"0.5", b"\xff"]
VALUE = re.compile(rb'"[^"\n]*"|-?\d[\d._e-]*|true|false|null|\[[^][]*\]|\{[^{}]*\}')


def mutated(content, generator):
    for _ in range(generator.choice([1, 1, 2, 4])):
        at, how = generator.randrange(len(content) + 1), generator.randrange(8)
        at = at // 20 if generator.random() < 0.3 else at  # headers deserve more than their share
        lines, found = content.split(b"\n"), VALUE.search(content, at)
        if how < 3 and found:
            other = VALUE.search(content, generator.randrange(len(content)))
            content = (
                content[: found.start()]
                + (other[0] if other and how else generator.choice(ODD))
                + content[found.end() :]
            )
        elif how == 3:
            content = content[:at] + bytes([generator.randrange(256)]) + content[at + 1 :]
        elif how == 4:
            content = content[:at] + content[at + generator.choice([1, 5, 10**6]) :]
        else:
            line = lines.pop(generator.randrange(len(lines)))
            for _ in range(how - 5):
                lines.insert(generator.randrange(len(lines) + 1), line)
            content = b"\n".join(lines)
    return content


def check_record(path):
    game = load_game(path, seed=0)
    typed = [json.loads(line) for line in path.read_text().splitlines() if line.strip()]
    chances = [
        [" ".join(line["chance"].lower().split()) for line in lines if "chance" in line]
        for lines in (typed[1:], game.record()[1:])
    ]
    assert chances[0] == chances[1][: len(chances[0])]
    game.save(path)
    assert load_game(path).history.tolist() == game.history.tolist()
    assert load_game(path).variations == game.variations


def check_board_file(path):
    batch = make_batch("zoo", 2, seed=0, board=path)
    batch.reset()
    assert all(np.isfinite(batch.step(batch.sample_actions()).observation).all() for _ in range(20))
    assert batch.ruleset.options["board"] in (None, check_board(tomllib.loads(path.read_text())))


def check_recipe(path):
    recipe = read_recipe(path, {})
    assert make_recipe(json.loads(json.dumps(recipe.as_dict()))) == recipe
    assert recipe.steps == tomllib.loads(path.read_text()).get("steps", 0)


def check_policy(path):
    position = played("zoo", 3)
    assert load_agent(path, "zoo").choose(position) in position.legal_moves()


def _record(name):
    return "".join(json.dumps(line) + "\n" for line in lines_of(name)[:25]).encode()


POLICY = DATA / "formats" / "policy-1"
CASES = {
    "okavango.jsonl": (lambda: _record("okavango-4-easy.jsonl.gz"), check_record),
    "small-board.jsonl": (lambda: _record("zoo-small-board.jsonl.gz"), check_record),
    "variations.jsonl": ((DATA / "formats" / "record-3-table.jsonl").read_bytes, check_record),
    "board.toml": (DEFAULT_BOARD.read_bytes, check_board_file),
    "recipe.toml": ((ROOT / "training" / "recipes" / "zoo.toml").read_bytes, check_recipe),
    "zoo.json": ((POLICY / "zoo.json").read_bytes, check_policy),
    "zoo.safetensors": ((POLICY / "zoo.safetensors").read_bytes, check_policy),
}


LONG_RUN = dict(zip(CASES, (8_000, 6_000, 6_000, 5_000, 35_000, 25_000, 15_000), strict=True))  # 100,000 in all


@pytest.mark.parametrize(
    ("name", "cases"),
    [(name, 150) for name in CASES] + [pytest.param(*case, marks=pytest.mark.slow) for case in LONG_RUN.items()],
)
def test_a_mutated_file_loads_correctly_or_is_refused_clearly(name, cases, tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    for path in POLICY.glob("zoo.*"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    (read, check), generator, messages = CASES[name], random.Random(f"{name}{cases}"), []
    content = read()
    for _ in range(cases):
        (tmp_path / name).write_bytes(mutated(content, generator))
        try:
            check(tmp_path / name)
        except InputError as error:
            messages.append(str(error))
    assert 0 < len(messages) < cases
    assert [message for message in messages if str(tmp_path) not in message or "\n" in message] == []
