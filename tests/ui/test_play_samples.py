"""The manual's `zoogym play` commands, which wait for a person. Each runs until that person has made a move."""

import io
import re
import shlex
import sys

import pytest

from tests.samples import run_samples, shrunk
from tests.support import ROOT

DOCS = ROOT / "docs"
COMMANDS = [
    shlex.split(arguments, comments=True)
    for page in sorted(DOCS.rglob("*.md"))
    for arguments in re.findall(r"^zoogym play (.*)", page.read_text(), re.MULTILINE)
]


@pytest.mark.slow
def test_the_commands_run_with_the_first_tutorials_players(boards, serve, cli, monkeypatch):
    run_samples(shrunk((DOCS / "tutorials" / "first-player.md").read_text()))
    assert {"--browser" in arguments for arguments in COMMANDS} == {False, True}
    for arguments in COMMANDS:
        if "--browser" not in arguments:
            monkeypatch.setattr(sys, "stdin", io.StringIO("route asia cw\n"))
            assert "gets 8,000" in cli("play", *arguments).out
            continue
        server = serve(*arguments)
        assert server.address, arguments
        board = boards(server)
        if arguments == ["--browser"]:  # the page asks for the game
            board.press("start")
        board.button("hints").click()
        with board.changing():
            board.page.locator(".hints button").first.click()
        assert board.page.inner_text(".saved").startswith("saved as "), arguments
        server.process.kill()
        server.process.join()
