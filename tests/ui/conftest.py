import multiprocessing
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from tests.ui.driving import Board
from zoogym.cli.main import main

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def browser():
    if firefox := os.environ.get("ZOOGYM_FIREFOX"):
        with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
        return
    path = os.environ.get("ZOOGYM_CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip("there is no Chromium on PATH; install it, or set ZOOGYM_CHROMIUM to its path")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def boards(browser):
    opened = []

    def open_board(server, **settings):
        opened.append(Board(browser, **settings))
        return opened[-1].open(server)

    yield open_board
    for board in opened:
        board.page.close()
    assert [problem for board in opened for problem in board.problems] == []


@contextmanager
def serving(folder, *arguments, opens=False):
    """The command as a user runs it."""
    command = [sys.executable, "-m", "zoogym.cli", "play", *arguments, "--browser"]
    if not opens:
        command.append("--no-open")
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            port, secret = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/([\w-]{32})/", address).groups()
            yield SimpleNamespace(process=process, address=address, port=int(port), secret=secret)
        finally:
            process.kill()


def _run_command(arguments, folder, environment, output):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(output.fileno(), sys.stdout.fileno())
    main(arguments)


@pytest.fixture
def serve(tmp_path):
    """Starts `zoogym play ... --browser` in the test's folder. Each is forked, which spares it the imports."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "zoogym.cli.play", "zoogym.ui.web.server"])
    processes = []

    def start(*arguments):
        reader, writer = context.Pipe(duplex=False)
        command = ["play", *arguments, "--browser", "--no-open"]
        process = context.Process(target=_run_command, args=(command, tmp_path, dict(os.environ), writer))
        process.start()
        processes.append(process)
        writer.close()
        with reader, open(reader.fileno(), closefd=False) as output:
            return SimpleNamespace(process=process, address=output.readline().strip())

    yield start
    for process in processes:
        process.kill()
        process.join()
