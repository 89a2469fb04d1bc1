"""The board in a real JupyterLab."""

import os
import socket
import subprocess
import sys
import time

import pytest

from tests.ui.driving import Board, moves_in


@pytest.mark.slow
def test_the_widget_in_jupyterlab(browser, tmp_path):
    nbformat = pytest.importorskip("nbformat")
    cells = [
        'from zoogym.ui import play\nboard = play("okavango", "champion", seed=1, save="mine.jsonl")\nboard',
        "print('played', board.game.record()[2])",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "board.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=test"]
    flags += ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    flags += ["--LabApp.extension_manager=readonly"]
    homes = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    variables = os.environ | homes | {"PATH": f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"}
    with subprocess.Popen([sys.executable, "-m", "jupyterlab", *flags], cwd=tmp_path, env=variables) as lab:
        try:
            while not list((tmp_path / "RUNTIME").glob("jpserver-*.json")) and lab.poll() is None:
                time.sleep(0.2)
            board = Board(browser, viewport={"width": 1500, "height": 1100})
            board.page.goto(f"http://127.0.0.1:{port}/lab/tree/board.ipynb?token=test")
            # Not the toolbar's indicator: it is idle before there is a kernel, and running a cell then asks for one.
            board.page.wait_for_selector("#jp-main-statusbar :text('(ipykernel) | Idle')")
            board.page.locator(".jp-Cell .cm-content").first.click()
            board.page.keyboard.press("Shift+Enter")
            move = board.page.locator("button.spot").first.get_attribute("data-move")
            board.play(move)
            board.page.locator(".jp-Cell .cm-content").nth(1).click()
            board.page.keyboard.press("Shift+Enter")
            assert move in board.page.locator(".jp-OutputArea-output pre", has_text="played").inner_text()

            board.page.get_by_title("Restart the kernel", exact=False).first.click()
            board.page.get_by_role("button", name="Confirm Kernel Restart").click()
            board.page.wait_for_selector(".is-silent .message:has-text('run this cell again')")
            board.page.wait_for_selector("#jp-main-statusbar :text('(ipykernel) | Idle')")
            board.page.locator(".jp-Cell .cm-content").first.click()
            board.page.keyboard.press("Shift+Enter")
            board.page.wait_for_selector(".zoogym:not(.is-silent) .account :text('Lion pushes')")
            assert moves_in(tmp_path / "mine.jsonl")[0] == move
        finally:
            lab.terminate()
