"""The student's wealth index, called on fresh, synthetic tables of assets."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from autograder.checks import Array, Function, Like, Mistake, Numeric
from autograder.checks.kinds.components import ROUNDED
from autograder.checks.maths import floats, principal_components, standardise
from autograder.checks.mistakes import NOT_SCALED, RESCALED_SCORES, SMALLEST_FIRST
from solutions.reference.pca import wealth_index

WRONG_WAY_UP = Mistake(
    "Index upside down",
    "The index is right but for its sign, which the software picks arbitrarily. Look at the "
    "first column's loading, and flip the scores when it is negative.",
    "index-upside-down",
)
COUNTED_ASSETS = Mistake(
    "Assets counted",
    "This adds up the columns with equal weights. Let the first component choose the weights.",
    "assets-counted",
)
ALL_POSITIVE = Mistake(
    "Every loading made positive",
    "A sign of hardship must lower the index, so its loading stays negative. Turn the component "
    "round as a whole, and only if the first column's loading is negative.",
    "loadings-all-positive",
)
ASSETS = ("fridge", "car", "computer", "washing_machine", "internet", "water_heater")
HARDSHIPS = ("earth_floor", "no_piped_water", "open_fire", "leaking_roof")
# A function that leaves the sign to its library must not get them all right by luck.
TABLES = 18


def asset_tables(rng: np.random.Generator) -> list[pd.DataFrame]:
    """Tables on which no library's own choice of sign is always right, or always wrong.

    scikit-learn makes the largest loading positive: in the wide tables that is a hardship's.
    In every other wide table hardships outweigh the assets, so counting 1s gives the wrong sign.
    `eigh` nearly always makes the first loading negative, except in tables of two columns.
    """
    tables: list[pd.DataFrame] = []
    while len(tables) < TABLES:
        assets = rng.permutation(ASSETS).tolist()  # so that no one name is always first
        wide, mostly_hardship = len(tables) % 2 == 1, len(tables) % 4 == 3
        others = [*assets[1 : rng.integers(3, len(assets) + 1)], *HARDSHIPS[:2]]
        others = [assets[1], *HARDSHIPS] if mostly_hardship else others
        names = [assets[0], *rng.permutation(others).tolist()] if wide else assets[:2]
        slopes = rng.uniform(0.8, 2, len(names)) * np.where(np.isin(names, HARDSHIPS), -1, 1)
        wealth = rng.normal(size=(rng.integers(80, 140), 1))
        noise = rng.normal(rng.uniform(-1.2, 1.2, len(names)), 1, (len(wealth), len(names)))
        owned = (wealth * slopes + noise > 0).astype(int)
        components = principal_components(standardise(owned.astype(float)))
        pc1 = components.loadings[:, 0] * np.sign(components.loadings[0, 0])
        led_by_hardship = names[np.abs(pc1).argmax()] in HARDSHIPS
        clear = pc1[0] > 0.2 and components.shares[0] > 2 * components.shares[1]
        if clear and led_by_hardship == wide:
            tables.append(pd.DataFrame(owned, columns=names))
    return tables


def with_either_sign(index: Callable[[Array, int], Array]) -> list[Callable[[pd.DataFrame], Like]]:
    def result(assets: pd.DataFrame, ddof: int) -> Like:
        return Like(index(floats(assets), ddof), Numeric(ROUNDED, any_sign=True).same)

    return [partial(result, ddof=ddof) for ddof in (0, 1)]


def with_positive_loadings(assets: Array, ddof: int) -> Array:
    z = standardise(assets, ddof)
    return np.asarray(z @ np.abs(principal_components(z).loadings[:, 0]))


WRONG_INDEXES: dict[Mistake, Callable[[Array, int], Array]] = {
    WRONG_WAY_UP: lambda x, ddof: -wealth_index(x, ddof),
    RESCALED_SCORES: lambda x, ddof: standardise(wealth_index(x, ddof), ddof),
    NOT_SCALED: lambda x, _: principal_components(x).scores[:, 0],
    SMALLEST_FIRST: lambda x, ddof: principal_components(standardise(x, ddof)).scores[:, -1],
    ALL_POSITIVE: with_positive_loadings,
    COUNTED_ASSETS: lambda x, _: x.sum(axis=1),
}
wealth = Function(
    "wealth_index", wealth_index, asset_tables, check="wealth-index", returns=Numeric(ROUNDED),
    holds="the index that is described", also=[partial(wealth_index, ddof=1)],
    mistakes={mistake: with_either_sign(index) for mistake, index in WRONG_INDEXES.items()},
    credit={WRONG_WAY_UP: 0.5, RESCALED_SCORES: 0.5, ALL_POSITIVE: 0.5},
)
