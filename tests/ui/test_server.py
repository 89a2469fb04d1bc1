"""The board's guards, on a server of the test's own."""

import http.client
import json
import os
import signal
from contextlib import ExitStack
from pathlib import Path
from urllib.request import url2pathname

import psutil
import pytest

from tests.ui.conftest import serving
from tests.ui.driving import READY
from zoogym.envs import load_game


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "bot.py").write_text("open('imported', 'w')\n")
    with serving(folder, "zoo", "human", "expert(pace=1)", "--save", "game.jsonl", "--hint", "greedy") as running:
        running.folder = folder
        yield running


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as servers:
        yield lambda *arguments: servers.enter_context(serving(tmp_path, *arguments))


def ask(server, request=None, path=None, method="POST", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    body = json.dumps(request) if isinstance(request, dict) else request
    connection.request(method, path or f"/{server.secret}/", body, headers)
    response = connection.getresponse()
    content = response.read()
    connection.close()
    return response.status, json.loads(content) if content.startswith(b"{") else content


def at(server):
    return ask(server, {"do": "look"})[1]["at"]


def test_it_listens_on_loopback_alone(server):
    listening = [
        one.laddr for one in psutil.net_connections() if (one.pid, one.status) == (server.process.pid, "LISTEN")
    ]
    assert listening == [("127.0.0.1", server.port)]


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_it_needs_the_secret_and_its_own_host_and_origin(server, method):
    look, own = {"do": "look"}, f"localhost:{server.port}"
    assert ask(server, look, None, method, Host=own, Origin=f"http://{own}")[0] == 200
    for path in ("/", "/x/", f"/{server.secret[:-1]}/", f"/{server.secret}x/", f"/x/{server.secret}/", "/%C5%A1/"):
        status, answer = ask(server, look, path, method)
        assert (status, isinstance(answer, dict)) == (403, method == "POST")  # a tab that is reloaded gets a page
        assert "use the one that zoogym play printed last" in str(answer)
    for host in (
        "zoo.invalid",
        f"zoo.invalid:{server.port}",
        "localhost:1.invalid",
        f"localhost.invalid:{server.port}",
    ):
        assert ask(server, look, None, method, Host=host)[0] == 403
    for origin in ("null", "http://zoo.invalid", "http://127.0.0.1:1"):
        assert ask(server, look, None, method, Origin=origin)[0] == 403


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1:8000", "[::1]:8000", "localhost"])
def test_it_can_be_reached_through_a_tunnel_from_another_port(server, host):
    look = {"do": "look"}
    assert ask(server, look, Host=host, Origin=f"http://{host}")[0] == 200
    assert ask(server, look, "/", Host=host, Origin=f"http://{host}")[0] == 403
    assert ask(server, look, Host=host, Origin="http://localhost:8001")[0] == 403


def test_an_oversized_request_is_refused(server):
    large = json.dumps({"do": "look", "padding": "x" * 140_000}).encode()
    assert ask(server, large)[0] == ask(server, iter([large[:70_000], large[70_000:]]))[0] == 413


@pytest.mark.parametrize(
    "request_",
    [
        *(b"", b"{", b"[]", b"\xff", b"[" * 5000),
        *({}, {"do": []}, {"do": "exec"}, {"do": "look", "known": [[]]}, {"do": "peek"}, {"do": "peek", "key": "x"}),
        *({"do": "play", "moves": moves} for moves in ([], "roll", [3], ["roll"], ["route asia cw", "route asia cw"])),
        *({"do": "step", "step": step} for step in (-1, 10**9, "0", None)),
        *({"do": "entry", "entry": 0, "line": 7}, {"do": "refuse", "seat": 1, "on": True}, {"do": "hints", "on": []}),
        *(
            {"do": "undo"},
            {"do": "redo"},
            {"do": "delete"},
            {"do": "restore"},
            {"do": "promote"},
            {"do": "take over"},
            {"do": "new"},
            {"do": "new", "game": "zoo", "seats": []},
        ),
    ],
    ids=lambda request: str(request)[:50],
)
def test_a_malformed_or_illegal_request_changes_nothing(server, request_):
    before = at(server)
    status, answer = ask(server, request_ | {"at": before} if isinstance(request_, dict) else request_)
    assert (status, list(answer), at(server)) == (400, ["error"], before)


def test_the_page_names_no_path_and_no_module(server):
    game = {"do": "new", "at": at(server), "game": "zoo"}
    for agent in ("bot:Bot", "./game.jsonl", str(server.folder), "search(guide='bot:Bot')", "expert(pace=2)"):
        status, answer = ask(server, game | {"seats": ["human", agent]})
        assert (status, "the page cannot seat" in answer["error"]) == (400, True)
    for more in ({"options": {"board": "game.jsonl"}}, {"position": '[options]\nboard = "game.jsonl"'}):
        status, answer = ask(server, game | {"seats": ["human", "greedy"]} | more)
        assert (status, "board" in answer["error"], "game.jsonl:" in answer["error"]) == (400, True, False)
    assert not (server.folder / "imported").exists()
    assert (
        "expert(pace=1)"
        in next(form for form in ask(server, {"do": "forms"})[1]["forms"] if form["game"] == "zoo")["agents"]
    )


def test_a_stale_move_is_not_played_and_a_signal_loses_nothing(serve, unnamed_games):
    server = serve("zoo", "human", "human", "--hint", "greedy")
    move = {"do": "play", "moves": ["route asia cw"], "at": at(server)}
    assert [ask(server, move)[0], ask(server, move)[0], ask(server, move | {"moves": ["roll"]})[0]] == [200, 409, 409]
    (record,) = unnamed_games()
    server.process.send_signal(signal.SIGTERM)
    assert (server.process.wait(), server.process.stdout.read()) == (128 + signal.SIGTERM, f"saved as {record}\n")
    assert load_game(record).record()[1:] == [{"seat": 0, "move": "route asia cw"}]


def test_an_unforeseen_failure_is_named_and_the_server_goes_on(serve, tmp_path):
    breaking = "from zoogym.ui.web import showing\nshowing.peek = lambda *_: 1 / 0\n"
    (tmp_path / "bot.py").write_text(breaking + "class Bot:\n    def choose(self, game): return 'pass'\n")
    server = serve("zoo", "human", "bot:Bot")
    status, answer = ask(server, {"do": "peek", "key": "route asia cw", "at": at(server)})
    assert (status, answer) == (500, {"error": "ZeroDivisionError('division by zero')"})
    assert ask(server, {"do": "play", "moves": ["route asia cw"], "at": at(server)})[0] == 200


def test_a_port_that_is_taken_is_named(server, cli):
    assert (
        f"cannot listen on port {server.port}"
        in cli("play", "zoo", "greedy", "--browser", "--port", server.port, status=2).err
    )


def test_the_browser_is_given_a_private_file_that_leads_to_the_board(browser, tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "arguments")
    (tmp_path / "browser").write_text('#!/bin/sh\necho "$@" > arguments\n')
    (tmp_path / "browser").chmod(0o700)
    monkeypatch.setenv("BROWSER", str(tmp_path / "browser"))
    with serving(tmp_path, "zoo", "human", "human", "--hint", "greedy", opens=True) as server:
        given = (tmp_path / "arguments").read_text().strip()
        assert server.secret not in given
        file = Path(url2pathname(given.removeprefix("file://")))
        assert [path.stat().st_mode & 0o077 for path in (file, file.parent)] == [0, 0]
        with browser.new_page() as page:
            page.goto(given)
            page.wait_for_selector(READY)
            assert page.url == server.address
        server.process.terminate()
        server.process.wait()
    assert not file.parent.exists()
