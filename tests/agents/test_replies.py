"""Reading the move from a reply, as language models write them."""

import pytest

from tests.support import played
from zoogym.agents.text.replies import UnclearReply, read_move
from zoogym.envs import new_game
from zoogym.envs.core.spec import spec_of

FACES = ["N", "NS", "NE", "NEW"]
LEGAL = {
    "buy": ("zoo", ["pay", "pass"]),
    "travel": ("zoo", ["roll", "car", "trade 1", "trade 2"]),
    "loan": ("zoo", ["pass", "borrow 5000", "borrow 10000"]),
    "cash": ("zoo", ["cancel", "cash -10000", "cash -1000", "cash 0", "cash 1000", "cash 5000", "cash 10000"]),
    "take": ("zoo", ["take tiger", "take bear", "take nothing"]),
    "route": ("zoo", new_game("zoo").legal_moves()),
    "insert": (
        "okavango",
        [f"insert {river} {face}" for river in ("north", "east") for face in FACES],
    ),
    "move": ("okavango", ["move a1 b2", "move b1 b2", "move a2 a3", "end"]),
}


def read(question, reply):
    game, moves = LEGAL[question]
    return read_move(reply, spec_of(game), moves)


@pytest.mark.parametrize(
    ("question", "reply", "move"),
    [
        # Spelling.
        ("buy", "  PAY.\n", "pay"),
        ("buy", '"pass"', "pass"),
        ("buy", "\u201cPass\u201d", "pass"),
        ("buy", "**Move:** `pay`", "pay"),
        ("buy", "## Move\n\n```text\npay\n```", "pay"),
        ("buy", "__pass__<|im_end|>", "pass"),
        ("buy", '{"reason": "To pass would lose the tiger.", "move": "pay"}', "pay"),
        ("buy", '```json\n{\n  "move": "pass",\n  "why": "I will pay later"\n}\n```', "pass"),
        ("buy", "To pay is dear. $\\boxed{\\text{pass}}$", "pass"),
        ("buy", "I could pass. <answer>pay</answer> Or else pass.", "pay"),
        ("buy", "1. pay", "pay"),
        ("loan", "Move: borrow 10,000", "borrow 10000"),
        ("loan", "I'll borrow $5 000.", "borrow 5000"),
        ("loan", "borrow 5k", "borrow 5000"),
        ("loan", "Borrow 10.000", "borrow 10000"),
        ("cash", "cash \u22121,000", "cash -1000"),
        ("cash", "Move: cash +5000", "cash 5000"),
        ("take", "I take the Tiger!", "take tiger"),
        ("take", "Answer: tiger", "take tiger"),
        ("travel", "Let's trade with player 2.", "trade 2"),
        ("travel", "I'll go by car.", "car"),
        ("route", "route South America + Asia, counter-clockwise", "route south_america+asia ccw"),
        ("route", "Move: north\\_america cw", "route north_america cw"),
        ("insert", "insert north EN", "insert north NE"),
        ("insert", "Insert into the **east** river: N-S", "insert east NS"),
        ("move", "Move: a1 b2", "move a1 b2"),
        ("move", "Move: move a1 -> b2", "move a1 b2"),
        ("move", "I move my cub from B1 to B2.", "move b1 b2"),
        ("move", "move a2-a3", "move a2 a3"),
        ("move", "I end my turn.", "end"),
        # One name inside another.
        ("cash", "cash 10000", "cash 10000"),
        ("cash", "I offer cash -10,000 here", "cash -10000"),
        ("route", "Route asia+africa CW", "route asia+africa cw"),
        ("route", "Route asia CCW", "route asia ccw"),
        ("insert", "Insert north NEW.", "insert north NEW"),
        ("insert", "Insert north N.", "insert north N"),
        ("travel", "My cards are scarce, so I carefully roll", "roll"),
        ("move", "In the end I want to defend, with move a1 b2", "move a1 b2"),
        # Reasoning that names other moves.
        ("buy", "If I pass, I lose the tiger. To pay costs 10,000.\n\nMove: pay", "pay"),
        ("buy", "<think>Move: pass. Or should I pay?</think>\npay", "pay"),
        ("buy", "Move: pay, because to pass would be a waste", "pay"),
        ("buy", "Move: pass\n\nI could pay, but then I would have nothing left.", "pass"),
        ("buy", "I could pay, but I will pass.", "pass"),
        ("buy", "I won't pay. Pass it is", "pass"),
        ("buy", "Rather than pass, pay", "pay"),
        ("buy", "Options:\n- pay: gets the tiger\n- pass: keeps the cash\n\nI choose to pass.", "pass"),
        ("buy", "**Pay**\nIt costs a lot.\n**Pass**\nIt is free.\nSo I'll pay.", "pay"),
        ("buy", "One may pay or pass here. The tiger is rare.\npay", "pay"),
        ("buy", "Pass.\n\nTo pay would leave me with nothing.", "pass"),
        ("buy", "Between pay and pass, **pass** keeps more cash.", "pass"),
        ("buy", "Pay is better than pass.", "pay"),
        ("buy", "The best move is to pay, although I might pass.", "pay"),
        ("buy", "I think that the best move is pass, as I could pay later.", "pass"),
        ("buy", "Move: pay (I pass on the next one)", "pay"),
        ("buy", "1. **pay** - I get the tiger.\n2. **pass** - I keep my cash.\n\nI need it, so I should pay.", "pay"),
        ("buy", "pay pay pay pay", "pay"),
        ("buy", "### Decision: pay or pass\nI need the tiger.\n> Move: pay", "pay"),
        ("buy", "Move: pay\nWait, I need the cash.\nMove: pass", "pass"),
        ("buy", "Answer: pay\nThat leaves little.\nFinal answer: pass", "pass"),
        ("buy", "Move: pay\nActually, pass would be a mistake.", "pay"),
        ("buy", "Worst move: pass\nBest move: pay", "pay"),
        ("buy", "This move is hard. The choice is between cash and a card. I will pay.", "pay"),
        ("travel", "I can't afford a plane, so roll.", "roll"),
        ("travel", "Move: car (then I roll two dice)", "car"),
        ("move", "I will move a1 b2, and then end.", "move a1 b2"),
        ("cash", "I have cash 5,000 and he has cash 0.\nMy move: cash 1000", "cash 1000"),
    ],
)
def test_the_answer_is_found(question, reply, move):
    assert read(question, reply) == move


@pytest.mark.parametrize(
    ("question", "reply", "fault"),
    [
        ("buy", "", "any of the legal moves"),
        ("buy", "The payment is passable.", "any of the legal moves"),
        ("buy", "I will not pay.", "any of the legal moves"),
        ("buy", "Pay is a bad idea.", "any of the legal moves"),
        ("buy", "Should I pay?", "any of the legal moves"),
        ("buy", "I could pass.", "any of the legal moves"),
        ("buy", "<think>I will pay, since", "any of the legal moves"),
        ("buy", "To pass is safe.\nMove: buy it", "any of the legal moves"),
        ("travel", "2", "any of the legal moves"),
        ("cash", "cash - 1000", "any of the legal moves"),
        ("buy", "With no tiger in my zoo I will pay. To pass keeps the cash.", "pay, pass"),
        ("buy", "I don't think that I should pay", "any of the legal moves"),
        ("buy", "pay or pass", "pay, pass"),
        ("buy", "pay pass", "pay, pass"),
        ("buy", "pay, pass", "pay, pass"),
        ("buy", "pay\npass", "pay, pass"),
        ("buy", "- **pay**: the tiger\n- **pass**: the cash", "pay, pass"),
        ("buy", "Move: pay/pass", "pay, pass"),
        ("buy", "Move: pay\nMove: pass", "pay, pass"),
        ("buy", "I will pay. I will pass.", "pay, pass"),
        ("buy", "I'll pay or pass.", "pay, pass"),
        ("buy", "Legal moves: pay, pass", "pay, pass"),
        ("buy", "Move: pay. Wait, maybe pass is safer.", "pay, pass"),
        ("travel", "I choose car and roll", "car, roll"),
        ("move", "move a1 b2 or move b1 b2", "move a1 b2, move b1 b2"),
        ("travel", "A car is slow.\nMove: plane", "'plane' is not a legal move"),
        ("cash", "cash 100000", "'cash 100000' is not a legal move"),
        ("cash", "cash 1,000,000", "'cash 1000000' is not a legal move"),
        ("cash", "cash 1000.5", "legal move"),
        ("take", "take lion", "'take lion' is not a legal move"),
        ("insert", "insert north NES", "'insert north nes' is not a legal move"),
        ("move", "I will move a1 c9, then end", "'move a1 c9' is not a legal move"),
        ("route", "route asia", "'route asia' is not a legal move"),
    ],
)
def test_nothing_is_guessed(question, reply, fault):
    with pytest.raises(UnclearReply, match=fault):
        read(question, reply)


def test_every_legal_move_is_read_among_the_others(game):
    for moves in range(0, 160, 4):
        legal = played(game, moves, seed=moves, players=4).legal_moves()
        for move in legal[:: 1 + len(legal) // 8]:
            for reply in (f"I choose '{move.upper()}'.", f"There are {', '.join(legal)}.\n**Move**: {move.title()}"):
                assert read_move(reply, spec_of(game), legal) == move
