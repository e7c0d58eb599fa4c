"""Leicester's output areas in the 2011 census, and a synthetic stand-in for them."""

import numpy as np
import pandas as pd

from autograder.dataset import SYNTHETIC_PREFIX, Dataset

ROWS = 300
# With this seed each clustering that the assignment asks for has one clearly best optimum.
SEED = 76

DWELLING_TOTALS = {"u086": 13_390, "u087": 44_880, "u088": 40_290, "u089": 28_757, "u090": 66}
AGE_TOTALS = {
    "u007": 24_297, "u008": 20_780, "u009": 20_162, "u010": 24_490, "u011": 35_406,
    "u012": 29_571, "u013": 68_167, "u014": 55_694, "u015": 14_056, "u016": 18_888,
    "u017": 12_936, "u018": 3_605, "u019": 1_787,
}  # fmt: skip
SUPERGROUPS = {
    "Multicultural Metropolitans": 573,
    "Hard-Pressed Living": 101,
    "Cosmopolitans": 83,
    "Urbanites": 65,
    "Ethnicity Central": 57,
    "Suburbanites": 54,
    "Constrained City Dwellers": 36,
}

# Invented kinds of area: how common each is, then its relative weights for the four main
# dwelling types, for each of AGE_MIXES and for each of SUPERGROUPS.
KINDS = (
    (12, (2, 4, 8, 86), (2, 5, 1, 1, 1), (1, 0, 5, 0, 4, 0, 1)),
    (13, (7, 17, 33, 43), (4, 3, 1, 1, 0), (7, 0, 1, 1, 1, 0, 1)),
    (22, (4, 10, 75, 11), (6, 2, 1, 2, 0), (16, 1, 2, 1, 0, 0, 0)),
    (19, (8, 47, 37, 8), (6, 0, 3, 0, 0), (12, 4, 0, 2, 0, 0, 1)),
    (25, (9, 77, 10, 4), (4, 0, 6, 0, 0), (11, 5, 0, 1, 0, 2, 0)),
    (9, (52, 34, 9, 5), (1, 0, 8, 0, 0), (5, 0, 0, 2, 0, 3, 0)),
)
AGE_MIXES = (
    (9, 8, 8, 8, 7, 8, 21, 17, 4, 5, 3, 1, 0.5),  # families
    (8, 5, 4, 5, 12, 15, 28, 13, 3, 4, 2, 1, 0.5),  # young workers
    (5, 5, 5, 6, 6, 6, 17, 22, 7, 10, 8, 2, 1),  # older residents
    (4, 2, 2, 6, 33, 17, 20, 9, 2, 2, 1, 0.5, 0.5),  # students in rented houses
    (2, 1, 1, 28, 47, 8, 7, 3, 1, 1, 1, 0.2, 0.2),  # halls of residence
)


def stand_in(seed: int = SEED) -> pd.DataFrame:
    """Invented areas of overlapping kinds, in which housing and age go together."""
    rng = np.random.default_rng(seed)

    def pick(weights: tuple[int, ...]) -> int:
        return int(rng.choice(len(weights), p=np.divide(weights, sum(weights))))

    def area(row: int) -> dict[str, object]:
        _, housing, ages, supergroups = KINDS[pick(tuple(kind[0] for kind in KINDS))]
        spaces = int(max(50, rng.normal(131, 25)))
        people = int(max(100, spaces * rng.normal(2.6, 0.45)))
        mix = rng.dirichlet(0.22 * np.array(housing))
        caravans = int(rng.random() < 0.05) * int(rng.integers(1, 4))
        homes = [*rng.multinomial(spaces - caravans, mix), caravans]
        residents = rng.multinomial(people, rng.dirichlet(4 * np.array(AGE_MIXES[pick(ages)])))
        # A shared dwelling holds several household spaces, and the census counts the spaces.
        shared = int(rng.random() < 0.12) * min(int(rng.geometric(0.17)), spaces // 6)
        return {
            "OA11CD": f"{SYNTHETIC_PREFIX}{row:04}",
            "supgrpname": list(SUPERGROUPS)[pick(supergroups)],
            "Total_Population": people,
            "Total_Dwellings": spaces - shared,
            "Total_Household_Spaces": spaces,
            **dict(zip(AGE_TOTALS, residents, strict=True)),
            **dict(zip(DWELLING_TOTALS, homes, strict=True)),
        }

    return pd.DataFrame([area(row) for row in range(1, ROWS + 1)])


DATASET = Dataset(
    filename="2011_OAC_Raw_uVariables_Leicester.csv",
    title="Leicester output areas (Census 2011)",
    credit=(
        "UK Census 2011, Office for National Statistics, via the 2011 Output Area Classification "
        "(Gale et al. 2016); extract by Stefano De Sabbata; Open Government Licence v3.0"
    ),
    url=(
        "https://raw.githubusercontent.com/sdesabbata/granolarr/"
        "943cea1221a62cd47f2cf2277591f7fa094130a6/data/2011_OAC_Raw_uVariables_Leicester.csv"
    ),
    id_column="OA11CD",
    rows=969,
    totals={
        "Total_Population": 329_839,
        "Total_Dwellings": 126_703,
        "Total_Household_Spaces": 127_383,
        **AGE_TOTALS,
        **DWELLING_TOTALS,
    },
    categories={"supgrpname": SUPERGROUPS},
    stand_in=stand_in,
)
