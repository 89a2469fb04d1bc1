"""A habit changes the moves that its rule names, in the way that it names, and no others."""

import copy
import functools
import re
import warnings
import zlib
from fnmatch import fnmatchcase
from operator import itemgetter

import numpy as np
import pytest

from tests.agents import kinds
from tests.envs.stepping import positions_from_play
from tests.support import pick, random_policy
from zoogym.agents import AgentError, Habit, load_agent
from zoogym.agents.habits.functions import ask_prefer
from zoogym.benchmarks import match
from zoogym.benchmarks.analysis import events, play_games
from zoogym.envs import InputError, Positions, layout_of, new_game
from zoogym.envs.core.player import Request
from zoogym.envs.game import history_of
from zoogym.envs.okavango.view.position import describe
from zoogym.envs.positions import positions_of
from zoogym.envs.zoo.components import SPECIES_NAMES
from zoogym.envs.zoo.moves import TRADE
from zoogym.training import make_vec_env

GAMES = ["okavango", "zoo"]
HOMES = "a[1289]|b[19]|h9|i[4-689]|[def][19]"  # the start and goal squares of three players
AVOIDED = {"okavango": ["insert north *", "move * ?[37]", "place b*"], "zoo": ["trade *", "plane", "route a*", "pay"]}


@functools.cache
def decisions(game, count=300):
    played = play_games(game, ["random", "expert", "expert"], 6, max_rounds=40)
    traces = [history_of(one).trace for one in played]
    rows = np.concatenate([trace.rows[trace.decisions] for trace in traces])
    return positions_of(played[0].ruleset, rows[:: len(rows) // count].copy())


def actions_of(agent, positions):
    return agent.decide(Request.without_past(positions, np.arange(len(positions)) * 0x1E3779B97F4A7C15 >> 3))


def moves_of(agent, positions):
    return [positions.game(row).move_of(action) for row, action in enumerate(actions_of(agent, positions))]


def is_like(move, patterns):
    return any(fnmatchcase(move, pattern) for pattern in patterns)


def counts_of(game, habit, games=12, **options):
    frame = events(play_games(game, {"habit": habit, "plain": "expert"}, games, **options))
    return frame.query("agent == 'habit'"), frame.query("agent == 'plain'")


@pytest.mark.parametrize("game", GAMES)
def test_a_move_has_the_name_that_the_game_gives_it(game):
    positions, names = decisions(game), []
    ask_prefer(lambda effects: names.extend(effects.move.tolist()) or np.zeros(len(effects)), positions)
    assert names == [move for row in range(len(positions)) for move in positions.game(row).legal_moves()]


@pytest.mark.filterwarnings("ignore:agent")
@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize(
    "name", ["random", "greedy", "expert", "pretrained", "sparring", "level(2)", "search(rollouts=4)"]
)
def test_an_avoided_move_is_played_only_if_all_are_and_other_moves_stand(game, name):
    positions = decisions(game, 100)
    plain = moves_of(load_agent(name, game), positions)
    changed = moves_of(Habit(name, avoid=AVOIDED[game]), positions)
    assert changed != plain
    for row, (usual, move) in enumerate(zip(plain, changed, strict=True)):
        others = [legal for legal in positions.game(row).legal_moves() if not is_like(legal, AVOIDED[game])]
        assert move in others if others and is_like(usual, AVOIDED[game]) else move == usual


@pytest.mark.parametrize("game", GAMES)
def test_a_networks_second_choice_is_its_best_logit_among_the_others(game):
    positions, policy = decisions(game), random_policy(game)
    logits = policy.logits(positions.observation())
    habit = Habit(policy, avoid=AVOIDED[game])
    for row, action in enumerate(actions_of(habit, positions)):
        position = positions.game(row)
        others = [position.action_of(move) for move in position.legal_moves() if not is_like(move, AVOIDED[game])]
        assert logits[row, action] == pytest.approx(logits[row, others].max(), abs=1e-4)


def test_the_expert_that_avoids_trades_plays_as_if_there_were_none():
    positions = decisions("zoo", 1000)
    positions = positions[np.isin(positions.facts().phase, ["route", "travel"])]
    states = positions.state
    states.offers_left[:] = 0
    without = positions_of(positions.ruleset, states.view(np.uint8).reshape(len(positions), -1))
    for name in ("expert", "sparring"):
        agent = load_agent(name, "zoo")
        found = actions_of(Habit(agent, avoid="trade *"), positions)
        would_trade = actions_of(agent, positions) > TRADE
        rows = would_trade & (positions.facts().phase == "travel")  # routes that are as good are told apart by noise
        assert rows.any()
        assert np.array_equal(found[rows], actions_of(agent, without)[rows])


def test_the_experts_second_route_is_for_the_species_that_it_lacks():
    lacks = {"tiger", "elephant", "rhinoceros", "koala"}
    zoos = [{"animals": [name for name in SPECIES_NAMES if name not in lacks], "cash": 40_000}, {}]
    game = new_game("zoo", players=2, offers_per_turn=0, position={"seats": zoos})
    assert "asia" in load_agent("expert", "zoo").choose(game)
    assert Habit("expert", avoid=["route *asia*", "route world *"]).choose(game).startswith("route australia c")


def test_a_champions_second_choice_is_the_move_that_it_judges_best():
    champion = load_agent("champion-2", "okavango")
    game = new_game("okavango", seed=3)
    while game.round < 6 or not game.legal_moves()[0].startswith("insert"):
        game.play(champion.choose(game))
    river = champion.choose(game).split()[1]
    others = [game.action_of(move) for move in game.legal_moves() if river not in move]
    chances = champion.chances_after(Positions.of([game] * len(others)), np.array(others))[:, game.seat]
    assert Habit(champion, avoid=f"insert {river} *").choose(game) == game.move_of(others[chances.argmax()])


@pytest.mark.parametrize("kind", kinds.KINDS)
@pytest.mark.filterwarnings("ignore:.*every legal move")
def test_every_kind_of_agent_can_avoid_moves(kind, tmp_path):
    positions = decisions("zoo", 30)
    habit = Habit(kinds.KINDS[kind]("zoo", tmp_path), avoid=["route *a*", "roll"])
    assert not [move for move in moves_of(habit, positions) if is_like(move, ["route *a*", "roll"])]


def test_an_agent_with_memory_is_asked_once_for_each_decision_and_sees_only_the_other_moves():
    asked = []

    class Last:
        def reset(self):
            pass

        def choose(self, game):
            asked.append(game.legal_moves())
            return game.legal_moves()[-1]

    results = match("zoo", [Habit(Last(), avoid="trade *"), "greedy"], 2, max_rounds=8)
    assert len(asked) == results.timing.decisions[0] > 16
    assert not [move for moves in asked for move in moves if "trade" in move]


def test_an_agent_that_ignores_the_list_gets_a_drawn_move_and_a_warning():
    class Stubborn:
        def choose(self, game):
            return "roll"

    game = new_game("zoo", seed=0)
    game.play("route asia cw")
    with pytest.warns(UserWarning, match="could not rank"):
        assert Habit(Stubborn(), avoid="roll").choose(game) in ("car", "plane")
    with pytest.raises(AgentError, match="'roll' is not legal"):
        Habit(Stubborn(), avoid="route asia *").choose(new_game("zoo"))


def test_a_condition_limits_the_rule():
    own, plain = counts_of("zoo", Habit("expert", {"pay": "pass"}, when=lambda facts: facts.price > 8000))
    bought = own.query("event == 'buy'")
    loans = own.query("event == 'loan'").set_index(["game", "step"]).index
    assert bought.set_index(["game", "step"]).drop(loans, errors="ignore").price.max() == 8000
    assert plain.query("event == 'buy'").price.max() > 8000


def test_the_opening_of_a_trade_can_be_avoided_replaced_or_forced():
    own, plain = counts_of("zoo", Habit("expert", avoid="trade *"), 4)
    assert "approach" in set(plain.event) - set(own.event)
    own, _ = counts_of("zoo", Habit("expert", {"trade *": ["roll", "route *"]}), 4)
    assert "approach" not in set(own.event)
    with pytest.warns(UserWarning, match="no replacement"):  # and the games end, though it reopens whenever it may
        own, _ = counts_of("zoo", Habit("greedy", {"*": "trade *"}), 2, max_rounds=20, offers_per_turn=3)
    assert own.query("event == 'approach'").groupby(["game", "round"]).size().max() == 3


def test_okavangos_moves_can_be_replaced_inside_the_kernel():
    habit = Habit("expert", {("insert north *", "Insert  EAST *"): "insert south *"})
    assert habit.compiled_policy
    own, _ = counts_of("okavango", habit, 4, max_rounds=10)
    assert set(own.query("event == 'insert'").origin) == {"south", "west"}


@pytest.mark.parametrize("game", GAMES)
def test_prefer_is_handed_the_layouts_effects_under_their_names(game):
    positions = Positions.of(list(positions_from_play(game, "greedy", 150, players=3)))
    _, _, effects = positions.effects()
    for column, name in enumerate(layout_of(game).effects):
        _, _, handed = ask_prefer(itemgetter(name), positions)
        assert np.array_equal(handed, effects[:, column]), name


def test_prefer_picks_the_highest_score_and_leaves_ties_to_the_agent():
    positions = decisions("okavango")
    rows, actions, effects = positions.effects()
    chosen = actions_of(Habit("expert", prefer=lambda effects: effects.progress), positions)
    usual = actions_of(load_agent("expert", "okavango"), positions)
    for row in range(len(positions)):
        progress = effects[rows == row, 0]
        best = actions[rows == row][progress == progress.max()]
        assert chosen[row] == usual[row] if usual[row] in best else chosen[row] in best


def test_a_turn_never_ends_on_a_log():
    games = play_games("okavango", [Habit("expert", prefer=lambda effects: -effects.onto_log), "expert"], 8)
    traces = [history_of(game).trace for game in games[::2]]
    positions = positions_of(games[0].ruleset, np.concatenate([trace.rows for trace in traces]))
    facts = positions.facts(np.where(positions.seat < 0, positions.turn, positions.seat))
    assert facts.on_logs[facts.seat == 0].max() == 0 < facts.on_logs[facts.seat == 1].max()
    assert facts.distance[facts.seat == 0].min() < facts.distance[0]


def test_the_crocodile_goes_next_to_the_leader():
    pawns = [["a1", "b1", "a2"], ["h8", "i9", "h9"], ["f2", "a9", "b9"]]
    game = new_game("okavango", players=3, position={"round": 5, "pawns": pawns, "hand": ["crocodile"]})
    facts = Positions.of(game).facts()
    _, _, squares = ask_prefer(lambda effects: effects.squares_to_leader, Positions.of(game))
    assert (facts.leader.item(), squares.tolist()) == (2, [5, 1, 5, 7])  # from f2 to a3, g1, i7 and c9
    habit = Habit("greedy", prefer=lambda effects: -effects.squares_to_leader, when=lambda facts: facts.has_crocodile)
    assert habit.choose(game) == "insert east crocodile"


def test_the_squares_to_the_leader_are_counted_on_the_board_that_a_person_sees():
    positions = decisions("okavango")
    positions = positions[positions.facts().phase == "move"]
    rows, actions, squares = ask_prefer(lambda effects: effects.squares_to_leader, positions)
    for row, action, found in zip(rows, actions, squares, strict=True):
        game = positions.game(row)
        target = game.move_of(action).split()[-1]
        pawns = describe(game.state)["pawns"][positions[row].facts().leader.item()]
        exposed = [pawn for pawn in pawns if not re.fullmatch(HOMES, pawn)]
        steps = [max(abs(ord(pawn[axis]) - ord(target[axis])) for axis in (0, 1)) for pawn in exposed]
        assert found == (9 if target == "end" else min(steps, default=9))


def test_habits_nest():
    inner = Habit("expert", {"roll": "car"})
    with pytest.warns(UserWarning, match="no replacement"):
        own, _ = counts_of("zoo", Habit(Habit(inner, avoid="plane"), avoid="car"), 4, max_rounds=20)
    assert set(own.query("event == 'roll'").item) == {"foot"}


@pytest.mark.parametrize(
    ("habit", "reason"),
    [
        (lambda: Habit("expert", {"trade *": "pass"}), r"no replacement was legal.*'trade \d'. With avoid"),
        (lambda: Habit(Habit("expert", {"roll": "pay"}), {}), "no replacement was legal"),
        (lambda: Habit("expert", {"roll": "pay"}, when=lambda facts: True), "no replacement was legal"),
        (lambda: Habit("expert", avoid=["route *", "trade *"]), "every legal move was one to avoid"),
        (lambda: Habit("greedy", avoid="roll"), "could not rank"),
    ],
)
def test_it_warns_once_of_what_it_could_not_do(habit, reason):
    with pytest.warns(UserWarning, match=reason) as caught:
        match("zoo", [habit(), "expert"], 20, max_rounds=30)
    assert len({str(warning.message) for warning in caught}) == len(caught) <= 2


def test_it_is_silent_if_it_can_do_all():
    with warnings.catch_warnings(action="error"):
        match("zoo", [Habit("expert", {("car", "plane"): "roll"}), Habit("expert", avoid="trade *")], 10)


def test_a_habit_that_fits_both_games_plays_both():
    habit = Habit("expert", prefer=lambda effects: np.zeros(len(effects)), when=lambda facts: facts.round > 2)
    for game in GAMES:
        plain = match(game, ["expert", "greedy"], 4, max_rounds=20).rows
        assert np.array_equal(match(game, [habit, "greedy"], 4, max_rounds=20).rows, plain)
        assert len(habit.act(decisions(game))) == len(decisions(game))
    with pytest.raises(InputError, match="plays zoo, not okavango"):
        match("okavango", [Habit("expert", avoid="pay"), "expert"])


def dear(limit):
    return Habit("expert", avoid="pay", when=lambda facts: facts.price > limit)


def test_its_hash_covers_its_rule():
    habits = [dear(8000), dear(9000), Habit("expert", avoid="pay"), Habit("expert", avoid="bid"), Habit("expert")]
    habits += [Habit("expert", when=lambda facts: facts.cash > 1), Habit("expert", when=lambda facts: facts.cash > 2)]
    habits += [Habit("expert", {"trade 5": "roll"}), Habit("expert", {"trade 0": "roll"})]
    assert len({habit.fingerprint for habit in habits}) == len(habits)
    assert dear(8000).fingerprint == copy.deepcopy(habits[0]).fingerprint == habits[0].fingerprint


def test_a_released_habit_has_its_released_hash():
    habit = Habit("expert", {("car", "plane"): "roll", "*": ["pay", "route *+*"]}, "lynx")
    assert habit.fingerprint == "2727da0bf57532c5516a69b6bc13ca2c17b73a13dc83b708be242b4a07732ed2"


def test_it_plays_the_same_on_workers_and_a_stored_contest_knows_it(tmp_path):
    settings = {"games": 12, "max_rounds": 25}
    stored = match("zoo", [dear(4000), "expert"], out=tmp_path, **settings)
    assert np.array_equal(match("zoo", [dear(4000), "expert"], workers=2, batch_size=3, **settings).rows, stored.rows)
    assert np.array_equal(match("zoo", [dear(4000), "expert"], out=tmp_path, **settings).rows, stored.rows)
    with pytest.raises(InputError, match="holds a different match"):
        match("zoo", [dear(5000), "expert"], out=tmp_path, **settings)


def test_it_is_an_opponent_in_a_vector_environment():
    envs = make_vec_env("zoo", 8, seed=0, opponents=Habit("expert", avoid="plane", when=lambda facts: facts.round < 99))
    envs.reset()
    generator = np.random.default_rng(0)
    vehicles = set()
    for _ in range(30):
        envs.step(pick(envs.action_masks(), generator))
        positions = envs.positions()
        is_rival = np.arange(3) != positions.seat[:, None]
        vehicles |= set(positions.state.zoos.vehicle[:, :3][is_rival].tolist())
    assert vehicles == {0, 1}


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"avoid": "trad"}, r"no move of ZOO is like 'trad'; nearest: trade .*no move of Okavango"),
        ({"avoid": ["pay", "end"]}, "no move of ZOO is like 'end'"),
        ({"avoid": "move a1 j1"}, "no move of Okavango"),
        ({"avoid": 3}, "names moves as text"),
        ({"instead": "pay"}, "instead must be a dict"),
        ({"instead": {"pay": ["pass"] * 5}}, "at most 4 replacements"),
        ({"avoid": "end", "animal": "lynx"}, "Okavango has no animal"),
        ({"when": True}, "when must be a function of the facts"),
        ({"avoid": "pay", "when": lambda facts: facts.prize > 1}, "^when: ZOO has no fact 'prize'; nearest: price"),
        ({"avoid": "pay", "when": lambda facts: facts.animal == "tigre"}, "nearest: tiger"),
        ({"avoid": "pay", "when": lambda facts: facts.price}, "True or False for each of 7 positions.*int64"),
        ({"avoid": "pay", "when": lambda facts: (facts.price > 0)[:, None]}, r"shape \(7, 1\)"),
        ({"avoid": "pay", "when": lambda facts: None}, "not None"),
        ({"avoid": "pay", "when": lambda facts: facts.price > 1 and facts.cash > 1}, "in place of and"),
        ({"prefer": lambda effects: effects.cahs}, "ZOO has no effect 'cahs'; nearest: cash"),
        ({"prefer": lambda effects: 1}, "a number for each of"),
        ({"prefer": lambda effects: effects.cash * np.nan}, "NaN for the move 'route asia cw'"),
    ],
)
def test_a_faulty_rule_is_refused_when_it_is_made(rule, message):
    with pytest.raises(InputError, match=message):
        Habit("expert", **rule)


def test_a_condition_that_fails_later_names_the_agent():
    habit = Habit("expert", avoid="pay", when=lambda facts: facts.round > 1 // (20 - max(int(facts.round.max()), 19)))
    with pytest.raises(AgentError, match="'expert with a habit' cannot follow its rule: when raised ZeroDivisionError"):
        play_games("zoo", [habit, "expert"], 1)
    with pytest.raises(InputError, match="setting when would change nothing"):
        habit.when = None


@pytest.mark.filterwarnings("ignore:agent")
@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("name", ["expert", "pretrained", "champion", "champion-2(depth=1)", "search(rollouts=4)"])
def test_games_end_whichever_moves_are_left_to_the_agent(game, name):
    def a_scattered_half(effects):
        return np.array([zlib.crc32(move.encode()) % 2 for move in effects.move.tolist()])

    options = {"max_rounds": 14, "auction_every": 3, "offers_per_turn": 2} if game == "zoo" else {"max_rounds": 6}
    habits = [Habit(name, prefer=a_scattered_half), Habit(name, prefer=lambda effects: -a_scattered_half(effects))]
    assert all(played.over for played in play_games(game, habits, 2, **options))
