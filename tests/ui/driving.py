"""A person at the board."""

import os
from contextlib import contextmanager

import pytest

from zoogym.agents import load_agent
from zoogym.envs import load_game

emulates = pytest.mark.skipif("ZOOGYM_FIREFOX" in os.environ, reason="Playwright cannot tap or darken a stock Firefox")
READY = "button.choice, .standing:visible"
DOUBLE_TAP = 450  # milliseconds, within which the board takes a further tap for a slip
PREVIEWED = ("insert", "route", "roll", "walk", "car", "plane")  # by a first tap


def resize(page, width, height):
    """A page hears of its new size only with its next frame, and one in a notebook's cell a frame later."""
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


class Board:
    """It plays as a person would. It fails the test if the page raises, or asks another host for anything."""

    def __init__(self, browser, **settings):
        self.page, self.problems = browser.new_page(**{"viewport": {"width": 1280, "height": 800}} | settings), []
        self.has_touch = settings.get("has_touch", False)
        self.page.set_default_timeout(90_000)  # a first move may have to compile
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or self.problems.append(sent.url))

    def open(self, server):
        self.page.goto(server.address)
        self.page.wait_for_selector(READY)
        return self

    @contextmanager
    def changing(self):
        before = self.page.get_attribute(".zoogym", "data-at")
        yield
        self.page.wait_for_selector(f'.zoogym:not([data-at="{before}"])')
        self.page.wait_for_selector(READY)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def touch(self, target):
        target.tap() if self.has_touch else target.click()

    def press(self, name):
        with self.changing():
            self.touch(self.button(name))

    def reach(self, move):
        """Opens what leads to a move, and gives its button."""
        target = self.page.locator(f'button[data-move="{move}"]')
        verb, *words = move.split()
        if verb == "route":
            for index, name in enumerate(words[0].replace("_", " ").title().split("+")):
                label = "round the world" if name == "World" else "then " * index + name
                self.touch(self.button(label))
        elif verb == "move":
            self.touch(self.button(f"the cub on {words[0]}"))
        while verb == "insert" and not target.count():
            self.touch(self.button("turn the tile (R)"))
        return target

    def play(self, move):
        with self.changing():
            target = self.reach(move)
            if self.has_touch and move.split()[0] in PREVIEWED:
                target.tap()
                self.page.wait_for_selector(".note:has-text('tap again')")
            self.touch(target)
        if self.has_touch:
            self.page.wait_for_timeout(DOUBLE_TAP)

    def play_by_keys(self, move):
        """With Tab, Enter and R alone."""
        keys = self.page.keyboard
        verb, *words = move.split()
        steps = [f'[aria-label="the cub on {words[0]}"]'] if verb == "move" else []
        if verb == "route":
            first, *second = words[0].replace("_", " ").title().replace("World", "round the world").split("+")
            steps = [
                f':is([aria-label="{first}"], :text-is("{first}"))',
                *(f':text-is("then {name}")' for name in second),
            ]
        while verb == "insert" and not self.page.locator(f'button[data-move="{move}"]').count():
            keys.press("r")
        keys.press("m")
        with self.changing():
            for step in (*steps, f'[data-move="{move}"]'):
                while not self.page.locator(f"button{step}:focus").count():
                    keys.press("Tab")
                keys.press("Enter")

    def offer(self, **terms):
        self.page.click("summary:has-text('make an offer')")
        for name, move in terms.items():
            self.page.select_option(f".offer [name={name}]", move)
        self.press("send the offer")

    def play_on(self, record, until=lambda game: False, by_keys=False):
        helper = load_agent("greedy", load_game(record).name, 0)
        while not (game := load_game(record)).over and not until(game):
            (self.play_by_keys if by_keys else self.play)(helper.choose(game))
        return game


def moves_in(record):
    return [line["move"] for line in load_game(record).record() if "move" in line]
