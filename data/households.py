"""Chilean households from the CASEN 2022 survey, and a synthetic stand-in for them."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from autograder.dataset import SYNTHETIC_PREFIX, Dataset

ROWS = 3000
# With this seed each clustering that the assignments ask for has one clearly best optimum.
SEED = 12

REGIONS = (
    "Arica y Parinacota", "Tarapacá", "Antofagasta", "Atacama", "Coquimbo", "Valparaíso",
    "Metropolitana", "O'Higgins", "Maule", "Ñuble", "Biobío", "La Araucanía", "Los Ríos",
    "Los Lagos", "Aysén", "Magallanes",
)  # fmt: skip
EDUCATION_FROM_YEAR = {
    "0_none": 0,
    "1_primary_incomplete": 1,
    "2_primary_complete": 8,
    "3_secondary_incomplete": 9,
    "4_secondary_complete": 12,
    "5_tertiary_incomplete": 14,
    "6_tertiary_complete": 15,
}


def stand_in(seed: int = SEED) -> pd.DataFrame:
    """Invented households, in which the head's age drives most other things, as in the survey."""
    rng = np.random.default_rng(seed)

    def happens(chance: ArrayLike) -> np.ndarray:
        return np.asarray(rng.random(ROWS) < np.asarray(chance))

    def pick(**weights: float) -> pd.Series:
        shares = np.array(list(weights.values())) / sum(weights.values())
        return pd.Series(rng.choice(list(weights), ROWS, p=shares))

    age = np.round(18 + 80 * rng.beta(2.2, 2.6, ROWS)).astype(int)
    female = happens(0.52)
    rural = happens(expit(-1.35 + 0.015 * (age - 55)))
    years = rng.normal(11.3 - 0.135 * (age - 55) - 2.5 * rural, 3.9).round().clip(0, 24)
    employed = happens(expit(np.minimum(2.5, 0.15 * (68 - age)) - 1.1 * female))
    hours = np.where(happens(0.45), 45, rng.normal(39, 15, ROWS).round().clip(2, 98))

    children = happens(0.04 + 0.63 * expit((55 - age) / 4) + 0.05 * female)
    adults = 1 + rng.binomial(4, np.where(children, 0.28, 0.24))
    size = adults + children * (1 + rng.poisson(0.6, ROWS))
    elderly = (age >= 60) | ((adults > 1) & happens(0.07))
    owns = happens(expit(0.55 + 0.052 * (age - 55)))
    crowded = (size > 2) & happens(expit(-5.3 + 0.5 * size + 1.2 * children - 1.1 * owns))

    log_income = 13.3 + 0.05 * (years - 11) + 0.3 * employed + 0.2 * elderly - 0.12 * female
    income = np.exp(rng.normal(log_income + 0.45 * np.log(size) - 0.3 * crowded, 0.55)).round(-3)
    per_capita = pd.Series(income / size).round()
    poor = pd.Series(income / size**0.7).rank(pct=True) <= 0.23

    level = np.searchsorted(list(EDUCATION_FROM_YEAR.values()), years, side="right") - 1
    no_schooling_answer = happens(0.005)
    activity = pick(inactive=10, unemployed=1).mask(employed, "employed")
    job = pick(
        private_sector=51, self_employed=26, public_sector=14, employer=4, domestic_service=3,
        armed_forces=1, unpaid_family=1,
    )  # fmt: skip
    insurance = pick(fonasa=85, isapre=10, armed_forces=2, none=2, other=1)
    family = pick(
        nuclear_two_parents=55, nuclear_single_parent=23, extended_single_parent=9,
        extended_two_parents=9, other=4,
    )  # fmt: skip
    crowding = pick(**{"1_medium": 76, "2_high": 16, "3_critical": 8}).where(crowded, "0_none")
    return pd.DataFrame(
        {
            "household_id": [f"{SYNTHETIC_PREFIX}{row:04}" for row in range(1, ROWS + 1)],
            "region": rng.choice(REGIONS, ROWS),
            "area": np.where(rural, "rural", "urban"),
            "head_sex": np.where(female, "female", "male"),
            "head_age": age,
            "head_schooling_years": pd.Series(years + 0.0).mask(no_schooling_answer),
            "head_education": pd.Series(np.take(list(EDUCATION_FROM_YEAR), level)).mask(
                no_schooling_answer
            ),
            "head_activity": activity,
            "head_job_type": job.where(employed),
            # Blank for two reasons: the head has no job, or has one and does not know the hours.
            "head_weekly_hours": pd.Series(hours).where(employed & happens(0.985)),
            "health_insurance": insurance.mask(happens(0.005)),
            "head_nationality": pick(chilean=94, foreign=5, dual=1),
            "head_indigenous": pick(no=87, yes=13),
            "household_size": size,
            "has_children": np.where(children, "yes", "no"),
            "has_elderly": np.where(elderly, "yes", "no"),
            "household_type": family.mask(size == 1, "single_person"),
            "overcrowding": crowding.mask(happens(0.002)),
            "housing_tenure": pick(rented=49, lent=39, irregular=12).mask(owns, "owned"),
            "dwelling_type": pick(house=88, apartment=11, precarious=1),
            "household_income": income.astype(int),
            "income_per_capita": per_capita.astype(int),
            "income_decile": np.ceil(10 * per_capita.rank(pct=True)).astype(int),
            "poor": poor.astype(int),
            "survey_weight": np.ceil(rng.lognormal(4.3, 0.7, ROWS)).astype(int),
        }
    )


DATASET = Dataset(
    filename="casen_households.csv",
    title="Chilean households (CASEN 2022)",
    credit=(
        "Encuesta CASEN 2022, Ministerio de Desarrollo Social y Familia; teaching sample from the "
        "course repository hizocar/machine_learning_egei"
    ),
    url=(
        "https://raw.githubusercontent.com/hizocar/machine_learning_egei/"
        "0aa9d654b71be1be9d04d54f4b91fd8a885ea4ad/data/casen_households.csv"
    ),
    id_column="household_id",
    rows=15_000,
    totals={
        "head_age": 817_543,
        "head_schooling_years": 159_507,
        "head_weekly_hours": 362_508,
        "household_size": 41_869,
        "household_income": 19_629_162_469,
        "income_per_capita": 8_218_380_601,
        "income_decile": 72_878,
        "poor": 3_464,
    },
    categories={
        "area": {"urban": 11_811, "rural": 3_189},
        "head_sex": {"female": 7_754, "male": 7_246},
        "head_activity": {"employed": 8_895, "inactive": 5_576, "unemployed": 529},
        "has_children": {"no": 9_413, "yes": 5_587},
        "has_elderly": {"no": 8_046, "yes": 6_954},
        "overcrowding": {"0_none": 14_411, "1_medium": 445, "2_high": 90, "3_critical": 44},
        "health_insurance": {
            "fonasa": 12_752,
            "isapre": 1_540,
            "armed_forces": 300,
            "none": 281,
            "other": 53,
        },
        "dwelling_type": {"house": 13_298, "apartment": 1_635, "precarious": 67},
        "housing_tenure": {"owned": 9_044, "rented": 2_923, "lent": 2_322, "irregular": 711},
    },
    stand_in=stand_in,
)
