"""Fit the weights in `autograder/quoting/weights.py` to labelled answers, and print them.

    python -m tests.benchmarks.clue_weights DATA_FOLDER FILE.json ...

The files are as for `quoted_figures`. Keep those that accuracy is measured on out of the fit.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from autograder.quoting.checking import gather
from autograder.quoting.clues import pool_of
from autograder.quoting.mentions import claims_in
from autograder.quoting.tables import labels_of
from autograder.quoting.weights import WEIGHTS
from tests.benchmarks.quoted_figures import answers_of, overlaps, works_and_cells

ROUNDS = 2  # the clues from a sentence's other figures rest on the weights themselves
SHRINKING, POINTING = 0.3, 0.3


def examples(works, cells):
    """Yield each labelled figure that agrees with some candidate, and whether it is true."""
    for _, text, labels, tables, setting in answers_of(works, cells):
        claims = claims_in(text, setting.asked, labels_of(tables))
        for claim, evidence in gather(pool_of(tables, setting), claims):
            own = [label for label, span in labels if overlaps(claim.figure, span)]
            if own and evidence.agrees.any():
                yield own[0] == "T", evidence


def fit(works, cells):
    for _ in range(ROUNDS):
        found = list(examples(works, cells))
        names = sorted({name for _, evidence in found for name in _names(evidence)})
        rows = [(is_true, _matrix(evidence, names), evidence) for is_true, evidence in found]
        start = np.array([WEIGHTS.get(name, 0) for name in names], float)
        best = minimize(_loss, start, (rows,), "L-BFGS-B", jac=True, options={"maxiter": 40}).x
        WEIGHTS.update(zip(names, best.round(1).tolist(), strict=True))


def _names(evidence):
    return {*evidence.of_tables, *evidence.of_labels, *evidence.of_ways, *evidence.of_places}


def _matrix(evidence, names):
    return np.array([evidence.spread({name: 1}) for name in names], np.float32)


def _loss(weights, rows):
    """The odds should tell true from false, and a true figure's own value should weigh most."""
    loss, slope = SHRINKING * weights @ weights / 2, SHRINKING * weights
    for is_true, clues, evidence in rows:
        logs = (weights.astype(np.float32) @ clues).astype(float)
        each = np.exp(logs) * np.array([evidence.agrees, evidence.by_chance, np.ones(len(logs))])
        sums = each.sum(axis=1) + np.array([1e-300, evidence.background, 0])
        agreeing, missing, anywhere = (clues @ (each.T / sums).astype(np.float32)).T
        side = 1 if is_true else -1
        odds = side * np.log(sums[0] / sums[1])
        loss += np.logaddexp(0, -odds) - is_true * POINTING * np.log(sums[0] / sums[2])
        slope -= side * expit(-odds) * (agreeing - missing)
        slope -= is_true * POINTING * (agreeing - anywhere)
    return loss, slope


if __name__ == "__main__":
    fit(*works_and_cells(__doc__))
    print("\n".join(f'    "{name}": {weight},' for name, weight in sorted(WEIGHTS.items())))
