"""Analyse a table, to find which questions about it are fair and what their answers are."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

from autograder.checks.comparers import Array, Labels
from autograder.checks.maths import floats, principal_components, standardise

KS = range(2, 7)
APART = 0.9  # a component is told from the next if that has under this share of its variance
TARGETS = (80, 75, 85, 70, 90)  # percent of the variance, the usual one first
CLEAR_OF_TARGET = 0.005
HALVES = 6
STABLE = 0.7  # the mean adjusted Rand index between the clustering and those of half the rows


@dataclass(frozen=True)
class Run:
    k: int
    labels: Labels
    inertia: float
    silhouette: float
    stability: float

    @property
    def is_stable(self) -> bool:
        return self.stability >= STABLE and np.bincount(self.labels).min() >= 3


@dataclass(frozen=True)
class Plan:
    z: pd.DataFrame
    shares: Array
    loadings: pd.DataFrame
    distinct: int  # how many of the first two components have a direction of their own
    target: int
    runs: list[Run]
    chosen: Run
    notes: list[str]


def plan_for(table: pd.DataFrame) -> Plan:
    z = standardise(floats(table))
    found, notes = principal_components(z), []
    shares = found.shares
    is_close = [shares[at + 1] > APART * shares[at] or shares[at] < 0.005 for at in (0, 1)]
    distinct = [*is_close, True].index(True)
    if distinct < 2:
        notes.append(
            f"PC{distinct + 1} and PC{distinct + 2} hold nearly the same variance "
            f"({shares[distinct]:.1%} and {shares[distinct + 1]:.1%}), so their directions mean "
            "little. Their loadings and scores are not asked for, and a question asks why."
        )
    margins = {target: np.abs(shares.cumsum() - target / 100).min() for target in TARGETS}
    target = max(TARGETS, key=lambda one: min(margins[one], CLEAR_OF_TARGET))
    if target != TARGETS[0]:
        notes.append(f"The running share lands too near {TARGETS[0]}%, so {target}% is asked for.")
    runs = [_run(z, k) for k in KS]
    if stable := [run for run in runs if run.is_stable]:
        # Two clusters nearly always have the best silhouette, and say the least.
        chosen = max(stable, key=lambda run: run.silhouette * (0.6 if run.k == 2 else 1))
        notes.append(
            f"The profiles use k = {chosen.k}, whose mean silhouette is {chosen.silhouette:.2f}."
        )
    else:
        chosen = runs[1]
        notes.append(
            f"No clustering with k from {KS[0]} to {KS[-1]} is stable: half of the rows give other "
            "groups, or one group is only an outlier or two. So students are asked whether the "
            "clusters deserve names, and not to name them."
        )
    loadings = pd.DataFrame(found.loadings[:, :2], table.columns, ["PC1", "PC2"])
    loadings *= np.sign(loadings.max() + loadings.min()).replace(0, 1)  # as scikit-learn has them
    return Plan(
        pd.DataFrame(z, columns=table.columns),
        shares,
        loadings,
        distinct,
        target,
        runs,
        chosen,
        notes,
    )


def _run(z: Array, k: int) -> Run:
    model, rng = KMeans(k, n_init=50, random_state=42).fit(z), np.random.default_rng(0)
    halves = (z[rng.permutation(len(z))[: len(z) // 2]] for _ in range(HALVES))
    others = (KMeans(k, n_init=5, random_state=0).fit(half).predict(z) for half in halves)
    stability = np.mean([adjusted_rand_score(model.labels_, other) for other in others])
    silhouette = silhouette_score(z, model.labels_)
    return Run(k, model.labels_, float(model.inertia_), float(silhouette), float(stability))
