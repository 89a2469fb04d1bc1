"""What a page asks of a notebook's board, asked without one."""

import time


def ask(widget, request):
    sent = []
    widget.send = sent.append
    widget._handle_custom_msg({"number": 7, "request": request}, [])
    (message,) = sent
    assert message["number"] == 7
    return message["answer"]


def _as_a_page(widget, request):
    """It says what it has already, which spares the board most of the drawing."""
    last = getattr(widget, "last_shown", {})
    answer = ask(widget, request | {"stamp": last.get("stamp"), "known": last.get("picture", [])})
    if "error" in answer:
        return answer
    widget.last_shown = answer if "at" in answer else last | answer
    return widget.last_shown


def settled(widget):
    """What the page shows once no agent or judge is thinking."""
    while (shown := _as_a_page(widget, {"do": "look"}))["isBusy"]:
        time.sleep(0.002)
    return shown


def do(widget, action, **details):
    return _as_a_page(widget, {"do": action, "at": settled(widget)["at"], **details})
