import contextlib
import io
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.checks import Answer, Wrong
from autograder.run import values


def sent(value):
    return Answer("`x`", values.receive(io.BytesIO(values.pack(value))))


@pytest.mark.parametrize(
    "value",
    [0.5, np.float32(0.5), np.array([[0.5]]), pd.Series([0.5]), Fraction(1, 2), Decimal("0.5")],
)
def test_forms_of_a_number(value):
    assert sent(value).number() == 0.5


@pytest.mark.parametrize(
    "value",
    [
        [1, 2],
        (1.0, 2.0),
        range(1, 3),
        np.array([[1], [2]]),
        np.array([1 + 0j, 2]),
        {"b": 2, "A": 1},
        pd.Series([2, 1], ["b", "a"]),
        pd.Series([2, 1], [1, 0]),
        pd.Series([1, 2], dtype="Int64"),
        pd.DataFrame({"v": [1, 2]}),
    ],
)
def test_forms_of_a_vector(value):
    assert sent(value).vector(["a", "b"]).tolist() == [1, 2]


def test_a_labelled_table_is_read_by_its_labels():
    table = pd.DataFrame({"y": [4, 2], "x": [3, 1]}, ["b", "a"])
    for form in (table, table.T, table.to_dict(), [[1, 2], [3, 4]]):
        assert sent(form).matrix(["a", "b"], ["x", "y"]).tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    "value", [[5, 9, 5], ["old", "young", "old"], pd.Categorical(["a", "b", "a"]), [False, True, 0]]
)
def test_forms_of_labels(value):
    assert sent(value).labels(3, clusters=2).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("value", "says"),
    [
        (None, "`return` missing"),
        (object(), "of type `object`"),
        ([1, 2, 3], "has 3 values, where 2"),
        ([1, np.nan], "missing values"),
        ([1, np.inf], "infinite"),
        (["a", "b"], "such as text"),
        (np.ones((2, 2)), "one row of values"),
    ],
)
def test_the_message_names_the_first_thing_wrong(value, says):
    with pytest.raises(Wrong, match=says):
        sent(value).vector(2)


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
shapes = arrays.array_shapes(min_dims=0, min_side=0, max_side=3)
anything = st.recursive(
    scalars | st.just(print) | arrays.arrays(st.sampled_from([float, int, bool, "U2"]), shapes),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(scalars | st.tuples(scalars), inner, max_size=3)
        | st.lists(scalars, max_size=3).map(lambda items: pd.Series(items, dtype=object))
        | st.lists(st.tuples(scalars, scalars), max_size=3).map(
            lambda r: pd.DataFrame(r, dtype=object)
        )
    ),
    max_leaves=8,
)


@pytest.mark.filterwarnings("ignore:Constructing a DataFrame")
@given(anything)
def test_whatever_is_stored_gives_finite_numbers_or_a_message(value):
    answer = sent(value)
    numeric = (answer.number, answer.vector, answer.matrix, answer.labels)
    for read in (*numeric, lambda: answer.matrix(["a"], ["b"]), lambda: answer.vector(["a", "b"])):
        with contextlib.suppress(Wrong):
            assert np.isfinite(read()).all()
    for read, kind in (
        (answer.table, pd.DataFrame),
        (answer.text, str),
        (lambda: answer.items(2), list),
    ):
        with contextlib.suppress(Wrong):
            assert isinstance(read(), kind)


def test_an_index_gives_the_order_only_where_it_can_name_the_rows():
    looked_up = pd.Series([5, 7])[[1, 0, 1]]
    assert Answer("`x`", looked_up).vector().tolist() == [7, 5, 7]
    sampled = pd.Series([1, 2, 3], index=[40, 9, 17])
    assert Answer("`x`", sampled.sort_index()).vector([40, 9, 17]).tolist() == [1, 2, 3]
