"""Part D: the classifications by housing and by age."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter

import pandas as pd

from autograder.checks import (
    AreaMap,
    File,
    Given,
    Groups,
    Heatmap,
    KMeansLabels,
    Labels,
    Mistake,
    Number,
    Profile,
    RadarChart,
)
from autograder.checks.kinds.kmeans import best_labels
from autograder.checks.kinds.summaries import SAME_INERTIA
from autograder.checks.maths import floats
from solutions.checks.geodemographics.first_steps import (
    TYPE_WORDS,
    census,
    homes,
    percentages_of,
    residents,
    shares,
    within_ss,
)
from solutions.reference.areas import AGES, DWELLINGS, outlines_of

NOT_CLUSTERED_AFRESH = Mistake(
    "Not clustered afresh",
    "This keeps the clusters found on all five shares. Run k-means again on each set of four.",
    "not-clustered-afresh",
)


def wcss_without_each(
    table: pd.DataFrame, wcss: Callable[..., float], old: Labels, afresh: bool = True
) -> pd.Series:
    rests = {name: floats(table.drop(columns=name)) for name in DWELLINGS}
    return pd.Series(
        {name: wcss(x, best_labels(x, 6) if afresh else old) for name, x in rests.items()}
    )


labels_6 = KMeansLabels("labels_6", of=shares, k=6, check="five-clusters")
profile_6 = Profile("profile_6", of=shares, by=labels_6, check="profile", repeats=labels_6)
heatmap = Heatmap(of=profile_6, words=TYPE_WORDS, check="heatmap")
radar = RadarChart(of=profile_6, words=TYPE_WORDS, check="radar", repeats=heatmap)
outlines = Given(outlines_of, (File("leicester_outlines.csv"), census))
supergroups = Groups("supgrpname", itemgetter("supgrpname"), census)
maps = [
    AreaMap(of=outlines, by=labels_6, check="map", weight=2, title="The two maps"),
    AreaMap(of=outlines, by=supergroups, check="map"),
]
leave_out = Number(
    "wcss_without", wcss_without_each, (shares, within_ss, labels_6), check="leave-out",
    holds="the lowest WCSS for k = 6 on each set of four shares", relative=SAME_INERTIA,
    mistakes={NOT_CLUSTERED_AFRESH: partial(wcss_without_each, afresh=False)}, repeats=labels_6,
)

age_shares = percentages_of("age_shares", AGES, residents, homes, "age-shares")
labels_age = KMeansLabels(
    "labels_age", of=age_shares, k=range(3, 11), check="age-clusters", weight=2, repeats=labels_6,
    title="Your own classification by age, and its profile",
)
profile_age = Profile("profile_age", of=age_shares, by=labels_age, check="age-clusters")
