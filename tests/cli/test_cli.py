import json

import pytest

from tests.support import DATA, lines_of, python, write_lines


def test_match_prints_shares_and_writes_records(cli, tmp_path):
    found = cli("match", "zoo", "greedy", "random", "--games", 5, "--record", "games", "--legal", "--json").json
    assert (found["games"], found["options"]["players"]) == (6, 2)
    assert [(agent["name"], agent["win_share"]) for agent in found["agents"]] == [("greedy", 1), ("random", 0)]
    assert 0 < found["agents"][0]["interval"][0] < 1 == found["agents"][0]["interval"][1]
    paths = sorted((tmp_path / "games").glob("*.jsonl"))
    assert len(paths) == 6
    assert all("legal" in json.loads(path.read_text().splitlines()[1]) for path in paths)
    assert cli("replay", paths[0], "--json").json["rewards"] == [1, -1]
    again = cli("match", "zoo", "greedy", "random", "--games", 5, "--record", "one", "--legal", "--only", 3, "--json")
    assert (tmp_path / again.json["record"]).read_text() == paths[3].read_text()


def test_options_take_numbers_words_and_truth_values(cli):
    flags = ["--option", "safe_homes=False", "--option", "variant=easy", "--option", "draw = 2"]
    options = cli("match", "okavango", "greedy", "greedy", "--games", 2, "--json", *flags).json["options"]
    assert (options["safe_homes"], options["variant"], options["draw"]) == (False, "easy", 2)


def test_what_an_agent_prints_stays_out_of_the_json(cli):
    result = cli("match", "zoo", "tests.bots:Moody", "random", "--games", 2, "--option", "max_rounds=2", "--json")
    assert result.json["games"] == 2
    assert "thinking" in result.err


def test_replay_accepts_an_unfinished_record_and_names_a_wrong_line(cli, tmp_path):
    lines = lines_of("okavango-default.jsonl.gz")[:30]
    assert "pushes a straight log" in cli("replay", write_lines(tmp_path / "part.jsonl", lines)).out
    lines[20] = {"move": "move a1 i9"}
    assert "line 21" in cli("replay", write_lines(tmp_path / "wrong.jsonl", lines), status=2).err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("dance", "No such command"),
        ("match chess greedy greedy", "'chess' is not one of"),
        ("match zoo greedy", "2 to 200 agents"),
        ("match zoo greedy gredy", "unknown agent 'gredy'"),
        ("match okavango random random random random random", "5 for at most 4 players"),
        ("match zoo random random --option players=3", "2 for 3 players"),
        ("match zoo random random --option players", "NAME=VALUE"),
        ("match zoo random random --option colour=red", "unknown option"),
        ("match zoo random random --games 0", "games must be"),
        ("match zoo random random --games many", "not a valid integer"),
        ("match zoo random random --seed -1", "seed must be"),
        ("match zoo random random --legal", "needs --record"),
        ("match zoo random random --precision 2", "precision must be"),
        ("tournament zoo random random --workers 0", "workers must be"),
        ("tournament zoo random random --out taken/below", "cannot write in this folder"),
        ("tournament zoo random random --out .", "already holds other files"),
        ("tournament zoo random random --csv .", "it is a folder"),
        ("replay nowhere.jsonl", "cannot read it"),
        ("train", "name a game"),
        ("train zoo --minutes 0", "--minutes"),
        ("train zoo --out run --opponents nobody", "unknown agent"),
        ("train zoo --out run --device warp", "device 'warp'"),
        ("train zoo --out taken", "cannot write in this folder"),
        ("train --out run --resume", "holds no run"),
        ("exploit zoo greedy --set house_opponents=expert", "house_opponents cannot be set"),
        ("exploit zoo greedy --set odd_share=0.2", "odd_share cannot be set"),
        ("exploit zoo nobody", "unknown agent"),
        ("bench --threads 256", "--threads would do nothing above"),
        ("bench --players 5", "players must be"),
    ],
)
def test_a_mistake_gives_one_line_and_status_2(cli, tmp_path, arguments, cause):
    (tmp_path / "taken").touch()
    result = cli(*arguments.split(), status=2)
    assert cause in result.err.splitlines()[-1]
    assert result.err.count("zoogym: ") == 1 + result.err.count("zoogym: compiling")
    assert result.out == ""


def test_bench_reports_every_figure(cli, tmp_path):
    flags = "--players 2 --batch 64 --seconds 0 --rounds 1 --no-starts --soak 20000 --chart speed.png --save speed.json"
    assert "rules alone" in cli("bench", "okavango", "--no-interfaces", *flags.split()).out
    (figures,) = json.loads((tmp_path / "speed.json").read_text())["games"]
    assert figures["bytes"]["output"] == 592 * 4 + 261 + 8 + 2 * 4 + 2
    assert min(*figures["learner"].values(), *figures["batches"][0].values(), figures["aec"]) > 0
    assert (tmp_path / "speed.png").read_bytes().startswith(b"\x89PNG")


def test_the_base_install_needs_no_torch(tmp_path):
    code = """
import sys
sys.modules.update(dict.fromkeys(["torch", "stable_baselines3", "sb3_contrib", "ray"]))
from zoogym.cli.main import main
assert main(["--help"]) == 0
assert main(["tournament", "zoo", "pretrained", "greedy", "--games", "6", "--out", "out"]) == 0
assert main(["replay", sys.argv[1]]) == 0
assert main(["train", "zoo"]) == main(["match", "zoo", "random", "random", "--ray", "local"]) == 2
"""
    errors = python(code, DATA / "records" / "zoo-2.jsonl.gz", cwd=tmp_path).stderr
    assert "[train]" in errors
    assert "[ray]" in errors
