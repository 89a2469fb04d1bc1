"""What a state remembers of the answers to offers."""

from tests.envs.zoo.test_rules import Table
from tests.support import played
from zoogym.envs import Positions
from zoogym.envs.positions import positions_of
from zoogym.envs.vector.openings import make_openings
from zoogym.envs.zoo.components import ANIMALS


def forgotten(positions):
    rows = positions.state_bytes().copy()
    rows[:, positions.ruleset.spec.position_size :] = 0
    return positions_of(positions.ruleset, rows)


def test_it_keeps_each_seats_extremes_and_refusals_in_a_row():
    table = Table(30, ["bear bear", "lynx lynx moose"], offers=3)
    table.zoos[1].cash = 30
    for cash, answer in ((1000, "reject"), (4000, "reject")):
        table.do("trade 1", "give nothing", "take lynx", f"cash {cash}", answer)
    answers = table.state.memory[1]
    assert (answers.refused, answers.taken, answers.most_refused) == (2, 0, 4 - ANIMALS["lynx"] // 2)
    assert answers.refusals.tolist() == [2, 0, 0, 0, 0, 0]
    table.do("trade 1", "give bear", "take nothing", "cash -20000", "accept")
    assert (answers.refused, answers.taken, answers.least_taken) == (2, 1, ANIMALS["bear"] + 3 - 20)
    assert not answers.refusals.any()
    assert not table.state.memory[0].refused


def test_an_offer_that_is_called_off_is_no_refusal():
    table = Table(30, ["bear bear", "lynx lynx"], offers=1).do("trade 1", "give bear", "take lynx", "cancel")
    assert not table.state.memory["refused"].any()


def test_it_is_no_part_of_a_position():
    game = played("zoo", 300)
    assert game.state.memory["refused"].any()
    assert Positions.of(game).keys() == forgotten(Positions.of(game)).keys()
    assert not game.ruleset.fields(make_openings("zoo", {}, starts=game).rows[0]).memory["refused"].any()
