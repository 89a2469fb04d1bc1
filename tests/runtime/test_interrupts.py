"""Signals that come while work is saved are put off, and never lost."""

import signal

import pytest

from zoogym.runtime.interrupts import Stopped, stoppable, uninterrupted


def save(signals, done, error=None):
    with uninterrupted():
        for number in signals:
            signal.raise_signal(number)
        done.append("saved")
        if error:
            raise error


@pytest.mark.parametrize("error", [None, OSError("the disk is full")])
@pytest.mark.parametrize(("number", "raised"), [(signal.SIGINT, KeyboardInterrupt), (signal.SIGTERM, Stopped)])
def test_a_signal_is_raised_after_a_save_whether_or_not_that_fails(number, raised, error):
    done = []
    with stoppable(), pytest.raises(raised) as caught:
        save([number], done, error)
    assert done == ["saved"]
    assert caught.value.__context__ is error
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_signal_that_follows_ctrl_c_reaches_its_handler_too():
    done = []
    usual = signal.signal(signal.SIGTERM, lambda *_: done.append("handled"))
    try:
        with pytest.raises(KeyboardInterrupt):
            save([signal.SIGINT, signal.SIGTERM], done)
    finally:
        signal.signal(signal.SIGTERM, usual)
    assert done == ["saved", "handled"]
