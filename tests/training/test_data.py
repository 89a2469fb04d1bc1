import io
import pickle

import numpy as np
import pytest

from tests.support import DATA, python
from zoogym.agents import load_agent
from zoogym.envs import InputError, layout_of, new_game
from zoogym.training import collect, load_data

COLUMNS = ("observation", "action_mask", "action", "seat", "game", "outcome", "rewards")


def first_move(observation, mask):
    return mask.argmax()


def test_rows_are_each_seats_own_decisions_with_its_outcome():
    data, policy = (
        collect("okavango", ["pretrained", first_move], 2000, max_rounds=60),
        load_agent("pretrained", "okavango"),
    )
    own = data.seat == 0
    assert (len(data), data.observation.dtype) == (2000, np.float32)
    assert (np.where(data.action_mask, policy.logits(data.observation), -np.inf).argmax(axis=1) == data.action)[
        own
    ].mean() > 0.999
    assert np.array_equal(data.action[~own], data.action_mask[~own].argmax(axis=1))
    assert layout_of("okavango").split(data.observation)["phase"][:, 3].all()
    assert np.array_equal(np.unique(np.diff(data.game)), [0, 1])
    assert np.array_equal(data.outcome, data.rewards[data.game, data.seat])
    assert (len(data.rewards), data.outcome[own].mean() > 0.5 > -0.5 > data.outcome[~own].mean()) == (
        data.game[-1] + 1,
        True,
    )


def test_more_rows_begin_with_the_same_ones_and_bytes_are_rounded(game):
    agents = ["greedy", "expert", "random"]
    few, many, other = (collect(game, agents, rows, seed) for rows, seed in ((700, 1), (9000, 1), (700, 2)))
    assert all(np.array_equal(getattr(few, name), getattr(many, name)[:700]) for name in COLUMNS[:-1])
    assert not np.array_equal(few.action, other.action)
    assert np.abs(collect(game, agents, 700, 1, dtype="uint8").observation - np.round(255 * few.observation)).max() <= 1


def test_games_can_start_from_positions():
    start = new_game("zoo", position={"round": 300, "seats": [{"animals": ["bear"] * 2 + ["tiger", "lion"]}, {}]})
    data = collect("zoo", ["greedy"] * 2, 50, starts=start)
    assert (np.array_equal(data.observation[0], start.observation()), data.rewards[:, 0].min()) == (True, 1)


def test_it_is_saved_and_loaded_whole(tmp_path):
    data = collect("zoo", ["greedy"] * 2, 300, prices={"bear": 2000})
    data.save(tmp_path / "rows")
    loaded = load_data(tmp_path / "rows")
    assert all(np.array_equal(getattr(data, name), getattr(loaded, name)) for name in COLUMNS)
    assert (loaded.about, loaded.about["options"]["prices"]) == (data.about, {"bear": 2000})
    stored = load_data(DATA / "formats" / "data-1.npz")
    assert np.array_equal(stored.observation, np.round(255 * collect("okavango", ["greedy"] * 2, 8).observation))


def test_a_file_that_is_damaged_or_holds_a_pickle_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "rows.npz"
    collect("zoo", ["greedy"] * 2, 20).save(path)
    whole, arrays = path.read_bytes(), dict(np.load(path))

    def with_changes(**changes):
        np.savez(file := io.BytesIO(), **arrays | changes)
        return file.getvalue()

    files = (
        b"",
        whole[:5000],
        pickle.dumps(arrays),
        with_changes(seat=np.array([{}] * 20)),
        with_changes(seat=np.zeros(3)),
    )
    monkeypatch.setattr(pickle, "load", pytest.fail)
    for content in files:
        path.write_bytes(content)
        with pytest.raises(InputError, match=r"rows\.npz: (damaged|seat must be)"):
            load_data(path)
    with pytest.raises(InputError, match="cannot read it"):
        load_data(tmp_path / "none")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["expert"] * 3, 10**11), "GB of memory"),
        (("expert", 5), "one for each seat"),
        ((["expert"] * 3, 0), "rows must"),
    ],
)
def test_what_cannot_be_collected_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        collect("zoo", *arguments)


def test_it_needs_no_torch():
    code = "from zoogym.training import collect; collect('zoo', ['greedy'] * 2, 9)"
    code += "; import sys; print('torch' in sys.modules)"
    assert python(code).stdout.strip() == "False"


def test_rows_of_another_layout_are_refused(tmp_path):
    arrays = dict(np.load(DATA / "formats" / "data-1.npz"))
    arrays["about"] = np.frombuffer(arrays["about"].tobytes().replace(b"okavango-1", b"okavango-9"), np.uint8)
    np.savez(tmp_path / "rows.npz", **arrays)
    with pytest.raises(InputError, match="the layout 'okavango-9', but this zoogym has okavango-1"):
        load_data(tmp_path / "rows.npz")


@pytest.mark.parametrize(
    "job", [{"SLURM_MEM_PER_NODE": "100"}, {"SLURM_MEM_PER_CPU": "50", "SLURM_CPUS_ON_NODE": "2"}], ids=["node", "cpu"]
)
def test_rows_must_fit_in_a_slurm_jobs_memory(job, monkeypatch):
    for name, value in job.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match="GB of memory"):
        collect("zoo", ["greedy"] * 2, 50_000)
