"""The scatter plot of the first two principal components, with their shares in its labels."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from autograder.checks import mistakes as known
from autograder.checks.failures import Mistake, Wrong
from autograder.checks.graph import Value
from autograder.checks.kinds import labelling
from autograder.checks.kinds.clouds import Cloud, Points
from autograder.checks.kinds.scatter import ScatterPlot
from autograder.checks.maths import floats
from autograder.checks.panels import Plot
from autograder.checks.trial import Trial


class ScoresPlot(ScatterPlot):
    """PC1 across and PC2 up. With `shares`, each axis label names its component and its share.

    `typed_shares` has the pairs of shares that a known mistake puts in the labels.
    """

    def __init__(
        self,
        *,
        of: Value,
        shares: Value | None = None,
        typed_shares: Mapping[Mistake, Sequence[float]] | None = None,
        **options: Any,
    ) -> None:
        options.setdefault("holds", "every row's scores, with PC1 across and PC2 up")
        options["named_as"] = {
            known.OTHER_COLUMNS: known.OTHER_COMPONENTS,
            **options.get("named_as", {}),
        }
        super().__init__(of=of, **options)
        self.form = Points(any_sign=True, either_way=options.get("either_way", False))
        self.shares, self.typed_shares = shares, typed_shares or {}
        self.needs += (shares,) if shares else ()
        self.weights["labels"] = 3 if shares else self.weights["labels"]

    def _without_points(self, trial: Trial) -> dict[str, Wrong | None]:
        if not self.shares:
            return {}
        faults = [self._share_fault(trial, [panel], False) for panel in trial.answer.value]
        return {"labels": None if None in faults else faults[-1]}

    def _extras(self, trial: Trial, cloud: Cloud) -> dict[str, Wrong | None]:
        faults = super()._extras(trial, cloud)
        if self.shares:
            faults["labels"] = self._share_fault(trial, cloud.panels, cloud.swapped)
            if (
                cloud.swapped
                and faults["labels"]
                and not self._share_fault(trial, cloud.panels, False)
            ):
                message = "PC2 goes across, under the label of PC1."
                faults |= {"labels": None, "points": Wrong(message, known.AXES_SWAPPED)}
        return faults

    def _share_fault(self, trial: Trial, panels: Sequence[Plot], swapped: bool) -> Wrong | None:
        assert self.shares
        axes = ("xlabel", "ylabel")[:: -1 if swapped else 1]
        first, second = (next(filter(None, (getattr(p, a) for p in panels)), "") for a in axes)

        def stated(shares: Any) -> bool:
            return shares is not None and all(map(labelling.states, (first, second), shares))

        right = self.shares.values(trial.student)
        wrong = [(m, version.value) for m, version in self.shares.substitutes(trial.student)]
        wrong = [(mistake, shares) for mistake, shares in wrong if shares is not None]
        in_the_points = {slip.mistake for slip in trial.slips}
        if any(map(stated, [*right, *(shares for m, shares in wrong if m in in_the_points)])):
            return _component_fault(first, second)
        if known.OTHER_COLUMNS in in_the_points and any(
            stated(floats(s)[at]) for s in right for at in ([0, 2], [1, 2])
        ):
            return None
        wrong += [*self.typed_shares.items(), (known.FRACTION_AS_PERCENT, right[0] / 100)]
        wrong += [(m, s / 100) for m, s in wrong if m == known.VARIANCE_FOR_SHARE]
        wrong += [(known.SHARE_OF_THOSE_KEPT, floats(right[0])[:2] / floats(right[0])[:2].sum())]
        found = {mistake for mistake, shares in wrong if stated(shares)}
        if stated(floats(right[0])[1::-1]):
            found = {known.WRONG_NAMES}
        if not any(
            percent or n not in (1, 2) for n, percent in labelling.numbers_in(f"{first} {second}")
        ):
            found = {known.NO_SHARE_IN_LABELS}
        stated_on = map(labelling.states, (first, second), right[0])
        routines = (labelling.ACROSS, labelling.UP)[:: -1 if swapped else 1]
        about = [
            name for names, ok in zip(routines, stated_on, strict=True) if not ok for name in names
        ]
        message = "The axis labels do not give the share of the variance on PC1 and on PC2."
        return Wrong(message, found.pop() if len(found) == 1 else None, about=about)


def _component_fault(first: str, second: str) -> Wrong | None:
    """Apart from their shares, the two labels must differ, and not have each other's number."""
    rest = [re.sub(r"\d*[.,]?\d+\s*\\?%|\d*[.,]\d+|\d\d+", "", label) for label in (first, second)]
    if rest[0] == rest[1]:
        return Wrong("The axis labels do not say which component each axis is.", credit=0.5)
    if [set(re.findall(r"\d", label)) for label in rest] == [{"2"}, {"1"}]:
        return Wrong("Each axis is labelled as the other component.", known.WRONG_NAMES)
    return None
