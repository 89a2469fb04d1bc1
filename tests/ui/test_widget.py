"""The notebook's board, without a browser."""

import pytest

from zoogym.ui import play
from zoogym.ui.web import showing

pytest.importorskip("anywidget")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # an unfinished game is kept there


def ask(widget, request):
    sent = []
    widget.send = sent.append
    widget._handle_custom_msg({"number": 7, "request": request}, [])
    (message,) = sent
    assert message["number"] == 7
    return message["answer"]


def test_a_move_is_played_once_and_the_game_is_a_copy():
    widget = play("zoo", ["human", "human"], seed=1)
    request = {"do": "play", "moves": ["route asia cw"], "at": ask(widget, {"do": "look"})["at"]}
    assert "error" not in ask(widget, request)
    assert ask(widget, request)["isStale"]
    widget.game.play("roll")
    assert [line["move"] for line in widget.game.record() if "move" in line] == ["route asia cw"]


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_a_request_that_fails_is_answered_so_the_board_goes_on(error, monkeypatch):
    def fail(*_):
        raise error

    widget = play("okavango", "greedy", seed=1)
    with monkeypatch.context() as patched:
        patched.setattr(showing, "position", fail)
        assert ask(widget, {"do": "look"}) == {"error": f"{error.__name__}()", "isStale": False}
    assert ask(widget, {"do": "look"})["controls"]["seat"] == 0
