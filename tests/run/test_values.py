import contextlib
import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.run import values
from autograder.run.replies import CellRun, read_cell_run

FRAME = pd.DataFrame({"a": [1.5, np.nan], "b": ["x", "y"], 3: [True, False]}, [7, 2])
MESSAGE = values.pack({"frame": FRAME, "rest": (np.eye(2), b"raw", [None, "é"], FRAME["a"])})
TAGS = ["array", "objects", "frame", "series", "dict", "tuple", "bytes", "opaque"]
leaves = st.none() | st.integers() | st.floats() | st.sampled_from(["float64", "object", "O"])
trees = st.recursive(
    leaves | st.integers(0, 3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(TAGS), inner, max_size=1)
    ),
)


def receive(message):
    return values.receive(io.BytesIO(message))


def framed(tree, blob=b""):
    text = json.dumps(tree).encode()
    return values.HEADER.pack(len(text), len(blob)) + text + blob


def is_plain(value):
    if isinstance(value, pd.DataFrame | pd.Series | np.ndarray):
        return all(map(is_plain, np.asarray(value, dtype=object).ravel()))
    if isinstance(value, dict | list | tuple):
        return all(map(is_plain, value.items() if isinstance(value, dict) else value))
    return isinstance(value, bool | int | float | str | bytes | values.Opaque | None)


def test_values_arrive_as_they_were_sent():
    back = receive(MESSAGE)
    pd.testing.assert_frame_equal(back["frame"], FRAME)
    assert back["rest"][0].tolist() == [[1, 0], [0, 1]]
    assert back["rest"][1:3] == (b"raw", [None, "é"])


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, len(MESSAGE) - 1), st.integers(0, 255)), max_size=3))
def test_a_damaged_message_is_plain_data_or_refused(changes):
    message = bytearray(MESSAGE)
    for position, byte in changes:
        message[position] = byte
    with contextlib.suppress(values.BadMessage, EOFError):
        assert is_plain(receive(bytes(message)))


@settings(max_examples=400)
@given(trees)
def test_an_invented_message_is_plain_data_or_refused(tree):
    with contextlib.suppress(values.BadMessage):
        assert is_plain(receive(framed(tree, bytes(64))))


@given(
    st.dictionaries(
        st.sampled_from(["outputs", "cut", "stderr", "result", "notes", "error"]), trees
    )
)
def test_an_invented_reply_to_a_cell_is_read_or_refused(fields):
    honest = {
        "outputs": [],
        "cut": False,
        "stderr": False,
        "result": None,
        "notes": [],
        "error": None,
    }
    with contextlib.suppress(values.BadMessage):
        assert isinstance(read_cell_run(honest | fields, 100), CellRun)


@pytest.mark.parametrize(
    "message",
    [
        values.HEADER.pack(2, 2**40),
        framed({"array": [[10**9, 0], "float64"]}),
        framed({"array": [[1], "object"]}, bytes(8)),
        framed([{"array": [[8], "float64"]}] * 2, bytes(64)),
        values.HEADER.pack(200_000, 0) + b"[" * 200_000,
        values.HEADER.pack(len(pickle.dumps(1)), 0) + pickle.dumps(1),
    ],
    ids=["huge", "empty but tall", "pointers", "bytes used twice", "deep", "pickle"],
)
def test_what_would_cost_more_than_its_size_is_refused(message):
    with pytest.raises(values.BadMessage):
        receive(message)
