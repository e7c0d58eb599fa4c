"""Principal components: shares of the variance, loadings and scores."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd

from autograder.checks import mistakes as known
from autograder.checks.asked import Asked, Options
from autograder.checks.caching import once
from autograder.checks.comparers import Array, close
from autograder.checks.failures import Mistake, Wrong
from autograder.checks.forms import Like
from autograder.checks.graph import Formula, Value
from autograder.checks.maths import floats, principal_components, standardise
from autograder.checks.numeric import UNROUNDED, Numeric

# Allows rounding to two decimals, on top of z-scores that were rounded.
ROUNDED = 0.0065
# Loadings rounded to two decimals move a score by up to 0.05; the nearest mistake, by 1.9.
SCORE_SLACK = 0.08

fit = once(principal_components)


def pc_names(count: int) -> list[str]:
    return [f"PC{number}" for number in range(1, count + 1)]


class _OfOnePCA(Asked):
    family = "pca"


@dataclass(frozen=True)
class _Shares(Numeric):
    def fault(self, got: Array, expected: Any, message: str) -> Wrong:
        wrong = super().fault(got, expected, message)
        if got.size > 1 and close(np.sum(expected), 1) and not close(got.sum(), 1, 0.03):
            wrong.detail = f"These shares add up to {got.sum():.3g}."
        return wrong


class VarianceShares(_OfOnePCA):
    """Every component's share of the variance, or one `component`'s, or the `first` few's total."""

    def __init__(
        self,
        name: str = "",
        *,
        of: Value,
        component: int | None = None,
        first: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        def chosen(shares: Array) -> Any:
            if component or first:
                return float(shares[component - 1] if component else shares[:first].sum())
            return pd.Series(shares, pc_names(len(shares)))

        def from_shares(change: Callable[[Array], Array]) -> Formula:
            return lambda table: chosen(change(fit(table).shares))

        usual: dict[Mistake, Any] = {
            known.VARIANCE_FOR_SHARE: [
                lambda x, ddof=ddof: chosen(fit(x).scores.var(axis=0, ddof=ddof)) for ddof in (0, 1)
            ],
            known.SPREAD_FOR_VARIANCE: from_shares(lambda s: np.sqrt(s) / np.sqrt(s).sum()),
            known.SMALLEST_FIRST: from_shares(lambda s: s[::-1]),
            known.NOT_CENTRED: lambda x: chosen(principal_components(x, centre=False).shares),
        }
        description = "each component's share of the variance, largest first"
        if component:
            description = f"PC{component}'s share of the variance"
            usual[known.OTHER_COMPONENTS] = from_shares(lambda s: s[1:])
            kept = (from_shares(partial(_of_those_kept, count=count)) for count in (2, 3))
            usual[known.SHARE_OF_THOSE_KEPT] = list(kept)
        elif first:
            description = f"the share of the variance that the first {first} components keep"
            usual[known.ONE_COMPONENT] = [lambda x, i=i: fit(x).shares[i] for i in {0, first - 1}]
            usual[known.OTHER_COMPONENTS] = [
                lambda x, n=n: fit(x).shares[:n].sum() for n in (first - 1, first + 1) if n > 1
            ]
        else:
            usual[known.CUMULATIVE] = from_shares(np.cumsum)
        form = _Shares(ROUNDED, percent=True, unrounded=UNROUNDED if component else None)
        super().__init__(name, from_shares(np.asarray), of, form, usual, description, **options)
        self.also += [from_shares(lambda shares: shares.round(2))] if first else []
        self.stand_ins |= {known.CUMULATIVE, known.VARIANCE_FOR_SHARE}


def _of_those_kept(shares: Array, count: int) -> Array:
    return np.asarray(shares / shares[:count].sum())


@dataclass(frozen=True)
class _Loadings(Numeric):
    def fault(self, got: Array, expected: Any, message: str) -> Wrong:
        wrong = super().fault(got, expected, message)
        if not close((got**2).sum(axis=0), np.ones(got.shape[1:]), 0.05):
            wrong.detail = (
                wrong.detail or "The squares of a component's loadings do not add up to 1."
            )
        return wrong


class Loadings(_OfOnePCA):
    """A row for each variable and a column for each component, or just one `component`'s column."""

    def __init__(
        self, name: str, *, of: Value, component: int | None = None, **options: Unpack[Options]
    ) -> None:
        def chosen(table: Any, weights: Array) -> Any:
            labelled = pd.DataFrame(weights, list(pd.DataFrame(table)), pc_names(len(weights)))
            return labelled.iloc[:, component - 1].rename(None) if component else labelled

        def transposed(table: Any) -> Like:
            """The arbitrary signs then go by row."""
            wrong = chosen(table, fit(table).loadings.T)
            return Like(wrong, lambda got, e: close(np.abs(got), np.abs(e), ROUNDED))

        usual: dict[Mistake, Any] = {
            known.TRANSPOSED_LOADINGS: transposed,
            known.SMALLEST_FIRST: lambda x: chosen(x, fit(x).loadings[:, ::-1]),
            known.STRETCHED_LOADINGS: [
                lambda x, ddof=ddof: chosen(
                    x, fit(x).loadings * fit(x).scores.std(axis=0, ddof=ddof)
                )
                for ddof in (0, 1)
            ],
            known.NOT_CENTRED: lambda x: chosen(x, principal_components(x, centre=False).loadings),
        }
        if component:
            usual[known.OTHER_COMPONENTS] = lambda x: chosen(
                x, np.roll(fit(x).loadings, -1, axis=1)
            )
        description = (
            f"each variable's loading on {f'PC{component}' if component else 'each component'}"
        )
        form = _Loadings(ROUNDED, any_sign=True)
        super().__init__(
            name, lambda x: chosen(x, fit(x).loadings), of, form, usual, description, **options
        )
        self.credit = {known.STRETCHED_LOADINGS: 0.5} | self.credit
        # With one weight for each component, the scores would only be the columns again.
        self.is_usable = lambda weights: bool(np.count_nonzero(weights) > len(weights))


class Scores(_OfOnePCA):
    """Each row's scores on the first `components`, in order, with either sign.

    With `loadings`, scores that follow from the student's own table of them pass too.
    """

    def __init__(
        self,
        name: str = "",
        *,
        of: Value,
        components: int | None = None,
        loadings: Value | None = None,
        **options: Unpack[Options],
    ) -> None:
        def chosen(table: Any, scores: Array) -> pd.DataFrame:
            scores = scores[:, :components]
            return pd.DataFrame(scores, pd.DataFrame(table).index, pc_names(scores.shape[1]))

        # A PCA may have been fitted to one table and applied to another, so `of` is both inputs.
        def compute(table: Any, fitted: Any, *_: Any, centre: int | None = 1) -> pd.DataFrame:
            means = 0 if centre is None else floats((table, fitted)[centre]).mean(axis=0)
            return chosen(table, (floats(table) - means) @ fit(fitted).loadings)

        def from_loadings(table: Any, _: Any, weights: Any, centre: bool = True) -> pd.DataFrame:
            rows = floats(weights.loc[list(pd.DataFrame(table))])
            return chosen(table, (floats(table) - centre * floats(table).mean(axis=0)) @ rows)

        usual: dict[Mistake, Any] = {
            known.FIRST_COLUMNS: lambda x, *_: chosen(x, floats(x)),
            known.RESCALED_SCORES: [
                lambda x, *_, ddof=ddof: chosen(x, standardise(fit(x).scores, ddof))
                for ddof in (0, 1)
            ],
            known.SMALLEST_FIRST: lambda x, *_: chosen(x, fit(x).scores[:, ::-1]),
            known.TRANSPOSED_LOADINGS: lambda x, *_: _by_transposed_loadings(x, chosen),
        }
        if components:
            usual[known.OTHER_COMPONENTS] = lambda x, *_: chosen(x, fit(x).scores[:, 1:])
        count = f"the first {components} principal components" if components else "the components"
        inputs = (of, of, *([loadings] if loadings else []))
        form = Numeric(SCORE_SLACK, any_sign=True, trim=True)
        super().__init__(name, compute, inputs, form, usual, f"the scores on {count}", **options)
        self.credit = {known.RESCALED_SCORES: 0.5} | self.credit
        self.stand_ins |= {known.FIRST_COLUMNS, known.RESCALED_SCORES}
        self.after_slip = [partial(compute, centre=centre) for centre in (0, None)]
        if loadings:
            self.optional = (loadings,)
            self.after_slip += [from_loadings, partial(from_loadings, centre=False)]


def _by_transposed_loadings(table: Any, chosen: Callable[[Any, Array], pd.DataFrame]) -> Any:
    """`Z @ pca.components_`, with the signs that scikit-learn gives its components."""
    loadings = fit(table).loadings
    signs = np.sign(loadings[np.abs(loadings).argmax(axis=0), np.arange(len(loadings))])
    return chosen(table, floats(table) @ (loadings * signs).T)
