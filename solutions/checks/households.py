"""The survey, for the three assignments that use it."""

from autograder.checks import Column, File, Given, Mistake
from solutions.reference.households import build_features

OUTCOME_HINT = (
    "Clusters built from {0} are bound to differ in poverty, so the comparison at the end would "
    "show nothing. Cluster on the ten features alone, and look at poverty last."
)
POOR_AS_INPUT = Mistake("`poor` among the inputs", OUTCOME_HINT.format("`poor`"), "poor-as-input")
INCOME_AS_INPUT = Mistake(
    "Income among the inputs", OUTCOME_HINT.format("income"), "income-as-input"
)
INCOMES = ["household_income", "income_per_capita", "income_decile"]

households = File("casen_households.csv")
features = Given(build_features, households, name="features")
poor = Column(households, "poor", name="poor")
OUTCOMES = {
    POOR_AS_INPUT: poor,
    INCOME_AS_INPUT: Given(lambda table: table.filter(INCOMES).fillna(0), households),
}
