import pytest

from zoogym.training import learner


@pytest.fixture
def pictures():
    """For a test in which runs draw their training curves."""


@pytest.fixture(autouse=True)
def no_needless_pictures(request, monkeypatch):
    """Drawing takes most of a tiny run's time."""
    if "pictures" not in request.fixturenames:
        monkeypatch.setattr(learner, "draw_training_curve", lambda *arguments: None)
