"""The board's server. It listens on loopback, and answers only a page that has the secret in its address."""

import gc
import json
import re
import secrets
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from zoogym.envs.render.scripts import legible
from zoogym.runtime.errors import InputError
from zoogym.runtime.files.reading import parse_json_object
from zoogym.runtime.interrupts import stoppable, uninterrupted
from zoogym.ui.page import web_page
from zoogym.ui.web import BOARD, missing, script
from zoogym.ui.web.board import StaleError, WebBoard
from zoogym.ui.web.thinking import cause_of

try:
    import uvicorn
    from starlette.applications import Starlette
    from starlette.concurrency import run_in_threadpool
    from starlette.requests import ClientDisconnect, Request
    from starlette.responses import HTMLResponse, Response
    from starlette.routing import Route
except ImportError as error:
    raise missing(error.name) from None

HOST = "127.0.0.1"
MOST_BYTES = 1 << 17
LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?")  # any port, as a tunnel may have another
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
REDIRECT = """<!doctype html><title>zoogym</title><meta http-equiv="refresh" content="0; url={address}">
<a href="{address}">Open the board</a>
"""
REFUSED = """<!doctype html><title>zoogym</title><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><body style="font: 16px/1.4 system-ui, sans-serif; margin: 2em">
<p>The board cannot be shown, as {refusal}.</p>
<p>Your games are saved. On the board, <b>new game</b> lists those that are unfinished.</p>
"""


def _answer(content: dict[str, Any], status: int = 200) -> Response:
    return Response(json.dumps(content, separators=(",", ":")), status, HEADERS, "application/json")


def _refusal(request: Request, secret: str) -> str:
    """The Host keeps out a name that has been pointed at this machine, and the Origin another site's script."""
    host = request.headers.get("host", "")
    if not LOOPBACK.fullmatch(host):
        return "this server answers only to its own address"
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return "this server answers only its own page"
    given = request.path_params["path"].partition("/")[0]
    if not secrets.compare_digest(given.encode(errors="replace"), secret.encode()):
        return "this address is of an earlier run; use the one that zoogym play printed last"
    return ""


async def _body(request: Request) -> bytes | None:
    """None if it is too large."""
    body = b""
    async for part in request.stream():
        body += part
        if len(body) > MOST_BYTES:
            return None
    return body


def application(board: WebBoard, secret: str) -> Starlette:
    page = web_page("zoogym", script(*BOARD) + "\nservedBoard();", connects=True)

    async def respond(request: Request) -> Response:
        if refusal := _refusal(request, secret):
            if request.method != "POST":  # a person reads it, as in a tab that was left open
                return HTMLResponse(REFUSED.format(refusal=refusal), 403, HEADERS)
            return _answer({"error": refusal}, 403)
        if request.method != "POST":
            return HTMLResponse(page, headers=HEADERS)
        try:
            if (body := await _body(request)) is None:
                return _answer({"error": f"a request has at most {MOST_BYTES:,} bytes"}, 413)
            return _answer(await run_in_threadpool(board.handle, parse_json_object(body.decode())))
        except (InputError, UnicodeDecodeError, ClientDisconnect) as error:
            return _answer({"error": legible(str(error))}, 409 if isinstance(error, StaleError) else 400)
        except Exception as error:  # or the page would say that the server is gone
            return _answer({"error": cause_of(error)}, 500)

    return Starlette(routes=[Route("/{path:path}", respond, methods=["GET", "POST"])])


@contextmanager
def _opened_in_browser(address: str) -> Iterator[None]:
    """Through a private file that redirects, as every user of the machine can read a browser's command line."""
    with tempfile.TemporaryDirectory(prefix="zoogym-", ignore_cleanup_errors=True) as folder:
        page = Path(folder, "board.html")
        page.touch(0o600)
        page.write_text(REDIRECT.format(address=address), "utf-8")
        threading.Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()
        yield


def serve(board: WebBoard, port: int, opens: bool, say: Callable[[str], None]) -> None:
    """Until it is interrupted."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}; choose another --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a body waits 40 ms behind its headers
    secret = secrets.token_urlsafe(24)
    port = listener.getsockname()[1]
    settings = {
        "log_level": "critical",
        "lifespan": "off",
        "ws": "none",
        "proxy_headers": False,
        "server_header": False,
    }
    server = uvicorn.Server(uvicorn.Config(application(board, secret), timeout_graceful_shutdown=1, **settings))  # type: ignore[arg-type]
    gc.freeze()  # or now and then a move waits while the collector goes through every imported library
    address = f"http://{HOST}:{port}/{secret}/"
    try:
        with stoppable(), _opened_in_browser(address) if opens else nullcontext():
            say(address)
            server.run([listener])
    finally:
        with uninterrupted(), board.lock:
            board.kept_session.save()
            board.close()
        with suppress(OSError):
            if whereabouts := board.kept_session.whereabouts():
                say(whereabouts)
