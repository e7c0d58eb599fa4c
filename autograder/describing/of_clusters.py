"""What a table's clusters are, why there are that many, and what they recover."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.stats import chi2_contingency

from autograder.checks import Labels, maths
from autograder.checks.kinds import mixtures
from autograder.describing.analysis import KS, MIXTURE_KS, NOT_RECORDED, Analysis, Run
from autograder.describing.words import (
    apart,
    as_prose,
    capital,
    code,
    decimal,
    figure,
    joined,
    number,
    percent,
    strongest_first,
)

NOTABLE, STRONG = 0.4, 0.8  # a cluster's mean z-score
NEARLY_AS_HIGH = 0.85  # of the best silhouette
ONE_CLOUD = 0.27  # a mean silhouette up to which clusters are only slices
SEPARATION = {
    0.5: "well apart",
    0.4: "fairly distinct, though not well apart",
    ONE_CLOUD: "only weakly separated",
    -1: "little more than slices of one cloud",
}
SURE = 0.9  # a responsibility


def sentences(found: Analysis) -> dict[str, str]:
    study = found.study
    said = {"curves": _curves(found), "why_k": why_k(found), "lasting": _lasting(found)}
    order = np.argsort(-np.bincount(found.chosen.labels), kind="stable")
    said |= {f"cluster_{at}": _portrait(found, one) for at, one in enumerate(order, 1)}
    for at, name in enumerate(study.groups, 1):
        said[f"groups_{at}"] = _recovery(found, name)
        if (values := found.values_of(name)) > study.k:
            said[f"groups_{at}"] += (
                f" {capital(number(study.k))} clusters cannot tell all {number(values)} of its "
                "values apart."
            )
    if study.outcome:
        said["outcome"] = _outcome(found)
    if study.logged:
        said["without_logs"] = _without_logs(found)
    if study.asks_mixture:
        said["mixture"] = _mixture(found)
    return said


def why_k(found: Analysis) -> str:
    """Return the reason for the study's k, to follow "We go on with k = 3"."""
    k, best = found.study.k, found.most_separate
    if k == best.k:
        return "which has the highest mean silhouette"
    if k == found.elbow:
        return f"where the inertia has {_elbow(found)}"
    if found.chosen.silhouette >= NEARLY_AS_HIGH * best.silhouette:
        merit = "shows more detail" if k > best.k else "is simpler"
        return f"which {merit} than k = {best.k}, at a silhouette that is not much lower"
    return "a number that is small enough to describe"


def _elbow(found: Analysis) -> str:
    return "an elbow" if found.has_sharp_elbow else "a slight elbow"


def _curves(found: Analysis) -> str:
    best, gains = found.most_separate, found.gains
    if k := found.elbow:
        before, after = (figure(gains[at], 2) for at in (k, k + 1))
        bend = (
            f"The inertia has {_elbow(found)} at k = {k}: it falls by about {before} from "
            f"k = {k - 1}, and by {after} with one more cluster."
        )
    else:
        first, last = apart(found.runs[KS[0]].inertia, found.runs[KS[-1]].inertia)
        bend = (
            f"The inertia falls from about {first} at k = {KS[0]} to {last} at k = {KS[-1]}, "
            "with no sharp elbow."
        )
    own, shown = found.chosen, round(found.chosen.silhouette, 2)
    where = f"k = {best.k}, the largest that was tried" if best.k == KS[-1] else f"k = {best.k}"
    text = f"{bend} The mean silhouette is highest at {where}, at {decimal(best.silhouette)}"
    if best.sizes[-1] < 0.03 * len(found.table):
        text += f", where one cluster holds only {_count(found, best.sizes[-1])}"
    if best.k != own.k:
        is_level = shown == round(best.silhouette, 2)
        text += f". At k = {own.k} it is {'almost the same' if is_level else decimal(shown)}"
    verdict = next(words for least, words in SEPARATION.items() if shown > least)
    return f"{text}, so those clusters are {verdict}."


def _count(found: Analysis, count: int) -> str:
    return f"{count:,} {found.study.row if count == 1 else found.study.rows}"


def _portrait(found: Analysis, cluster: int) -> str:
    inside = found.chosen.labels == cluster
    z, means, overall = found.z[inside].mean(), found.table[inside].mean(), found.table.mean()
    # After logarithms, a high z-score need not be a high mean.
    z = z[np.sign(z) == np.sign(means - overall)]
    notable = strongest_first(z).iloc[:3] if len(z) else z
    is_notable = notable.abs() >= NOTABLE
    notable = notable[: max(2, is_notable.sum()) if is_notable.any() else 0]
    nearest = ((means - overall).abs() / overall.abs().clip(1e-12)).nsmallest(2).index
    traits: dict[str, list[str]] = {}
    for name in notable.index if len(notable) else nearest:
        side, (own, every) = "near the average", map(figure, (means[name], overall[name]))
        if name in notable:
            side = "high" if z[name] > 0 else "low"
            side = side if abs(z[name]) >= NOTABLE else f"a little {side}"
            own, every = apart(means[name], overall[name])
        against = f"{own} against {every}" + ("" if traits else " overall")
        traits.setdefault(side, []).append(f"{code(name)} ({against})")
    text = ", and ".join(f"{side} in {joined(own)}" for side, own in traits.items())
    name = _short_name(found, cluster, notable[is_notable]) if len(notable) else "Middling"
    return f"**{name}:** {_count(found, int(inside.sum()))}, {text}.{_members(found, inside)}"


def _short_name(found: Analysis, cluster: int, z: pd.Series) -> str:
    """Return a name from the strongest trait each way in which no other cluster goes further."""
    centres = found.z.groupby(found.chosen.labels).mean()
    for side, own in (("High", centres), ("Low", -centres)):
        is_all_round = own.loc[cluster].min() > 0 and (own.loc[cluster] >= NOTABLE).mean() > 0.8
        if is_all_round and own.mean(axis=1).idxmax() == cluster:
            return f"{side} all round"
    means = found.table.groupby(found.chosen.labels).mean()
    sides: dict[str, object] = {}
    for name, score in z.items():
        lead = np.sign(score) * (means[name][cluster] - means[name].drop(cluster))
        if lead.min() > 0.2 * found.table[name].std():
            sides.setdefault("high" if score > 0 else "low", name)
    if sides:
        return capital(", ".join(f"{side} {code(name)}" for side, name in sides.items()))
    traits = (
        f"{'fairly ' if abs(score) < STRONG else ''}{'high' if score > 0 else 'low'} {code(name)}"
        for name, score in z.iloc[:2].items()
    )
    return capital(", ".join(traits))


def _members(found: Analysis, inside: np.ndarray) -> str:
    if not found.study.has_names:
        return ""
    own = found.z[inside]
    names = list(map(as_prose, ((own - own.mean()) ** 2).sum(axis=1).sort_values().index))
    if len(names) <= 4:
        return f" It holds {joined(names)}."
    return f" Typical members are {joined(names[:3])}."


def _lasting(found: Analysis) -> str:
    run = found.chosen
    if run.sizes[-1] < 3:
        return (
            f"The smallest cluster holds only {_count(found, run.sizes[-1])}, so it marks outliers "
            "and is no type."
        )
    low, high = (decimal(end(run.half_agreements), 1) for end in (min, max))
    text = f"The indices run from about {low} to {high}."
    text = f"The indices are all about {low}." if low == high else text
    if run.is_stable:
        return f"{text} Half of the rows give much the same groups, so the clusters can bear names."
    return f"{text} The borders move with the sample, so any name is only a label of convenience."


def _value(name: str, value: object) -> str:
    return f"{code(name)} = {as_prose(value)}"


def _recovery(found: Analysis, name: str) -> str:
    is_known = (found.data[name] != NOT_RECORDED).to_numpy()
    counts = pd.crosstab(found.chosen.labels[is_known], found.data[name].to_numpy()[is_known])
    right, blind = (x / is_known.sum() for x in (counts.max(axis=1).sum(), counts.sum().max()))
    gain, rows = (right - blind) / (1 - blind), found.study.rows
    overlap = 2 * counts / np.add.outer(counts.sum(axis=1).to_numpy(), counts.sum().to_numpy())
    if gain >= 0.35:
        how = "well" if right >= 0.85 and gain >= 0.55 else "in part"
        whom = rows if is_known.all() else f"{rows} that have one"
        return (
            f"The clusters recover {code(name)} {how}. A guess from the cluster is right for "
            f"{percent(right)} of the {whom}, against {percent(blind)} for always guessing the "
            f"commonest value. {_closest_match(name, counts, overlap)}"
        )
    rarer = overlap.drop(columns=counts.sum().idxmax())
    if rarer.max(axis=None) >= 0.7:
        match = _closest_match(name, counts, rarer)
        return f"The clusters do not recover {code(name)} as a whole. {match}"
    is_large = counts.sum(axis=1) >= 0.05 * len(found.data)
    shares = counts[is_large].div(counts[is_large].sum(axis=1), axis=0)
    which = "clusters" if is_large.all() else "larger clusters"
    spread, verdict = shares.max() - shares.min(), f"The clusters do not recover {code(name)}"
    if chi2_contingency(counts).pvalue > 0.01:
        return f"{verdict}: each has much the mix of its values that chance would give."
    value = spread.idxmax()
    if spread[value] >= 0.6:
        verdict = f"The clusters do not match {code(name)} value for value"
    low, high = (percent(share) for share in (shares[value].min(), shares[value].max()))
    return (
        f"{verdict}, but they are related to it: across the {which}, the share with "
        f"{_value(name, value)} runs from {low} to {high}."
    )


def _closest_match(name: str, counts: pd.DataFrame, overlap: pd.DataFrame) -> str:
    cluster, value = overlap.stack().idxmax()
    both, total = counts.loc[cluster, value], counts[value].sum()
    others = counts.loc[cluster].sum() - both
    held = f"all {total:,}" if both == total else f"{both:,} of the {total:,}"
    return (
        f"The closest match is {_value(name, value)}: one cluster holds {held}, and "
        f"{number(others) if others else 'none'} with another value."
    )


def _outcome(found: Analysis) -> str:
    values = found.data[found.study.outcome]
    means = values.groupby(found.chosen.labels).mean()
    low, high = apart(means.min(), means.max())
    return (
        f"The clusters' means of {code(values.name)} run from {low} to {high}, and its standard "
        f"deviation over all the {found.study.rows} is {figure(values.std())}."
    )


def _moved(first: Labels, second: Labels) -> int:
    """Return how many rows differ, once the two sets of clusters are paired off."""
    counts = maths.cross_table(first, second)
    return int(counts.sum() - counts[linear_sum_assignment(-counts)].sum())


def _without_logs(found: Analysis) -> str:
    raw, own = Run(maths.standardise(found.table), found.study.k), found.chosen
    before, after = (joined(f"{size:,}" for size in run.sizes) for run in (raw, own))
    if not (moved := _moved(raw.labels, own.labels)):
        return "The clusters are the same either way, so here the long tails do not decide them."
    text = f"Without logarithms the clusters' sizes are {before}, and with them {after}."
    text += f" The change of scale moves {_count(found, moved)}."
    if raw.sizes[-1] < 0.6 * own.sizes[-1]:
        return (
            f"{text} Distances are squared, so on the raw scale the largest values draw a centre "
            "to themselves, and most of the rest are lumped together."
        )
    if moved < 0.08 * len(found.table):
        return f"{text} The groups are much the same, so here the long tails do not decide them."
    return f"{text} The groups differ, since on the raw scale the largest values count for most."


def _mixture(found: Analysis) -> str:
    points, k = maths.floats(found.scores), found.study.k
    bics = {one: mixtures.fitted(points, one).bic(points) for one in MIXTURE_KS}
    best, second = sorted(bics, key=bics.__getitem__)[:2]
    lowest = f"BIC is lowest with {number(best)} ellipse{'' if best == 1 else 's'}"
    if best == MIXTURE_KS[-1]:
        lowest += ", the most that were tried"
    if bics[second] - bics[best] < 6:
        lowest += f", and nearly as low with {number(second)}"
    chances, rows = mixtures.fitted(points, k).predict_proba(points), found.study.rows
    moved = _moved(chances.argmax(axis=1), found.chosen.labels)
    differs = f"all but {_count(found, moved)}" if moved else f"all the {rows}"
    text = f"{lowest}. With {number(k)}, the mixture and k-means agree on {differs}."
    if not (unsure := int((chances.max(axis=1) < SURE).sum())):
        return f"{text} The mixture is sure of them all, since its ellipses do not overlap."
    return (
        f"{text} The mixture is unsure of {_count(found, unsure)}, where its ellipses meet or "
        "overlap."
    )
