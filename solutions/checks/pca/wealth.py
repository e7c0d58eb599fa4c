"""The student's wealth index, called on fresh, synthetic tables of assets."""

import numpy as np
import pandas as pd

from autograder.judge import Array, Mistake, Student, Wrong, check, close
from solutions.checks.clustering import NOT_SCALED
from solutions.checks.components import RESCALED_SCORES
from solutions.checks.functions import call_each
from solutions.checks.pca.mistakes import COUNTED_ASSETS, SMALLEST_FIRST, WRONG_WAY_UP
from solutions.checks.pca.survey import ROUNDED
from solutions.reference.clustering import standardise
from solutions.reference.pca import principal_components, wealth_index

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


@check("wealth-index")
def wealth(student: Student) -> None:
    """`wealth_index` scores households on the first component of their assets"""
    frames = asset_tables(student.rng)
    answers = call_each(student, "wealth_index", [(frame,) for frame in frames])
    tables = [frame.to_numpy(dtype=float) for frame in frames]
    got = [answer.vector(len(table)) for answer, table in zip(answers, tables, strict=True)]
    if all(
        any(close(index, wealth_index(table, ddof), ROUNDED) for ddof in (0, 1))
        for index, table in zip(got, tables, strict=True)
    ):
        return
    causes = {_cause(index, table) for index, table in zip(got, tables, strict=True)}
    cause = causes.pop() if len(causes) == 1 else None
    raise Wrong(
        "On new tables of assets, `wealth_index` does not always give the index described.",
        cause,
        credit=0.5 if cause in (WRONG_WAY_UP, RESCALED_SCORES) else 0,
        seen="" if cause else "another index",
    )


def _cause(index: Array, table: Array) -> Mistake | None:
    """What explains this index, if its sign is set aside."""
    for ddof in (0, 1):
        z, right = standardise(table, ddof), wealth_index(table, ddof)
        candidates = {
            WRONG_WAY_UP: right,
            RESCALED_SCORES: standardise(right, ddof),
            NOT_SCALED: principal_components(table).scores[:, 0],
            SMALLEST_FIRST: principal_components(z).scores[:, -1],
            COUNTED_ASSETS: table.sum(axis=1),
        }
        for mistake, wrong in candidates.items():
            if close(index, wrong, ROUNDED) or close(-index, wrong, ROUNDED):
                return mistake
    return None
