"""How well a programme that pays some households reaches the poor ones. Both are 0/1 columns."""

from autograder.checks import Array


def recall(paid: Array, poor: Array) -> float:
    """The share of poor households that are paid."""
    return float((paid * poor).sum() / poor.sum())


def precision(paid: Array, poor: Array) -> float:
    """The share of paid households that are poor."""
    return float((paid * poor).sum() / paid.sum())
