"""Remakes the pictures of the games beside this file: python docs/images/make_images.py

The picture of the browser needs Playwright, from the extra `dev`, and Chromium.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from zoogym.agents import load_agent
from zoogym.benchmarks.analysis import Replay, play_games
from zoogym.envs import Game, new_game

FOLDER = Path(__file__).parent


def game_in_round(name: str, agents: list[str], round_number: int, seed: int) -> Game:
    """At seat 0's first decision of that round."""
    game = new_game(name, seed, players=len(agents))
    players = [load_agent(agent, name, seed) for agent in agents]
    while game.round < round_number or game.seat != 0:
        game.play(players[game.seat].choose(game))
    return game


def draw_still(name: str, round_number: int) -> None:
    game = game_in_round(name, ["champion"] * 4, round_number, seed=3)
    Image.fromarray(game.picture()).save(FOLDER / f"{name}.png", optimize=True)


def draw_animation(name: str, frames: int) -> None:
    (game,) = play_games(name, ["expert"] * 4, 1, seed=3)
    Replay(game).to_gif(FOLDER / f"{name}.gif", frames=frames, width=864, seconds=0.6)


def photograph_board(address: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 860})
        page.goto(address)
        page.wait_for_selector("button.choice")
        page.get_by_role("button", name="hints", exact=True).click()
        page.wait_for_selector(".hints button")
        page.wait_for_selector("text=win chances if")
        page.screenshot(path=FOLDER / "board.png")


def draw_browser() -> None:
    game = game_in_round("okavango", ["level(4)", "level(4)"], round_number=7, seed=1)
    game.notes["agents"] = ["human", "level(4)"]
    command = [sys.executable, "-m", "zoogym.cli", "play", "--resume", "game.jsonl", "--browser", "--no-open"]
    with tempfile.TemporaryDirectory() as folder:
        game.save(Path(folder, "game.jsonl"))
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                photograph_board(server.stdout.readline().strip())
            finally:
                server.terminate()


if __name__ == "__main__":
    draw_still("okavango", round_number=7)
    draw_still("zoo", round_number=25)
    draw_animation("okavango", frames=100)
    draw_animation("zoo", frames=70)
    draw_browser()
