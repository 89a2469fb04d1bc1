"""Which of an object's methods play, and what they are handed."""

import copy
import pickle

import numpy as np
import pytest
from torch import nn

from tests.agents.kinds import Acts, Chooses, Evaluates, Network, torch_agent
from tests.bots import Dicey, Moody
from tests.support import DATA, played
from zoogym.agents import AgentError, TorchAgent, as_search, load_agent
from zoogym.benchmarks import match
from zoogym.benchmarks.analysis import move_chances, play_games
from zoogym.envs import InputError, Positions, layout_of, load_game, new_game

ROWS = []


class Counts:
    def act(self, positions):
        ROWS.append(len(positions))
        return positions.action_mask().argmax(axis=1)


@pytest.mark.parametrize(("size", "least"), [(None, 200), (300, 150)])
def test_an_agent_gets_large_batches_up_to_the_batch_size(game, size, least):
    ROWS.clear()
    results = match(game, [Counts, "greedy"], 1000, **{"batch_size": size} if size else {})
    assert (np.mean(ROWS) >= least, max(ROWS) <= (size or 1024)) == (True, True)
    assert sum(ROWS) == results.timing.decisions[0]


def test_an_agent_that_remembers_plays_the_same_beside_batches_of_any_size():
    """These games are long, so their logs grow at other moments in a larger job."""
    first, second = (match("zoo", [Moody, Acts], 8, batch_size=size, max_rounds=70).rows for size in (1, 1024))
    assert (first["decisions"].max() > 512, np.array_equal(first, second)) == (True, True)


def test_an_agent_with_its_own_generator_plays_the_same_on_workers_and_after_a_stop(tmp_path):
    settings = {"games": 256, "batch_size": 16, "max_rounds": 4}
    first = match("zoo", [Dicey, "greedy"], out=tmp_path, **settings)
    for path in sorted(tmp_path.glob("chunks/*"))[21:]:
        path.unlink()
    assert np.array_equal(match("zoo", [Dicey, "greedy"], out=tmp_path, workers=2, **settings).rows, first.rows)
    assert first.replay(200).round == first.games.rounds[200]
    with pytest.raises(InputError, match="batch_size 16 there, 32 here"):
        match("zoo", [Dicey, "greedy"], out=tmp_path, **settings | {"batch_size": 32})


class Looks:
    """It keeps all that it is handed, and plays ahead on it."""

    seen = []  # noqa: RUF012

    def act(self, positions):
        actions = positions.action_mask().argmax(axis=1)
        self.seen.append(pickle.dumps(positions))
        positions[:] = positions.step(actions).sample()
        return actions


def test_positions_hold_nothing_of_the_real_luck_and_playing_ahead_changes_nothing():
    openings, records = set(), set()
    for seed in (0, 1):
        Looks.seen.clear()
        (game,) = play_games("zoo", [Looks, "greedy"], 1, seed=seed, max_rounds=3)
        (plain,) = play_games("zoo", [lambda _, mask: mask.argmax(), "greedy"], 1, seed=seed, max_rounds=3)
        assert game.record()[1:] == plain.record()[1:]
        openings.add(Looks.seen[0])
        records.add(str(game.record()))
    assert (len(openings), len(records)) == (1, 2)


class OtherAct(Chooses):
    def act(self, observation):
        raise AssertionError


class AlsoActs:
    def choose(self, game):
        raise AssertionError

    def act(self, positions):
        return Acts().act(positions)


class Searcher(TorchAgent):
    def act(self, positions):
        assert len(super().act(positions)) == len(positions)
        return Acts().act(positions)


class ModuleThatActs(nn.Module):
    def act(self, positions):
        return Acts().act(positions)


@pytest.mark.parametrize(
    "make",
    [OtherAct, AlsoActs, lambda: Searcher(Network("zoo"), "zoo"), ModuleThatActs],
)
def test_the_method_that_is_meant_plays(make):
    expected = match("zoo", [Chooses, "greedy"], 4, max_rounds=5).rows
    assert np.array_equal(match("zoo", [make(), "greedy"], 4, max_rounds=5).rows, expected)


def test_a_loaded_agent_stands_for_the_users_object():
    own = Chooses()
    loaded = load_agent(own, "zoo")
    loaded.depth = 3
    loaded.choose = lambda game: game.legal_moves()[-1]
    assert (own.depth, copy.deepcopy(loaded).depth, load_agent(loaded, "zoo") is loaded) == (3, 3, True)
    assert loaded.act(Positions.of(new_game("zoo"))) == [new_game("zoo").action_mask().nonzero()[0][-1]]


class Minimax(Chooses):
    """Its `evaluate` is a helper of its own."""

    def evaluate(self, game):
        return len(game.legal_moves())


class CountsPawns(Chooses):
    def evaluate(self, positions):
        return len(positions)


@pytest.mark.parametrize("bot", [Minimax, CountsPawns])
def test_a_helper_named_evaluate_makes_no_judge(bot):
    late = played("okavango", 6, max_rounds=1)
    assert (move_chances(late, bot, rollouts=1).rollouts > 0).all()
    assert as_search(bot, "okavango").judge.name == "expert"
    with pytest.raises(InputError, match=r"cannot judge positions: it .*evaluate"):
        load_agent(bot, "okavango").evaluate(Positions.of(late))


def test_a_judge_for_one_size_of_table_is_a_judge_whatever_its_parameter_is_called():
    class ForFour(Chooses):
        def __call__(self):
            pass

        def evaluate(self, rows):
            return np.tile([0.1, 0.2, 0.3, 0.4], (len(rows), 1))

    assert load_agent(ForFour(), "zoo").evaluate(Positions.of(new_game("zoo", players=4)))[0, 3] == pytest.approx(0.4)


def test_no_other_method_plays_in_place_of_an_act_that_fails():
    class Broken(nn.Linear):
        def act(self, positions):
            return 1 / 0

    with pytest.raises(InputError, match=r"act\(positions\) failed its trial.*ZeroDivisionError"):
        load_agent(Broken(572, len(layout_of("zoo").actions)), "zoo")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda rows: np.zeros((rows, 2), int), r"must give one action for each row: .* not int64 of shape"),
        (lambda rows: np.zeros(rows), r"must give one action for each row: .* not float64"),
    ],
)
def test_an_answer_of_the_wrong_shape_is_named_as_such(answer, cause):
    class Wrong:
        def act(self, positions):
            return answer(len(positions))

    with pytest.raises(AgentError, match=f"^agent 'Wrong' {cause}"):
        load_agent(Wrong, "zoo").choose(new_game("zoo"))


def test_a_judge_alone_plays_and_advises_by_its_own_chances(game):
    judge = load_agent(Evaluates, game)
    for position in (played(game, moves, players=2) for moves in range(0, 60, 7)):
        children, _, actions = Positions.of(position).children()
        chances = Evaluates().evaluate(children)[:, position.seat]
        table = move_chances(position, Evaluates()).set_index("move").win_chance
        assert table[[position.move_of(action) for action in actions]].tolist() == pytest.approx(chances)
        assert judge.choose(position) == table.index[0] == position.move_of(actions[chances.argmax()])


@pytest.mark.parametrize("judge", [Evaluates, lambda: torch_agent("okavango")])
def test_a_users_judge_sees_a_win_within_the_turn(judge):
    game = load_game(DATA / "cases" / "okavango-win-in-one.jsonl")
    assert tuple(move_chances(game, judge()).iloc[0][["move", "win_chance"]]) == ("move e8 e9", 1)


def test_a_search_in_python_improves_on_its_guide():
    class Greedy:
        inner = load_agent("greedy", "okavango", 0)

        def act(self, positions):
            return self.inner.act(positions)

    search = load_agent("search(rollouts=60)", "okavango", 0)
    search.guide = Greedy()
    assert search.compiled_policy is None
    assert match("okavango", [search, "greedy"], 30).agents.low[0] > 0.5


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        (lambda rows: np.zeros(rows), r"of shape \(1, 3\)"),
        (lambda rows: np.full((rows, 3), -0.5), "from 0 to 1"),
        (lambda rows: np.full((rows, 3), np.nan), "from 0 to 1"),
        (lambda rows: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_chances_that_are_none_are_refused(result, cause):
    class Judge:
        def evaluate(self, positions):
            return result(len(positions))

    with pytest.raises(AgentError, match=cause):
        load_agent(Judge, "zoo").evaluate(Positions.of(new_game("zoo")))


def test_files_of_one_name_stay_apart_and_an_edit_takes_effect(tmp_path):
    def first_move(folder, index):
        (tmp_path / folder).mkdir(exist_ok=True)
        text = f"class Mine:\n    def choose(self, game):\n        return game.legal_moves()[{index}]\n"
        (tmp_path / folder / "mine.py").write_text(text)
        return load_agent(f"{tmp_path / folder}/mine.py:Mine", "zoo").choose(new_game("zoo"))

    assert [first_move("a", 0), first_move("b c", 1), first_move("a", 2)] == new_game("zoo").legal_moves()[:3]
    for name, cause in {
        "a/mine.py": "mine.py:Mine",
        "a/other.py:Mine": "No such file",
        "a/mine.py:X": "no attr",
    }.items():
        with pytest.raises(InputError, match=cause):
            load_agent(f"{tmp_path}/{name}", "zoo")


def test_openspiels_bots_play_in_any_seat_or_are_refused():
    pyspiel = pytest.importorskip("pyspiel")
    from open_spiel.python.bots.uniform_random import UniformRandomBot

    bot = UniformRandomBot(0, np.random.RandomState(0))
    assert match("zoo", [bot, "greedy", "greedy"], 3, max_rounds=3, prices={"lynx": 9000}).timing.decisions[0] > 3
    with pytest.raises(InputError, match=r"C\+\+ bots"):
        load_agent(pyspiel.make_uniform_random_bot(0, 0), "zoo")
