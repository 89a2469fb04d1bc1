"""How long a person waits at the board, early and late in a game. It is a benchmark, and no test.

`python -m tests.ui.measure_waits` measures every case, and `... zoo 200 on` one: the game, the round and the hints.
"""

import itertools
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.ui.conftest import BROWSERS, serving
from tests.ui.driving import Board
from zoogym.agents import load_agent
from zoogym.envs import new_game

CASES = [("okavango", "1"), ("okavango", "150"), ("zoo", "1"), ("zoo", "200")]
MOVES = 60  # in each case
# In the page's own clock, from a click: to the frames in which the move shows, the person may go on, and hints show.
STOPWATCH = """() => {
  const root = document.querySelector(".zoogym");
  let [clicked, isShown, unhinted] = [0, false, 0];
  window.waits = { move: [], reply: [], hints: [] };
  const note = (kind, since) => requestAnimationFrame(() => waits[kind].push(performance.now() - since));
  root.addEventListener("click", (event) => event.target.closest(".plays") && ([clicked, isShown] = [event.timeStamp, false]), true);
  new MutationObserver(() => {
    if (clicked) unhinted = clicked;
    if (unhinted && root.querySelector(".hints button")) {
      note("hints", unhinted);
      unhinted = 0;
    }
    if (!clicked) return;
    if (!isShown) note("move", clicked);
    if (root.querySelector("button.choice")) {
      if (isShown) note("reply", clicked);
      clicked = 0;
    }
    isShown = true;
  }).observe(root, { attributeFilter: ["data-at"] });
}"""  # noqa: E501


def games_in_round(name, number):
    """Random moves lead there, as better ones would end the game first."""
    for seed in itertools.count():
        game, player = new_game(name, seed), load_agent("random", name, seed)
        while not game.over and (game.round < number or game.seat != 0):
            game.play(player.choose(game))
        if not game.over:
            game.notes["agents"] = ["human", *["champion"] * (game.players - 1)]
            yield game


def measure(board, record, has_hints, waits):
    """A person with hints waits for them before each move."""
    moves = itertools.count(len(waits["move"]))

    def has_enough(_game):
        if has_hints:
            board.page.wait_for_selector(".hints button")
        return next(moves) >= MOVES

    if has_hints:
        board.page.get_by_role("button", name="hints").click()
        board.page.wait_for_selector(".hints button")
    board.page.evaluate(STOPWATCH)
    board.play_on(record, has_enough)
    for kind, more in board.page.evaluate("waits").items():
        waits[kind] += more


def waits_of(browser, folder, name, number, hints):
    waits = defaultdict(list)
    games = games_in_round(name, int(number))
    while len(waits["move"]) < MOVES - 1:
        record = Path(folder, "game.jsonl")
        next(games).save(record)
        with serving(folder, "--resume", record, "--seed", "1") as server:
            board = Board(browser).open(server)
            measure(board, record, hints == "on", waits)
            board.page.close()
    return {kind: some for kind, some in waits.items() if some}


if __name__ == "__main__":
    cases = [sys.argv[1:]] if sys.argv[1:] else [(*case, hints) for case in CASES for hints in ("off", "on")]
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, BROWSERS))))
        for name, number, hints in cases:
            for kind, waits in waits_of(browser, folder, name, number, hints).items():
                usual, long = np.percentile(waits, [50, 95]).round().astype(int)
                case = f"{name} from round {number}, hints {hints}"
                print(f"{case}, {kind}: median {usual} ms, 95% of {len(waits)} within {long}")
