import numpy as np
import pytest

from tests.agents.test_agents import as_game
from tests.agents.test_first_lookahead import trace_of
from tests.envs.zoo.test_rules import ALL, ALL_BUT_BEAR, Table
from tests.support import SMALL_BOARD, played, python
from zoogym.agents import load_agent, save_policy
from zoogym.agents.arena import Arena, Fixtures
from zoogym.agents.judging.wins import sure_wins
from zoogym.agents.loading.catalogue import PRETRAINED
from zoogym.agents.search.planning.policy import planning_parts
from zoogym.benchmarks import match
from zoogym.benchmarks.champions import self_play_report
from zoogym.envs import InputError, Positions, new_game
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import spec_of
from zoogym.envs.okavango.state import INSERT
from zoogym.envs.positions import positions_of
from zoogym.envs.vector.openings import Openings
from zoogym.envs.zoo import moves


def trace(game, agents, count, **options):
    ruleset, numbers = Ruleset(game, {"players": len(agents)} | options), np.arange(count)
    lineups = np.tile(np.arange(len(agents)), (count, 1))
    seated = [load_agent(agent, game, 0) for agent in agents]
    return trace_of(Arena(Openings([ruleset]), seated, Fixtures(lineups, numbers, numbers), 9, logged=True).play())


def ends_of_turn(position):
    """Every position in which the deciding seat's turn can end, and whether each is its win."""
    seat, found = position.seat[0], []
    while len(position):
        children = position.children()[0]
        found.append(children[children.seat < 0])
        children = children[children.seat >= 0]
        position = children[np.unique(children.state_bytes(), axis=0, return_index=True)[1]]
    ends = positions_of(position.ruleset, np.concatenate([part.state_bytes() for part in found]))
    return ends, ends.rewards[:, seat] > 0


def test_it_is_small_and_plays_without_torch(game):
    assert sum(path.stat().st_size for path in PRETRAINED.glob(f"{game}-champion.*")) < 3_000_000
    code = "import sys; sys.modules['torch'] = None; from zoogym.benchmarks import match\n"
    assert python(code + f"print(match('{game}', ['champion', 'random'], 4).agents.wins[0])").stdout == "4\n"


def test_it_beats_the_expert(game):
    assert (
        match(game, ["champion", "expert"], 100, **{"offers_per_turn": 0} if game == "zoo" else {}).agents.low[0] > 0.5
    )


@pytest.mark.parametrize("name", ["champion", "champion(temperature=3)", "champion(depth=2)"])
def test_it_plays_lawfully_under_any_house_rules(game, name):
    generator = np.random.default_rng(0)
    for _ in range(3 if "depth" in name else 12):
        options = planning_parts(spec_of(game)).training.house_rules(generator) | {"max_rounds": 12}
        agents = [name, *["random", name] * 3][: options["players"]]
        assert (trace(game, agents, 1, **options).states.seat[-1:] == -2).all()


def test_its_depth_is_a_setting(game):
    deep, usual = load_agent("champion(depth=2)", game), load_agent("champion", game)
    positions = Positions.of([played(game, count) for count in (20, 40, 60)])
    assert deep.fingerprint != usual.fingerprint
    assert 0 < np.abs(deep.evaluate(positions) - usual.evaluate(positions)).max() < 0.2
    for name in ("champion(depth=0)", "champion(depth=9)", "pretrained(depth=2)", "champion(rollouts=3)"):
        with pytest.raises(InputError, match=r"depth|rollouts"):
            load_agent(name, game)


@pytest.mark.parametrize("options", [{}, {"variant": "medium", "draw": 2}, {"variant": "easy", "safe_homes": False}])
def test_it_and_the_proof_see_every_win_within_a_turn(options):
    """From the last turns of experts, who miss some."""
    games = trace("okavango", ["expert", "expert"], 12, **options)
    champion = load_agent("champion", "okavango")
    last_round = np.repeat(games.states.round_number[games.ends], np.diff([-1, *games.ends]))
    rounds_left = last_round - games.states.round_number
    wins = 0
    for row in np.flatnonzero((games.states.phase == INSERT) & (rounds_left < 3)):
        start = positions_of(games.ruleset, games.rows[row : row + 1])
        can_win = ends_of_turn(start)[1].any()
        position = start.game(0, chance="manual")
        while position.seat not in (None, -1):
            position.play(champion.choose(position))
        assert (position.winners == [start.seat[0]]) == can_win
        assert sure_wins(games.ruleset, start.state_bytes())[0] == can_win
        wins += can_win
    assert wins >= 12


def test_its_filter_loses_next_to_nothing_against_every_whole_turn():
    games = trace("okavango", ["champion"] * 2, 12)
    champion = load_agent("champion", "okavango")
    losses = []
    for row in np.flatnonzero(games.states.phase == INSERT)[::5]:
        start = positions_of(games.ruleset, games.rows[row : row + 1])
        if (start.children()[0].state.phase != 0).all():  # no rival has a choice of squares to put a pawn back on
            best = champion.evaluate(ends_of_turn(start)[0])[:, start.seat[0]].max()
            losses.append(best - champion.evaluate(start)[0, start.seat[0]])
    assert len(losses) > 15
    assert min(losses) > -1e-4
    assert np.mean(losses) < 0.001


def test_it_makes_few_offers_and_sees_them_through():
    codes = trace("zoo", ["champion"] * 3, 12).codes
    offers = ((codes > moves.TRADE) & (codes < moves.ACTIONS)).sum()
    assert offers > 0
    assert (codes == moves.REJECT).sum() < 12 * 10
    assert moves.CANCEL not in codes


def test_it_does_not_pester_a_seat_that_never_trades():
    assert (
        trace("zoo", ["champion", "expert(margin=100)", "expert(margin=100)"], 12).codes == moves.REJECT
    ).sum() < 12 * 10


def lot(cash, lacking):
    """The last seat's turn ends the round, and its spare bear goes to auction."""
    seats = [
        {"animals": [name for name in ALL.split() if name not in lacks], "cash": 1000 * own}
        for lacks, own in zip(lacking, cash, strict=True)
    ]
    seats.append({"animals": ["bear", "bear"], "route": "asia cw", "square": 26})
    game = new_game("zoo", position={"round": 10, "turn": 2, "seats": seats}, offers_per_turn=0, chance="manual")
    game.play("dice 6")
    return game


def test_it_outbids_a_rival_that_would_win_by_the_lot():
    game, champion = lot([20, 9], [["tiger", "lion"], ["bear"]]), load_agent("champion", "zoo")
    while "bid" in game.legal_moves():
        game.play(champion.choose(game) if game.seat == 0 else "bid")
    assert (game.over, game.state.zoos[0]["cards"][0]) == (False, 2)


def test_it_keeps_the_card_that_would_make_a_rival_win():
    table = Table(30, [ALL_BUT_BEAR, "bear " + ALL.removesuffix(" koala echidna")], at=26, offers=1, players=2)
    offer = table.do("trade 1", "give nothing", "take bear", "cash 30000")
    assert load_agent("champion", "zoo").choose(as_game(offer)) == "reject"


def test_it_knows_other_boards_and_prices():
    assert match("zoo", ["champion", "pretrained", "pretrained"], 90, board=SMALL_BOARD).agents.low[0] > 1 / 3
    seats = [
        {"animals": ALL_BUT_BEAR.split()[2:], "cash": 3000},
        {"animals": ["bear", *ALL.split()[3:-1]], "cash": 3000},
    ]
    chances = [
        load_agent("champion", "zoo").evaluate(
            Positions.of(new_game("zoo", position={"seats": seats}, prices={"bear": price}))
        )[0, 0]
        for price in (1000, 5000, 20000)
    ]
    assert chances == sorted(chances, reverse=True)


def test_a_plan_has_one_chance_for_each_seat():
    game = new_game("zoo", seed=1)
    chances = load_agent("champion", "zoo").best_lines(game, 1, False)[0].chances.seats[: game.players]
    assert (chances.min() > 0, sum(chances)) == (True, pytest.approx(1))


def test_it_tells_rich_seats_apart():
    def chance(own, rivals):
        lacking = {"animals": ALL_BUT_BEAR.split()}
        seats = [lacking | {"cash": own}, lacking | {"cash": rivals}, {"animals": ["bear"] * 3}]
        game = new_game("zoo", position={"round": 50, "seats": seats}, board=SMALL_BOARD)
        return load_agent("champion", "zoo").evaluate(Positions.of(game))[0, 0]

    assert chance(300_000, 200_000) > chance(200_000, 300_000) + 0.1


def test_the_report_on_its_own_games(game):
    report = self_play_report(game, 30, 3000)
    tenths = report["tenths"]
    assert (report["missed_wins"], report["refused_offers_a_game"] > 0) == (0, game == "zoo")
    assert tenths.happened.iloc[0] < 0.2 < 0.8 < tenths.happened.iloc[-1]


def test_confidence_scales_the_log_odds_and_is_saved(game, tmp_path):
    plain, modest = load_agent("champion", game), load_agent("champion", game)
    plain.confidence, modest.confidence = 1, 0.5
    save_policy(modest, tmp_path)
    loaded, opening = load_agent(tmp_path, game), Positions.of(new_game(game, chance="manual", players=2))
    assert loaded.fingerprint == modest.fingerprint != plain.fingerprint
    full, half = (np.diff(np.log(agent.evaluate(opening)[0])).item() for agent in (plain, loaded))
    assert half == pytest.approx(full / 2, rel=1e-3) != 0
    with pytest.raises(InputError, match="confidence"):
        modest.confidence = 0
