"""Pictures of a profile: a heatmap and a radar chart."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.asked import Marks, Options
from autograder.checks.comparers import Array, close, match_rows
from autograder.checks.failures import Wrong
from autograder.checks.forms import Form
from autograder.checks.graph import Value
from autograder.checks.kinds import labelling
from autograder.checks.kinds.drawing import Drawing
from autograder.checks.kinds.profiles import mean_slack
from autograder.checks.kinds.scaling import z_scores
from autograder.checks.maths import floats
from autograder.checks.panels import Plot
from autograder.checks.trial import Trial

SAME_ANGLE = 0.02  # in radians
UNEVEN = 0.2  # by which the gap between two spokes may be off


def _same_rows(cells: Array, means: Array) -> bool:
    return (
        cells.shape == means.shape
        and match_rows(cells, means, mean_slack(cells, means)) is not None
    )


class _OfAProfile(Drawing):
    def __init__(
        self,
        of: Value,
        form: Form,
        shows: str,
        words: Mapping[str, str] | None,
        **options: Unpack[Options],
    ) -> None:
        usual: dict[Any, Any] = {
            known.PROPORTIONS: lambda means: means / 100,
            known.RESCALED_PROFILE: [
                lambda means: means / means.max(),
                lambda means: means.div(means.max(axis=1), axis=0),
                lambda means: (means - means.min()) / (means.max() - means.min()),
                lambda means: 100 * (means - means.min()) / (means.max() - means.min()),
                lambda means: 100 * means / means.max(),
                lambda means: z_scores(means),
                lambda means: z_scores(means, ddof=1),
            ],
        }
        super().__init__(lambda means: means, of, form, usual, shows, **options)
        self.words = words or {}

    def assess(self, trial: Trial) -> Marks:
        if (wrong := trial.fault(self.form, self.message)) or not trial.matched:
            return [(1, wrong)]
        means = trial.matched.value
        return [(1, self.finish_fault(self.form.read(trial.answer, means), means))]

    def finish_fault(self, got: Any, means: pd.DataFrame) -> Wrong | None:
        """What else is wrong with a picture whose values are right."""
        raise NotImplementedError


@dataclass(frozen=True)
class _Grid:
    cells: Array  # a row for each cluster, if it is the profile
    ticks: tuple[tuple[float, str], ...]  # along the rows


class _Cells(Form):
    can_coincide = False

    def read(self, answer: Answer, expected: pd.DataFrame) -> list[_Grid]:
        grids = []
        for panels in labelling.pooled([plot for plot in answer.value if plot.grids]):
            across = max((panel.xticks for panel in panels), key=len)
            up = max((panel.yticks for panel in panels), key=len)
            for unit in labelling.units_of(panels[0]):
                pieces = [unit * panel.grids[-1] for panel in panels]
                for turned, ticks in ((pieces, across), ([piece.T for piece in pieces], up)):
                    if len({piece.shape[1] for piece in turned}) == 1:
                        grids.append(_Grid(np.vstack(turned), ticks))
        if not grids:
            raise Wrong(
                "The figure has no heatmap. Draw one with `imshow`, `pcolormesh` or seaborn."
            )
        return grids

    def same(self, got: list[_Grid], expected: pd.DataFrame) -> bool:
        # Sorting within rows lets the variables come in any order.
        return any(_same_rows(np.sort(grid.cells), np.sort(floats(expected))) for grid in got)

    def fault(self, got: list[_Grid], expected: pd.DataFrame, message: str) -> Wrong:
        if any(grid.cells.shape == expected.shape for grid in got):
            return Wrong(message)
        has, needs = (" × ".join(map(str, table.shape)) for table in (got[0].cells, expected))
        return Wrong(message, detail=f"It has {has} cells, where the means are {needs}.")


class Heatmap(_OfAProfile):
    """The means in the profile `of`, with the variables named along one axis.

    `words` has a pattern for each variable's name. Names that fit none are taken on trust.
    """

    drawn_with = ("imshow", "heatmap", "pcolormesh", "matshow", "pcolor")

    def __init__(
        self, *, of: Value, words: Mapping[str, str] | None = None, **options: Unpack[Options]
    ) -> None:
        super().__init__(of, _Cells(), f"the means in `{of.name}` as a heatmap", words, **options)

    def finish_fault(self, got: list[_Grid], means: pd.DataFrame) -> Wrong | None:
        faults = [self._names_fault(grid, means) for grid in got if self.form.same([grid], means)]
        return None if None in faults else faults[0]

    def _names_fault(self, grid: _Grid, means: pd.DataFrame) -> Wrong | None:
        ticks = [
            (at, name if (name := labelling.column_named(text, means, self.words)) else "")
            for at, text in sorted(grid.ticks)
            if any(map(str.isalpha, text)) or text in means
        ]
        if len(ticks) != means.shape[1]:
            return Wrong(
                "The heatmap does not name its variables along an axis.",
                credit=0.5,
                about=labelling.TICKS,
            )
        named = [at for at, (_, name) in enumerate(ticks) if name]
        columns = means[[ticks[at][1] for at in named]]
        if ticks[0][0] < -0.5 or (named and not _same_rows(grid.cells[:, named], floats(columns))):
            return Wrong(
                "The heatmap's names are not on their own variables.", known.WRONG_NAMES, credit=0.5
            )
        return None


@dataclass(frozen=True)
class _Outline:
    panel: Plot
    angles: Array
    radii: Array
    is_closed: bool

    @property
    def spokes(self) -> int:
        directions = np.exp(1j * self.angles).round(3) + 0
        return len(np.unique(directions)) if self.panel.polar else len(self.angles)

    @property
    def is_even(self) -> bool:
        """Say whether the spokes are spread evenly. In x and y, a corner may have no direction."""
        gaps, even = np.diff(np.sort(self.angles % (2 * np.pi))), 2 * np.pi / len(self.angles)
        return not self.panel.polar or close(gaps, np.full_like(gaps, even), UNEVEN)


def _outlines(panel: Plot, corners: int) -> Iterator[_Outline]:
    for line in panel.lines:
        x, y = line.T
        angles, radii = (x, y) if panel.polar else (np.arctan2(y, x), np.hypot(x, y))
        for unit in labelling.units_of(panel):
            is_closed = len(line) > corners and close(radii[corners], radii[0])
            yield _Outline(panel, angles[:corners], unit * radii[:corners], is_closed)
            if panel.polar:  # `fill_between` passes each spoke twice, once at the centre
                tips = pd.Series(y).groupby((x % (2 * np.pi - 1e-9)).round(3)).max()
                yield _Outline(
                    panel, floats(tips.index), unit * floats(tips), len(line) > 2 * corners
                )


class _Outlines(Form):
    can_coincide = False

    def read(self, answer: Answer, expected: pd.DataFrame) -> list[list[_Outline]]:
        """For each cluster, the outlines that have its means."""
        means = floats(expected)
        outlines = [o for panel in answer.value for o in _outlines(panel, means.shape[1])]
        outlines = [outline for outline in outlines if len(outline.radii) == means.shape[1]]
        return [
            [o for o in outlines if close(np.sort(o.radii), row, mean_slack(o.radii, means))]
            for row in np.sort(means)
        ]

    def same(self, got: list[list[_Outline]], expected: pd.DataFrame) -> bool:
        return all(got)

    def fault(self, got: list[list[_Outline]], expected: pd.DataFrame, message: str) -> Wrong:
        found = sum(map(bool, got))
        return Wrong(
            message, detail=f"It has those of {found} of the {len(got)} clusters." * bool(found)
        )


class RadarChart(_OfAProfile):
    """A spoke for each variable of the profile `of`, and a closed outline for each cluster.

    The spokes need no names, but a name that fits `words` must be on its own variable's spoke.
    """

    drawn_with = ("plot",)

    def __init__(
        self, *, of: Value, words: Mapping[str, str] | None = None, **options: Unpack[Options]
    ) -> None:
        shows = f"the means in `{of.name}` as radar outlines"
        super().__init__(of, _Outlines(), shows, words, **options)

    def finish_fault(self, got: list[list[_Outline]], means: pd.DataFrame) -> Wrong | None:
        if not all(any(o.spokes == means.shape[1] for o in outlines) for outlines in got):
            return Wrong("Two variables share a spoke.", known.FULL_TURN, credit=0.5)
        if not all(any(outline.is_even for outline in outlines) for outlines in got):
            return Wrong(
                "The spokes are not spread round the circle.", known.UNEVEN_SPOKES, credit=0.5
            )
        for outlines, (_, row) in zip(got, means.iterrows(), strict=True):
            if not any(self._is_named_truly(outline, row, floats(means)) for outline in outlines):
                return Wrong(
                    "The names are not on their own spokes.", known.WRONG_NAMES, credit=0.5
                )
        if not all(any(outline.is_closed for outline in outlines) for outlines in got):
            return Wrong(
                "An outline is not closed. Repeat its first point at its end.", credit=0.75
            )
        return None

    def _is_named_truly(self, outline: _Outline, row: pd.Series, means: Array) -> bool:
        panel = outline.panel
        notes = [(x if panel.polar else np.arctan2(y, x), text) for x, y, text in panel.notes]
        for angle, text in (*panel.xticks * panel.polar, *notes):
            name = labelling.column_named(text, row.index, self.words)
            on_spoke = np.abs(np.exp(1j * outline.angles) - np.exp(1j * angle)) < SAME_ANGLE
            # In x and y, a corner at the centre has no direction.
            on_spoke &= panel.polar | (outline.radii > 0)
            if name is None or (not on_spoke.any() and not panel.polar):
                continue
            if not (
                np.abs(outline.radii[on_spoke] - row[name]) <= mean_slack(outline.radii, means)
            ).any():
                return False
        return True
