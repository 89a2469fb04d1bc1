"""A position's money is bounded, so that an auction ends soon, and play never passes the bound."""

import re

import numpy as np
import pytest

from zoogym.envs import InputError, Positions, new_game
from zoogym.envs.zoo.view.position import can_describe


def rich(cash, players=3, **seat):
    return {"seats": [{"cash": cash, **seat}, *[{}] * (players - 1)]}


@pytest.mark.parametrize("cash", [10**10, 10**8, 10**15])
def test_cash_for_an_endless_auction_is_refused(cash):
    with pytest.raises(InputError, match="cash"):
        new_game("zoo", position=rich(cash))


@pytest.mark.parametrize(("players", "options"), [(2, {}), (3, {"auction_every": 0})])
def test_where_nobody_can_outbid_another_a_fortune_is_allowed(players, options):
    assert new_game("zoo", position=rich(10**10, players), **options).state.zoos[0].cash == 10**7


@pytest.mark.parametrize("players", [2, 3])
def test_a_game_that_starts_at_the_limits_can_be_set_up_again_at_any_turn(players):
    options = {"grants": {"small": 60_000, "medium": 60_000, "grand": 60_000}, "max_rounds": 40, "auction_every": 5}
    with pytest.raises(InputError) as caught:
        new_game("zoo", position=rich(9 * 10**10, players), **options)
    most = int(re.search(r"may have ([\d,]+)", str(caught.value))[1].replace(",", ""))
    position = rich(most, players)
    position["seats"][1] = {"debt": 10**10, "guides": 1000, "route": "asia cw"}
    game, generator, cash = new_game("zoo", 0, position=position, **options), np.random.default_rng(0), []
    while not game.over:
        if can_describe(Positions.of(game).state)[0]:
            cash.append(1000 * int(new_game("zoo", position=game.position()).state.zoos["cash"].sum()))
        game.play(generator.choice(game.legal_moves()))
    assert max(cash) > most
