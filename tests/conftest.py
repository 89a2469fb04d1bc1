import json
import os
import signal
from types import SimpleNamespace

import platformdirs
import pytest

from zoogym.cli.main import main


def pytest_configure():
    """A shell's background job ignores these signals, and so would the processes that tests send them to."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112  # or Ray's workers starve beside other tests


def _use_data_folder(patch, folder):
    for name in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        patch.setenv(name, str(folder))
    assert platformdirs.user_data_path().is_relative_to(folder), "this platformdirs is too old to be redirected"


@pytest.fixture(scope="session", autouse=True)
def away_from_the_users_data(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        _use_data_folder(patch, tmp_path_factory.mktemp("data"))
        yield


@pytest.fixture
def unnamed_games(tmp_path_factory, monkeypatch):
    """Lists the records in a data folder of this test's own."""
    folder = tmp_path_factory.mktemp("data")
    _use_data_folder(monkeypatch, folder)
    return lambda: sorted(folder.glob("zoogym/games/*"))


@pytest.fixture(params=["okavango", "zoo"])
def game(request):
    return request.param


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        capsys.readouterr()
        found = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert found == status, err
        return SimpleNamespace(out=out, err=err, json=json.loads(out) if "--json" in arguments and not status else None)

    return run
