"""Choose the questions that a table can bear, and say why."""

import io
import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from autograder.checks import maths
from autograder.checks.kinds.mixtures import fitted
from autograder.describing import premises
from autograder.describing.analysis import NOT_RECORDED, Analysis, Study, strays_in
from autograder.describing.of_clusters import NEARLY_AS_HIGH, ONE_CLOUD, why_k
from autograder.describing.sentences import stray_values
from autograder.describing.words import code, joined
from autograder.making.roles import Role
from autograder.making.table import Prepared

TARGETS = (80, 75, 85, 70, 90)  # percent of the variance, the usual one first
CLEAR_OF_TARGET = 0.01
LONG_TAIL, SKEWED = 2, 1  # a skewness that calls for logarithms, and one that then gets them too
ALIKE, RELATED = 0.7, 0.05  # adjusted Rand indices
OUTLIER = 4  # a z-score
MOST_VALUES = 12  # of a category
MOST_ARROWS = 12
TWINS = 0.97  # a correlation
ROWS_PER_CLUSTER = 10  # at the least, on average
MIXTURE_ROWS = range(100, 1501)


@dataclass(frozen=True)
class Plan:
    found: Analysis
    file: bytes  # for the students
    codes: list[str]  # the categories in it that look like numbers
    told: list[str]  # to the students, of the table
    notes: list[str]  # for the instructor alone

    @property
    def study(self) -> Study:
        return self.found.study

    @property
    def decimals(self) -> int:
        """Return how many places show the least spread, and the least value to be logged."""
        table = self.found.table
        least = min([table.std().min(), *(10 * table[table > 0].min()[list(self.study.logged)])])
        return max(1, 1 - math.floor(math.log10(least)))

    @property
    def has_biplot(self) -> bool:
        """A biplot needs arrows that can be told apart, on two components of like weight."""
        tips, shares = self.found.loadings.to_numpy(), self.found.shares
        if self.study.components < 2 or len(tips) > MOST_ARROWS or shares[1] < 0.15 * shares[0]:
            return False
        angles = np.sort(np.arctan2(*tips.T))
        return bool(np.sum(np.diff(angles) < np.radians(3)) <= 1)


def plan_for(prepared: Prepared) -> Plan:
    table = prepared.table
    logged, shift = _long_tails(table)
    study = Study(prepared.row, prepared.rows, tuple(table), table.index.name is not None)
    raw, found = Analysis(study, table), Analysis(replace(study, logged=logged, shift=shift), table)
    is_mild = logged and table[list(logged)].skew().max() < 2 * LONG_TAIL
    if is_mild and raw.runs[k := _best_k(found)].agreement(found.runs[k].labels) > ALIKE:
        found = raw  # logarithms that change nothing would teach nothing
    study = replace(
        found.study,
        groups=_groups_to_compare(found, prepared),
        outcome="" if prepared.outcome is None else prepared.tested,
        components=premises.distinct_components(found),
        target=max(TARGETS, key=lambda one: min(premises.margin_to(found, one), CLEAR_OF_TARGET)),
        asks_farthest=premises.has_one_farthest(found)
        and (study.has_names or found.z.loc[found.from_centre.index[0]].abs().max() >= OUTLIER),
        twins=_twins(found),
        asks_pair=premises.has_one_closest_pair(found)
        and (study.has_names or _has_near_duplicates(found)),
    )
    whole = pd.concat([table, prepared.groups[list(study.groups)], prepared.outcome], axis=1)
    file = whole.to_csv(index=study.has_names, lineterminator="\n").encode()
    data = pd.read_csv(io.BytesIO(file), index_col=0 if study.has_names else None)
    found = Analysis(replace(study, k=_best_k(Analysis(study, data))), data)
    found = Analysis(replace(found.study, asks_mixture=_suits_a_mixture(found)), data)
    codes = [name for name in study.groups if prepared.roles[name].role is Role.CODE]
    return Plan(found, file, codes, _told(prepared, study), _notes(found))


def _told(prepared: Prepared, study: Study) -> list[str]:
    """Nothing is said of a category that the students do not get."""
    lost = [prepared.lost[name] for name in study.groups if name in prepared.lost]
    return [*prepared.told, *lost[:1]]


def _long_tails(table: pd.DataFrame) -> tuple[tuple[str, ...], int]:
    """Return the columns that a logarithm would even out, and what to add to them first."""
    skew = table.skew()
    is_wide = (table.max() > 2.5 * table.median()) & table.apply(lambda x: strays_in(x).empty)
    skewed = table.loc[:, (skew > SKEWED) & (table.min() >= 0) & (table.nunique() > 8) & is_wide]
    shift = int((skewed.min() == 0).any())
    after = np.log(skewed.astype(float) + shift).skew().abs()
    helped = [name for name in skewed if after[name] < 0.7 * skew[name]]
    if not helped or skew[helped].max() < LONG_TAIL:
        return (), 0
    return tuple(helped), int((table[helped].min() == 0).any())


def _groups_to_compare(found: Analysis, prepared: Prepared) -> tuple[str, ...]:
    """Return the category that clusters recover best, and for contrast the one they do worst."""
    groups = prepared.groups

    def is_usable(name: str) -> bool:
        sizes = groups[name].value_counts().drop(NOT_RECORDED, errors="ignore")
        return bool(2 <= len(sizes) <= min(MOST_VALUES, len(groups) / 5) and sizes.iloc[1] >= 5)

    def recovery(name: str) -> float:
        return max(run.agreement(groups[name]) for run in found.runs.values())

    if prepared.tested:
        return (prepared.tested,) if prepared.tested in groups else ()
    ranked = sorted(filter(is_usable, groups), key=recovery, reverse=True)
    if len(ranked) < 2 or recovery(ranked[0]) < RELATED:
        return tuple(ranked[:1])
    return ranked[0], ranked[-1]


def _has_near_duplicates(found: Analysis) -> bool:
    return bool(found.from_nearest.iloc[0] < found.from_nearest.iloc[2] / 3)


def _twins(found: Analysis) -> tuple[str, ...]:
    """Return two variables that say nearly the same, if they stand out from all other pairs."""
    r = found.z.corr().abs()
    pairs = r.where(np.triu(np.ones(r.shape, dtype=bool), 1)).stack().dropna().nlargest(3)
    return tuple(pairs.index[0]) if pairs.iloc[0] >= TWINS > pairs.iloc[-1] else ()


def _best_k(found: Analysis) -> int:
    most = len(found.data) // ROWS_PER_CLUSTER
    stable = {k: run for k, run in found.runs.items() if k <= most and run.is_stable}
    if not stable:
        return 3
    best = max(stable.values(), key=lambda run: run.silhouette)
    if found.elbow in stable and (
        found.has_sharp_elbow or stable[found.elbow].silhouette >= 0.8 * best.silhouette
    ):
        return found.elbow
    # Two clusters nearly always have the best silhouette, and say the least.
    least = max(NEARLY_AS_HIGH * best.silhouette, ONE_CLOUD)
    more = [k for k, run in stable.items() if run.silhouette >= least]
    return more[1] if best.k == 2 and len(more) > 1 else best.k


def _suits_a_mixture(found: Analysis) -> bool:
    """A mixture is fitted to two components, so the clusters must show on those."""
    points = maths.floats(found.scores)
    bics = {k: fitted(points, k).bic(points) for k in (1, found.study.k)}
    return (
        found.study.components == 2
        and len(found.data) in MIXTURE_ROWS
        and found.shares[:2].sum() >= 0.6
        and found.chosen.is_stable
        and found.chosen.sizes[-1] >= 20
        and found.chosen.silhouette >= 0.3
        and premises.has_one_mixture(found)
        and bics[found.study.k] < bics[1] - 10
    )


def _notes(found: Analysis) -> list[str]:
    study, notes = found.study, []
    if study.logged:
        notes.append(f"Students take logarithms of {joined(map(code, study.logged))}: long tails.")
    if strays := stray_values(found):
        notes.append(f"{strays} If they are errors, blank them in your file, and make it again.")
    if study.components < 2:
        notes.append(
            f"PC{study.components + 1} has no direction of its own, so its loadings and scores are "
            "not asked for. A question asks why."
        )
    if study.target != TARGETS[0]:
        notes.append(
            f"Some components keep almost exactly {TARGETS[0]}% of the variance, so the question "
            f"asks for {study.target}%."
        )
    notes.append(f"The profiles use k = {study.k}, {why_k(found)}.")
    if not found.chosen.is_stable:
        notes.append(
            "No clustering is stable, so students are asked whether the clusters deserve names."
        )
    if study.groups:
        notes.append(f"The clusters are compared with {joined(map(code, study.groups))}.")
    return [*notes, f"Students get these columns only: {_columns(found)}."]


def _columns(found: Analysis) -> str:
    study = found.study
    names = [found.data.index.name] if study.has_names else []
    others = [*names, *study.groups, *filter(None, [study.outcome])]
    return joined([f"the {len(study.quantities)} quantities", *map(code, others)])
