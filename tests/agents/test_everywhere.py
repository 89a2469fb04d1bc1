"""Every kind of agent at the wrapper, and one of each way of playing in every place that takes an agent."""

import json

import gymnasium
import numpy as np
import pytest

from tests.agents import kinds
from tests.support import pick, played, python
from zoogym.agents import SearchAgent, as_search, load_agent
from zoogym.agents.zoo.habit import Habit
from zoogym.benchmarks import match, tournament
from zoogym.benchmarks.analysis import Replay, move_chances, play_games, sweep
from zoogym.envs import InputError, Positions, new_game
from zoogym.training import collect, make_vec_env
from zoogym.training.recipe import make_recipe
from zoogym.training.train import train

SHORT = {"players": 2, "max_rounds": 2}
PLACES = {}
# Past the wrapper, agents differ only in this: compiled or not, asked by games or by batches, a judge or not.
REPRESENTATIVES = ["built in", "choose and reset", "choose_batch", "TorchAgent"]


class Case:
    def __init__(self, kind, game, files, folder, cli):
        self.kind, self.game, self.folder, self.cli = kind, game, folder, cli
        self.agent = kinds.KINDS[kind](game, files)
        kinds.MADE["agent"] = self.agent
        self.name = self.agent if isinstance(self.agent, str) else "tests.agents.kinds:agent"
        self.judges = kind in kinds.JUDGES
        self.position = new_game(game, 1, **SHORT)

    def check_moves(self, game, seat):
        """Those of that seat are the agent's own."""
        again, agent, compared = new_game(self.game, chance="manual", **game.options), self.loaded(), 0
        for line in game.record()[1:]:
            if line.get("seat") == seat:
                assert agent.choose(again) == line["move"]
            compared += line.get("seat") == seat
            if "end" not in line:
                again.play(line.get("move") or line["chance"])
        assert compared

    def loaded(self):
        return load_agent(self.agent, self.game, 0)


def place(*games, for_kinds=REPRESENTATIVES):
    return lambda function: PLACES.setdefault(function.__name__, (function, games, for_kinds))


@place("okavango", "zoo", for_kinds=kinds.KINDS)
def by_itself(case):
    agent, games = case.loaded(), [played(case.game, moves, players=2) for moves in (0, 9, 30)]
    actions = agent.act(Positions.of(games))
    moves = [game.move_of(action) for game, action in zip(games, actions, strict=True)]
    assert moves == [agent.choose(game) for game in games]
    if case.judges:
        assert agent.evaluate(Positions.of(games)).sum(axis=1) == pytest.approx(1)
    else:
        with pytest.raises(InputError, match="cannot judge"):
            agent.evaluate(Positions.of(games))


@place("zoo", for_kinds=kinds.KINDS)
def a_match_at_any_batch_size(case):
    results = [match(case.game, [case.agent, "greedy"], 8, batch_size=size, **SHORT) for size in (1, 3, 1024)]
    assert results[0].games.equals(results[1].games)
    assert results[0].games.equals(results[2].games)
    case.check_moves(results[2].replay(3), 1)


@place("okavango", for_kinds=kinds.KINDS)
def a_tournament_that_resumes(case):
    def play():
        return tournament(case.game, [case.agent, "greedy", "random"], 6, out=case.folder / "out", **SHORT)

    first = play()
    *kept, lost = sorted(case.folder.glob("out/chunks/*"))
    stamps = [path.stat().st_ino for path in kept]
    lost.unlink()
    assert play().games.equals(first.games)
    assert [path.stat().st_ino for path in kept] == stamps


@place("okavango", "zoo")
def studies_and_data(case):
    case.check_moves(play_games(case.game, [case.agent, "greedy"], 2, **SHORT)[0], 0)
    data = collect(case.game, ["greedy", case.agent], 30, **SHORT)
    assert (data.action_mask[np.arange(30), data.action].all(), set(data.seat)) == (True, {0, 1})
    row = sweep(case.game, case.agent, "greedy", games=4, **SHORT).iloc[0]
    assert row.win_share == match(case.game, [case.agent, "greedy"], 4, **SHORT).agents.win_share[0]


@place("okavango", "zoo")
def environments(case):
    generator = np.random.default_rng(0)
    env = gymnasium.make(f"zoogym/{case.game.title()}-v0", opponents=case.agent, seat=0, **SHORT)
    info, is_over = env.reset(seed=0)[1], False
    while not is_over:
        *_, terminated, truncated, info = env.step(pick(info["action_mask"], generator))
        is_over = terminated or truncated
    case.check_moves(env.unwrapped.game, 1)
    envs = make_vec_env(case.game, 3, seed=0, variants=[{}, {"max_rounds": 3}], **SHORT)
    envs.reset()
    envs.set_attr("opponents", [case.agent])
    assert sum(envs.step(pick(envs.action_masks(), generator))[2].sum() for _ in range(40)) > 6


@place("okavango")
def training(case):
    tiny = {"game": case.game, "options": SHORT, "widths": [8], "num_envs": 4, "evaluation_games": 2}
    tiny |= {"opponents": [case.name], "imitate": case.name, "imitation_steps": 8, "steps": 48}
    for method, own in {"ppo": {"rollout_steps": 4, "minibatch": 16}, "lookahead": {}}.items():
        train(make_recipe(tiny | own | {"method": method}), case.folder / method)
        (found,) = json.loads((case.folder / method / "result.json").read_text())["evaluations"]
        assert (found["opponent"], found["games"]) == (case.name, 2)


@place("okavango")
def exploit(case):
    settings = [f"--set={setting}" for setting in ("num_envs=4", "widths=8", "evaluation_games=2")]
    found = case.cli("exploit", case.game, case.name, "--steps", 16, "--option", "max_rounds=2", *settings, "--json")
    assert (found.json["opponent"], found.json["games"]) == (case.name, 2)


@place("zoo")
def a_habit(case):
    case.check_moves(match("zoo", [Habit(case.agent, {}), "greedy"], 2, **SHORT).replay(0), 0)
    habit = Habit(case.agent, {"*": "route africa ccw"})
    assert habit.choose(case.position) == "route africa ccw"
    assert habit.can_judge == case.judges


@place("okavango", "zoo", for_kinds=[*REPRESENTATIVES, "evaluate"])
def search(case):
    search = as_search(case.agent, case.game)
    search.rollouts = 4
    assert isinstance(search, SearchAgent)
    late = played(case.game, 4, players=2, max_rounds=1)
    assert sorted(found.move for found in search.analyse(late)) == sorted(late.legal_moves())
    roles = [f"guide='{case.name}'"] + [f"guide=greedy, judge='{case.name}'"] * case.judges
    for role in roles:
        results = match(case.game, [f"search({role}, rollouts=4, horizon=1)", "greedy"], 2, players=2, max_rounds=1)
        assert results.timing.decisions[0] > 0


@place("okavango", "zoo")
def advice(case):
    game = match(case.game, ["expert", "greedy"], 2, players=2, max_rounds=1).replay(0)
    shown = Replay(game)
    last = next(found for step in range(len(shown.steps))[::-1] if not (found := shown.game_at(step)).over)
    table = move_chances(last, case.agent, rollouts=None if case.judges else 1)
    assert (sorted(table.move), table.win_chance.between(0, 1).all()) == (sorted(last.legal_moves()), True)


@place("zoo")
def a_judged_replay(case):
    game = match(case.game, ["expert", "greedy"], 2, players=2, max_rounds=1, offers_per_turn=0).replay(0)
    judged = Replay(game, case.agent).judgement
    assert np.sum(list(judged.chances.values()), axis=1) == pytest.approx(1)


@place("okavango")
def hints(case):
    case.patch.setattr("builtins.input", lambda prompt, typed=iter(["hint", "quit"]): next(typed))  # noqa: B008
    record = case.folder / "late.jsonl"
    late = played(case.game, 6, players=2, max_rounds=1)
    late.notes["agents"] = ["human", "human"]
    late.save(record)
    assert "wins " in case.cli("play", "--resume", record, "--hint", case.name).out


@place("okavango", "zoo")
def luck(case):
    if not case.judges:
        with pytest.raises(InputError, match="cannot judge"):
            match(case.game, ["greedy", "random"], 2, adjust_luck=case.agent)
        return
    own, usual = (match(case.game, ["greedy"] * 2, 4, adjust_luck=one, **SHORT).games for one in (case.agent, True))
    assert own.luck_0.to_numpy() == pytest.approx(-own.luck_1.to_numpy(), abs=1e-5)
    assert not np.allclose(own.luck_0, usual.luck_0)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return tmp_path_factory.mktemp("agents")


@pytest.mark.parametrize(
    ("where", "name", "kind"),
    [(where, name, kind) for where, (_, games, for_kinds) in PLACES.items() for name in games for kind in for_kinds],
)
def test_an_agent_works_in_a_place(where, name, kind, files, tmp_path, cli, monkeypatch):
    case = Case(kind, name, files, tmp_path, cli)
    case.patch = monkeypatch
    PLACES[where][0](case)


ELSEWHERE = """
import pathlib, sys
import pytest
from tests.agents import kinds
from zoogym.benchmarks import tournament

agents = {}
for kind, make in kinds.KINDS.items():
    try:
        agents[kind] = make("okavango", pathlib.Path(sys.argv[1]))
    except pytest.skip.Exception:
        pass
settings = {"workers": 2} if sys.argv[2] == "workers" else {"ray": "local", "workers": 2}
here, there = (
    tournament("okavango", agents, 240, max_rounds=2, adjust_luck=kinds.Evaluates(), **own).games
    for own in ({}, settings)
)
print(here.equals(there), here.agent_0.nunique() == len(agents))
"""


@pytest.mark.parametrize("where", ["workers", pytest.param("ray", marks=pytest.mark.slow)])
def test_every_kind_plays_the_same_in_other_processes(where, files):
    if where == "ray":
        pytest.importorskip("ray")
    assert python(ELSEWHERE, files, where).stdout == "True True\n"
