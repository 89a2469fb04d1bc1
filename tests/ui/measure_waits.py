"""How long a person waits at the board: `python -m tests.ui.measure_waits`. It is a benchmark, and no test."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.ui.conftest import BROWSERS, serving
from tests.ui.test_board import Board

# In the page's own clock, from a click: to the frame that shows the move, and to the one in which the person may go on.
STOPWATCH = """() => {
  const root = document.querySelector(".zoogym");
  let [clicked, isShown] = [0, false];
  window.waits = { move: [], reply: [] };
  const note = (kind, since) => requestAnimationFrame(() => waits[kind].push(performance.now() - since));
  root.addEventListener("click", (event) => event.target.closest(".plays") && ([clicked, isShown] = [event.timeStamp, false]), true);
  new MutationObserver(() => {
    if (!clicked) return;
    if (!isShown) note("move", clicked);
    if (root.querySelector("button.choice")) {
      if (isShown) note("reply", clicked);
      clicked = 0;
    }
    isShown = true;
  }).observe(root, { attributeFilter: ["data-at"] });
}"""  # noqa: E501

if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, BROWSERS))))
        for game, champions in (("okavango", 1), ("zoo", 2)):
            record = Path(folder, f"{game}.jsonl")
            with serving(folder, game, *["champion"] * champions, "--seed", "1", "--save", record) as server:
                board = Board(browser).open(server)
                board.page.evaluate(STOPWATCH)
                board.play_on(record)
                for kind, waits in board.page.evaluate("waits").items():
                    usual, long, longest = np.percentile(waits, [50, 95, 100])
                    print(f"{game}, {kind}: median {usual:.0f} ms, 95% within {long:.0f}, longest {longest:.0f}")
