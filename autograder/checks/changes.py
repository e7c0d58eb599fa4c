"""Notice a variable that is spoilt after its own question, and charge for it where that happens."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.caching import fingerprint
from autograder.checks.failures import Mistake, Wrong
from autograder.checks.forms import quoted, the
from autograder.checks.graph import Value
from autograder.checks.lookalikes import declared_lookalikes, is_held_by
from autograder.checks.memory import Change, Memory, Version
from autograder.checks.numeric import Numeric
from autograder.checks.snapshots import keep, take_snapshot
from autograder.checks.student import Student
from autograder.run.kernel import variables
from autograder.run.values import column_sums

# The share of its marks that a question keeps when its code spoils what a later one uses.
KEPT_AFTER_A_CHANGE = 0.5


def notice_changes(student: Student, watched: Sequence[Value]) -> set[float]:
    """Before a question is judged. Returns the `column_sums` of all that has been clustered."""
    memory = student.memory
    if not watched and not memory.unpaid:
        return set()
    stamps, clustered = student.work.stamps([value.name for value in watched])
    for value in watched:
        stamp = stamps.get(value.name)
        if stamp is not None and stamp != memory.stamps.get(value.name):
            memory.stamps[value.name] = stamp
            if value.check == memory.current:
                continue
            if right := [v for v in _as_given(value, student) if variables.stamp(v.value) == stamp]:
                memory.snapshots.setdefault(value, []).insert(0, right[0])
            else:
                student.earlier(_notice, value, student)
    return clustered


def charge_clustered(memory: Memory, clustered: set[float]) -> None:
    """After a question is judged: an added column was used, though the result may not show it."""
    for change in [change for change in memory.unpaid if change.added & clustered]:
        charge(memory, change)


def charge(memory: Memory, change: Change) -> None:
    memory.unpaid.discard(change)
    message = (
        f"This question's code changes `{change.name}`, and later work uses the changed value."
    )
    memory.surcharges.setdefault(
        change.check,
        Wrong(message, change.mistake, credit=KEPT_AFTER_A_CHANGE, detail=change.detail),
    )


def _as_given(value: Value, student: Student) -> list[Version]:
    """Given data that is as the course made it need not be fetched."""
    return [] if value.check or value.is_costly else value.references(student.files)


def _notice(value: Value, student: Student) -> None:
    memory = student.memory
    answer = Answer(f"`{value.name}`", student.work.fetch(value.name))
    snapshots = memory.snapshots.get(value, [])
    added = _added_columns(answer, snapshots or value.references(student.files), value)
    cases = [c for c in value.cases(student) if not any(v.changes & memory.unpaid for v in c)]
    if not added:
        earlier = (v for v in snapshots if not value.is_costly and not v.changes & memory.unpaid)
        for version in (*value.outcomes(student, cases, value.target), *earlier):
            if all(value.passes(form, answer, version) for form in value.forms):
                return take_snapshot(value, student, answer, version, is_wrong=False)
    kept = keep(value, student, answer, whole=True)
    mistake, detail = _account(value, student, kept, list(added))
    change = Change(memory.current, value.name, mistake, detail, frozenset(added.values()))
    memory.unpaid.add(change)
    if kept is not None:
        version = Version(fingerprint(kept), lambda: kept, True, True, frozenset([change]))
        memory.snapshots.setdefault(value, []).insert(0, version)
    return None


def _added_columns(answer: Answer, before: Sequence[Version], value: Value) -> dict[str, float]:
    """The columns that a table has gained while it kept all its own, with their `column_sums`."""
    old = None if value.is_costly else before[-1].value
    if not isinstance(old, pd.DataFrame) or not isinstance(value.form, Numeric):
        return {}
    try:
        new = replace(value.form, trim=False, any_order=True).keep(answer, old)
    except Wrong:
        return {}
    if len(new) != len(old) or not set(old.columns) < set(new.columns):
        return {}
    extra = new.drop(columns=old.columns)
    return dict(zip(extra.columns, column_sums(extra.to_numpy()), strict=True))


def _account(value: Value, student: Student, now: Any, added: list[str]) -> tuple[Mistake, str]:
    """The mistake, and what the variable has become."""
    held = Version(None, lambda: now)
    others = declared_lookalikes(value, value, student)
    names = [quoted(name) for name, other in others if is_held_by(held, other)]
    detail = f"It now holds the values of {names[0]}." if names else ""
    found = {mistake for mistake, wrong in value.substitutes(student) if is_held_by(held, wrong)}
    if len(found) == 1:
        return found.pop(), detail
    if added and not names:
        return known.EXTRA_COLUMN, f"{the('Column', [quoted(n.strip()) for n in added])} new."
    return known.CHANGED, detail
