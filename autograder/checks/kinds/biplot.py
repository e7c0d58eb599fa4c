"""A biplot: the rows' scores on two components, and an arrow for each variable's loadings.

This kind uses only what `autograder.checks` offers to any author.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from autograder.checks import (
    Answer,
    Array,
    Asked,
    Form,
    Marks,
    Mistake,
    Options,
    Plot,
    Student,
    Trial,
    Value,
    Wrong,
    close,
    maths,
    mistakes,
)

ARROWS_REVERSED = Mistake(
    "Arrows and points of opposite sign",
    "A component's sign is arbitrary, but the arrows and the points need the same one. Take both "
    "from one PCA.",
    "arrows-reversed",
)
ON_THE_SPOT = 0.03  # as a share of the spread along each axis
BESIDE_ITS_ARROW = np.cos(np.radians(25))


@dataclass(frozen=True)
class _Picture:
    scores: Array
    loadings: pd.DataFrame
    slipped: Array | None = None  # the student's own loadings, if those have cost marks already


@dataclass(frozen=True)
class _Drawn:
    """A figure that shows the scores. Its arrows may be on a second pair of axes."""

    panels: list[Plot]
    signs: Array  # of its axes, against the expected scores


class _Scores(Form):
    can_coincide = False

    def read(self, answer: Answer, expected: _Picture) -> list[_Drawn]:
        figures = [list(own) for _, own in groupby(answer.value, lambda panel: panel.figure)]
        return [
            _Drawn(panels, np.array(signs))
            for panels, signs in product(figures, product((1, -1), repeat=2))
            if any(_shows(marks, expected.scores * signs) for marks in _marks(panels, expected))
        ]

    def same(self, got: list[_Drawn], expected: _Picture) -> bool:
        return bool(got)


def _marks(panels: Sequence[Plot], picture: _Picture) -> Iterator[Array]:
    """Yield each set of places that may stand for the rows: markers, or else the rows' names."""
    variables = set(map(_letters, picture.loadings.index))
    for panel in panels:
        yield panel.points
        named = [note[:2] for note in panel.notes if _letters(note[2]) not in variables]
        yield np.reshape(named, (-1, 2))


def _shows(marks: Array, scores: Array) -> bool:
    """Each axis may have a scale of its own, as it has in most programs' biplots."""
    if len(marks) < 0.98 * len(np.unique(scores.round(6), axis=0)) or not marks.any(axis=0).all():
        return False
    spread = _size(scores)
    for unit in (spread, _size(marks), _size(marks[: len(scores)]), _size(marks[-len(scores) :])):
        gaps = KDTree(marks / unit.clip(1e-12)).query(scores / spread)[0]
        if np.mean(gaps <= ON_THE_SPOT) > 0.995:
            return True
    return False


def _size(places: Array) -> Array:
    return np.asarray(np.sqrt((places**2).mean(axis=0)))


def _letters(text: object) -> str:
    return re.sub(r"[\W_]", "", str(text).casefold())


def _tips(panels: Sequence[Plot]) -> Array:
    """Return where each arrow or straight line from the origin ends."""
    lines = [line.ravel() for panel in panels for line in panel.lines if len(line) == 2]
    ends = np.reshape([*lines, *(one for panel in panels for one in panel.arrows)], (-1, 2, 2))
    tips = ends.sum(axis=1)[(np.abs(ends) < 1e-9).all(axis=2).sum(axis=1) == 1]
    return np.asarray(tips)


def _tip_of_each(tips: Array, loadings: Array) -> Array | None:
    """Return the tips in the order of the variables, if they are the loadings on some scale."""
    tips = np.unique(tips.round(9), axis=0) if len(tips) > len(loadings) else tips  # drawn twice
    if len(tips) != len(loadings) or not tips.any(axis=0).all():
        return None
    gaps = cdist(loadings / _size(loadings), tips / _size(tips))
    own, matched = linear_sum_assignment(gaps)
    return tips[matched] if gaps[own, matched].max() <= 2 * ON_THE_SPOT else None


def _stretch_fault(tips: Array, loadings: Array, scores: Array) -> Wrong | None:
    """Arrows may be loadings, or correlations, which are loadings times each component's spread."""
    across, up = _size(tips) / _size(loadings)
    usual = (1, _size(scores)[0] / _size(scores)[1])
    if any(abs(np.log(across / up / ratio)) < 0.1 for ratio in usual):
        return None
    return Wrong("The arrows are stretched more one way, which changes their angles.", credit=0.5)


def _name_fault(panels: Sequence[Plot], names: Sequence[str], tips: Array) -> Wrong | None:
    notes = [note for panel in panels for note in panel.notes if note[2].strip()]
    if max(len(notes), *(len(panel.legend) for panel in panels)) < len(names):
        return Wrong("The arrows are not all named.", about=("text", "annotate"))
    reach = np.linalg.norm(tips, axis=1).max()
    for name, tip in zip(names, tips, strict=True):
        places = [np.array(note[:2]) for note in notes if _letters(note[2]) == _letters(name)]
        if places and not any(_is_beside(place, tip, reach) for place in places):
            if any(_is_beside(places[0], other, 0) for other in tips):
                return Wrong("An arrow has another variable's name.", mistakes.WRONG_NAMES)
            return Wrong("The names are not at the tips of their arrows.", about=("text",))
    return None


def _is_beside(place: Array, tip: Array, reach: float) -> bool:
    """A name that is anchored at the origin is the text of its own arrow."""
    far, length = np.linalg.norm(place), np.linalg.norm(tip)
    is_in_line = place @ tip >= BESIDE_ITS_ARROW * far * length and 0.45 * length < far < 2 * length
    return bool(not far or is_in_line or np.linalg.norm(place - tip) <= reach / 4)


def _picture(table: Any, *earlier: Any) -> _Picture:
    found = maths.principal_components(table)
    right = pd.DataFrame(found.loadings[:, :2], list(table))
    own = maths.floats(earlier[1])[:, :2] if earlier else None
    has_slipped = own is not None and not close(np.abs(own), np.abs(right), 0.02)
    return _Picture(found.scores[:, :2], right, own if has_slipped else None)


def _with_own_scores(table: Any, scores: Any, loadings: Any) -> _Picture | None:
    """Return the picture of scores that have cost marks already. Its arrows may have any sign."""
    right, own = _picture(table, scores, loadings), maths.floats(scores)[:, :2]
    if close(np.abs(own), np.abs(right.scores), 0.1):
        return None
    return _Picture(own, right.loadings, maths.floats(loadings)[:, :2])


class Biplot(Asked):
    """The PCA of `of`, with PC1 across and PC2 up: a point for each row, and named arrows.

    The points and the arrows may each have their own scale. Their signs must agree. With the
    earlier answers `scores` and `loadings`, a biplot of the student's own passes too.
    """

    def __init__(
        self,
        *,
        of: Value,
        scores: Value | None = None,
        loadings: Value | None = None,
        **options: Unpack[Options],
    ) -> None:
        def swapped(table: Any, *_: Any) -> _Picture:
            right = _picture(table)
            return _Picture(right.scores[:, ::-1], right.loadings.iloc[:, ::-1])

        def first_columns(table: Any, *_: Any) -> _Picture:
            return _Picture(maths.floats(table)[:, :2], _picture(table).loadings)

        usual = {mistakes.AXES_SWAPPED: swapped, mistakes.FIRST_COLUMNS: first_columns}
        shows = "every row's scores, with PC1 across and PC2 up"
        inputs = (of, scores, loadings) if scores and loadings else (of,)
        if len(inputs) > 1:
            options["also"] = [*options.get("also", ()), _with_own_scores]
        super().__init__("", _picture, inputs, _Scores(), usual, shows, **options)

    def fetch(self, student: Student) -> Answer:
        return Answer("The plot", student.plots())

    def assess(self, trial: Trial) -> Marks:
        if wrong := trial.fault(self.form, f"The plot does not show {self.holds}."):
            return [(1, wrong)]
        if not trial.matched:
            return [(1, None)]
        picture = trial.matched.value
        marked = (_arrow_marks(drawn, picture) for drawn in self.form.read(trial.answer, picture))
        return [(0.4, None), *min(marked, key=lambda marks: sum(s for s, fault in marks if fault))]


def _arrow_marks(drawn: _Drawn, picture: _Picture) -> Marks:
    tips, loadings = _tips(drawn.panels), maths.floats(picture.loadings) * drawn.signs
    slipped = () if picture.slipped is None else product((1, -1), repeat=2)
    for meant in (loadings, *(picture.slipped * np.array(signs) for signs in slipped)):
        if (own := _tip_of_each(tips, meant)) is not None:
            names = _name_fault(drawn.panels, list(picture.loadings.index), own)
            return [(0.4, _stretch_fault(own, meant, picture.scores)), (0.2, names)]
    message = "The arrows do not run from the origin to each variable's two loadings."
    if any(_tip_of_each(tips, loadings * s) is not None for s in ((1, -1), (-1, 1), (-1, -1))):
        return [(0.6, Wrong(message, ARROWS_REVERSED, credit=0.5))]
    detail = f"There are {len(tips)} from the origin, for {len(loadings)} variables."
    about = ("arrow", "annotate", "quiver")
    return [(0.6, Wrong(message, detail=detail if len(tips) != len(loadings) else "", about=about))]
