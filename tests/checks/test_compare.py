import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.checks import (
    Mistake,
    Wrong,
    close,
    expect,
    match_columns,
    once,
    same_columns,
    same_partition,
    same_rows,
)

generators = st.integers(0, 2**32).map(np.random.default_rng)


@given(generators, st.integers(2, 7))
def test_renumbering_never_changes_a_verdict(rng, k):
    labels = np.r_[np.arange(k), rng.integers(k, size=40)]
    moved = labels.copy()
    moved[-1] = (moved[-1] + 1) % k
    names = rng.permutation(k) * 7 - 3
    assert same_partition(names[labels], labels)
    assert not same_partition(names[moved], labels)
    assert not same_partition(np.minimum(labels, k - 2), labels)


@given(generators, st.integers(1, 6), st.sampled_from([3, 50, 400]))
def test_sign_and_column_order_never_change_a_verdict(rng, width, height):
    right = rng.normal(size=(height, width))
    wrong = right.copy()
    wrong[-1, 0] += 0.01
    order, signs = rng.permutation(width), rng.choice([-1, 1], width)
    assert same_columns(any_sign=True)(right[:, order] * signs, right)
    assert not same_columns(any_sign=True)(wrong[:, order] * signs, right)
    assert not same_columns()(-right, right)
    assert close(right[:, order][:, match_columns(right[:, order], right)], right)


@given(generators)
def test_row_order_never_changes_a_verdict(rng):
    table = rng.normal(size=(5, 3))
    assert same_rows()(rng.permutation(table), table)
    assert not same_rows()(table[[0, 0, 2, 3, 4]], table)


def test_columns_that_agree_at_the_top_are_told_apart_further_down():
    right = np.zeros((500, 2))
    right[400, 0] = 1
    assert match_columns(right[:, ::-1], right).tolist() == [1, 0]


def test_a_mistake_is_named_only_when_it_is_the_one_explanation():
    first, second = Mistake("first", ""), Mistake("second", "")
    for mistakes, named in (({first: 3, second: 4}, first), ({first: 3, second: lambda: 3}, None)):
        with pytest.raises(Wrong) as caught:
            expect(3, 5, "wrong", mistakes=mistakes)
        assert caught.value.mistake == named


def test_a_result_is_computed_once_however_many_threads_ask():
    calls, start = [], threading.Barrier(4)
    total = once(lambda values: calls.append(1) or values.sum())
    threads = [threading.Thread(target=lambda: (start.wait(), total(np.ones(3)))) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (total(np.ones(3)), total(np.ones(4)), len(calls)) == (3, 4, 2)
