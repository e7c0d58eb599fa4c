"""A profile: a row for each cluster, with its means, and perhaps its size and an outcome's rate."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.asked import Asked, Options
from autograder.checks.comparers import Array, Labels
from autograder.checks.failures import Mistake, Wrong
from autograder.checks.forms import Form, Part, counted, listed, quoted, the
from autograder.checks.graph import Formula, Value
from autograder.checks.kinds.functions import Cases, Function
from autograder.checks.layout import key, upright
from autograder.checks.maths import cluster_means, floats, standardise
from autograder.checks.numeric import TWO_DECIMALS, last_digit

# scikit-learn may stop a step early, with centres up to 0.2% of the largest mean from the means.
CENTRE_SLACK = 0.003
SMALL = 0.1


@dataclass(frozen=True)
class Columns:
    """What a profile has beside its means: the names of its columns of sizes and of rates."""

    sizes: str = ""
    rate: str = ""

    def profile(
        self, table: Any, labels: Labels, outcome: Any = None, *, how: str = "mean"
    ) -> pd.DataFrame:
        table = pd.DataFrame(table)
        names = [name for name in table if key(name) not in (key(self.sizes), key(self.rate))]
        values = floats(table if len(names) == table.shape[1] else table[names])
        if how == "mean":
            means = cluster_means(values, labels)
        else:
            means = floats(pd.DataFrame(values).groupby(np.asarray(labels)).agg(how))
        columns: list[Any] = [means]
        if self.sizes:
            columns, names = [np.unique(labels, return_counts=True)[1], means], [self.sizes, *names]
        if self.rate:
            columns, names = [*columns, cluster_means(outcome, labels)], [*names, self.rate]
        return pd.DataFrame(np.column_stack(columns), columns=names)

    def mistakes(self) -> dict[Mistake, Formula]:
        def in_z_scores(table: Any, *rest: Any) -> pd.DataFrame:
            return self.profile(
                pd.DataFrame(standardise(table), columns=list(pd.DataFrame(table))), *rest[:2]
            )

        def rates_as(change: Callable[[Array], Array], *inputs: Any) -> pd.DataFrame:
            cases = np.bincount(np.unique(inputs[1], return_inverse=True)[1], floats(inputs[2]))
            return self.profile(*inputs[:3]).assign(**{self.rate: change(floats(cases))})

        usual: dict[Mistake, Formula] = {
            known.Z_PROFILES: in_z_scores,
            known.MEDIAN_FOR_MEAN: lambda *x: partial(self.profile, how="median")(*x[:3]),
            known.SUM_FOR_MEAN: lambda *x: partial(self.profile, how="sum")(*x[:3]),
        }
        if self.rate:
            usual[known.SHARE_OF_THE_CASES] = partial(rates_as, lambda cases: cases / cases.sum())
            usual[known.DIVIDED_BY_ALL] = lambda *x: rates_as(lambda cases: cases / len(x[1]), *x)
            usual[known.COUNT_FOR_RATE] = partial(rates_as, np.asarray)
        return usual

    def parts(self, subject: str, coarse: bool = False) -> list[Part]:
        """Half of the marks for the means, and a quarter each for the sizes and the rates."""
        extras = {
            self.sizes: f"{subject} does not give each cluster's size in `{self.sizes}`.",
            self.rate: f"{subject} does not give the share of each cluster that is `{self.rate}`.",
        }
        parts = [
            Part(0.25, _Extra(self, coarse, name), text, name)
            for name, text in extras.items()
            if name
        ]
        message = f"{subject} does not hold each cluster's means."
        return [Part(1 - 0.25 * len(parts), ProfileForm(self, coarse), message), *parts]


@dataclass(frozen=True)
class Pairs:
    """The student's columns and the expected ones, by name, with the clusters in one order."""

    mine: dict[Any, Array]
    right: dict[Any, Array]

    def matched_on(self, names: list[Any]) -> "Pairs":
        """With the student's rows in the order that fits these columns best."""
        if not names:
            return self
        sides = (self.right, self.mine)
        tables = (standardise(np.transpose([side[name] for name in names])) for side in sides)
        order = linear_sum_assignment(cdist(*tables, "cityblock"))[1]
        return Pairs({name: cells[order] for name, cells in self.mine.items()}, self.right)


@dataclass(frozen=True)
class ProfileForm(Form):
    """Compares the means. Rows may come in any order, and further columns do no harm."""

    columns: Columns
    coarse: bool  # the means are percentages, which may be rounded to whole numbers
    can_coincide = False

    def read(self, answer: Answer, expected: pd.DataFrame) -> Pairs:
        return answer.remembered(self.columns, expected, lambda: self._paired(answer, expected))

    def same(self, got: Pairs, expected: pd.DataFrame) -> bool:
        return set(self.means(expected)) <= got.mine.keys() and not self._wrong(got)

    def resembles(self, got: Pairs, expected: pd.DataFrame) -> bool:
        means = self.means(expected)
        return 2 * len(got.mine.keys() & means) > len(means) and not self._wrong(got)

    def shortfall(self, got: Pairs, expected: pd.DataFrame, message: str) -> Wrong:
        return Wrong(message, credit=0.5, detail=self.fault(got, expected, message).detail)

    def fault(self, got: Pairs, expected: pd.DataFrame, message: str) -> Wrong:
        means, wrong = self.means(expected), [quoted(name) for name in self._wrong(got)]
        if missing := [quoted(name) for name in means if name not in got.mine]:
            return Wrong(message, detail=f"It has no column for {listed(missing, 'or')}.")
        return Wrong(
            message, detail=f"{the('Column', wrong)} wrong." if 0 < len(wrong) < len(means) else ""
        )

    def keep(self, answer: Answer, like: pd.DataFrame) -> pd.DataFrame:
        mine = self.read(answer, like).mine
        names = [name for name in like if name in mine]
        return pd.DataFrame(np.column_stack([mine[name] for name in names]), columns=names)

    def is_degenerate(self, value: pd.DataFrame, reference: pd.DataFrame) -> bool:
        is_mean = value.columns.isin(self.means(value))
        means = floats(value)[:, is_mean]
        return is_mean.sum() < min(2, len(self.means(reference))) or not np.ptp(means, axis=0).any()

    def means(self, names: Iterable[Any]) -> list[Any]:
        return [name for name in names if name not in (self.columns.sizes, self.columns.rate)]

    def _paired(self, answer: Answer, expected: pd.DataFrame) -> Pairs:
        right = dict(zip(expected.columns.tolist(), floats(expected).T, strict=True))
        layout = (len(expected), *right)
        mine = answer.remembered(layout, None, lambda: self._by_name(answer, expected))
        shared = [name for name in right if name in mine]
        means, pairs = self.means(shared), Pairs(mine, right).matched_on(shared)
        # Wrong means cannot say which cluster a row is, so then the sizes and the rates do.
        if len(means) < len(shared) and 2 * len(self._wrong(pairs)) > len(means):
            return pairs.matched_on([name for name in shared if name not in means])
        return pairs

    def _by_name(self, answer: Answer, expected: pd.DataFrame) -> dict[Any, Array]:
        table = upright(answer.table(), expected)
        if len(table) != len(expected) and table.shape[1] == len(expected):
            table = table.T
        if len(table) != len(expected):
            rows = counted(len(table), "row")
            raise Wrong(f"{answer.name} has {rows}, but it needs one for each cluster.")
        wanted, labels = expected.columns.tolist(), table.columns.tolist()
        names = {key(name): name for name in wanted}
        # Columns that are only numbered are read in the order of the question.
        for order in (wanted, self.means(wanted)):
            if [label for label in labels if isinstance(label, int)] == list(range(len(order))):
                names |= {str(at): name for at, name in enumerate(order)}
        columns = {}
        for label, cells in zip(labels, table.to_numpy().T, strict=True):
            with suppress(Wrong):  # such as the names that the student gave the clusters
                columns[names.get(key(label), f"{key(label)} ")] = Answer("", cells).vector(
                    len(cells)
                )
        return columns

    def _wrong(self, got: Pairs) -> list[Any]:
        names = [name for name in self.means(got.right) if name in got.mine]
        mine, right = (floats([side[name] for name in names]) for side in (got.mine, got.right))
        if not names:
            return []
        if self.coarse:
            fits: Any = (np.abs(mine - right) <= mean_slack(mine, right)).all(axis=1)
        else:
            fits = _same_columns(mine, right, CENTRE_SLACK)
        return [name for name, fit in zip(names, fits, strict=True) if not fit]


def mean_slack(got: Array, expected: Array) -> float:
    return float(last_digit(got, expected) + CENTRE_SLACK * np.abs(expected).max())


def _same_columns(got: Array, expected: Array, relative: float = 0) -> Any:
    """Along the last axis. Values above 1 need one decimal and others two. Shares may be in %."""
    largest = np.abs(expected).max(axis=-1)
    is_share = (expected.min(axis=-1) >= 0) & (largest < 1.001)

    def fits(values: Array) -> Any:
        rounded = np.array([values.round(places) for places in range(1, 13)])
        shown = (np.abs(values - rounded) <= 2e-7 * np.abs(rounded)).all(axis=-1)
        slack = TWO_DECIMALS * np.where(shown[0] & (largest >= 1.001), 10, 1)
        # In small units, 0.005 is most of a mean. Only rounding that shows is allowed for there.
        digit = shown[1:].any(axis=0) * TWO_DECIMALS / 10.0 ** shown[1:].argmax(axis=0)
        slack = np.where(largest < SMALL, digit + 0.03 * largest, slack + relative * largest)
        return np.abs(values - expected).max(axis=-1) <= slack

    return fits(got) | (is_share & fits(got / 100))


@dataclass(frozen=True)
class _Extra(ProfileForm):
    """The column of sizes or of rates, which is recognised under any name."""

    name: str

    def same(self, got: Pairs, expected: pd.DataFrame) -> bool:
        if self.name not in got.right:  # the student's own function leaves it out
            return True
        names = [self.name] if self.name in got.mine else got.mine.keys() - got.right.keys()
        return any(_same_columns(got.mine[name], got.right[self.name]) for name in names)

    resembles = same
    can_coincide = True

    def exactly(self, got: Pairs, expected: pd.DataFrame) -> bool:
        return self.same(got, expected) and ProfileForm.resembles(self, got, expected)

    def fault(self, got: Pairs, expected: pd.DataFrame, message: str) -> Wrong:
        return Wrong(message, detail="" if self.name in got.mine else "It has no such column.")

    def transforms(self, answer: Answer, expected: Any, sizes: Iterable[int]) -> list[Mistake]:
        got = self.read(answer, expected)
        if self.name not in got.mine.keys() & got.right.keys():
            return []
        mine, right = got.mine[self.name], got.right[self.name]
        if self.name == self.columns.sizes:
            return [known.SHARES_FOR_COUNTS] if _same_columns(mine, right / right.sum()) else []
        return [known.COMPLEMENT] if _same_columns(mine, 1 - right) else []


class Profile(Asked):
    """The means of `of` in each cluster of `by`.

    `sizes` names a column of cluster sizes, and `rate` is a named 0/1 value whose share it gives.
    `made_by` is the student's `ProfileFunction`, whose slip is then not charged again.
    """

    verb = "is worked out from"

    def __init__(
        self,
        name: str,
        *,
        of: Value,
        by: Value,
        sizes: str = "",
        rate: Value | None = None,
        made_by: Value | None = None,
        **options: Unpack[Options],
    ) -> None:
        columns = Columns(sizes, rate.name if rate else "")
        inputs = [value for value in (of, by, rate, made_by) if value]

        def compute(*values: Any) -> pd.DataFrame:
            return values[-1](*values[:-1]) if made_by else columns.profile(*values)

        parts = columns.parts(f"`{name}`", getattr(of.form, "coarse", False))
        description = f"the profile of the clusters in `{by.name}`"
        super().__init__(
            name, compute, inputs, parts[0].form, columns.mistakes(), description, **options
        )
        self.parts = parts


class ProfileFunction(Function):
    """A function of a table, its labels and perhaps an outcome, which returns their profile."""

    def __init__(
        self,
        name: str,
        cases: Cases,
        *,
        sizes: str = "",
        rate: str = "",
        **options: Unpack[Options],
    ) -> None:
        columns = Columns(sizes, rate)
        options["mistakes"] = {**columns.mistakes(), **options.get("mistakes", {})}
        parts = columns.parts(f"The result of `{name}`")
        super().__init__(name, columns.profile, cases, returns=parts[0].form, **options)
        self.argument_names = ["table", "labels", rate]
        self.parts, self.stand_ins = parts, set()
