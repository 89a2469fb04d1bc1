"""How long a person waits at the board: `python -m tests.ui.measure_waits`. It is a benchmark, and no test."""

import itertools
import shutil
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.ui.conftest import BROWSERS, serving
from tests.ui.driving import Board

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


def measured(board, record, has_hints):
    """A person with hints waits for them before each move."""

    def read_hints(_game=None):
        if has_hints:
            board.page.wait_for_selector(".hints button")

    if has_hints:
        board.page.get_by_role("button", name="hints").click()
    read_hints()
    board.page.evaluate(STOPWATCH)
    board.play_on(record, read_hints)
    return {kind: waits for kind, waits in board.page.evaluate("waits").items() if waits}


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, BROWSERS))))
        for (game, champions), hints in itertools.product((("okavango", 1), ("zoo", 2)), ("off", "on")):
            record = Path(folder, f"{game}-{hints}.jsonl")
            with serving(folder, game, *["champion"] * champions, "--seed", "1", "--save", record) as server:
                board = Board(browser).open(server)
                for kind, waits in measured(board, record, hints == "on").items():
                    usual, long, longest = np.percentile(waits, [50, 95, 100]).round().astype(int)
                    print(f"{game}, hints {hints}, {kind}: median {usual} ms, 95% within {long}, longest {longest}")
