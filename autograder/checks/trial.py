"""Judge one answer: pass it on any version that has been paid for, or else explain it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import TypeAlias

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.changes import charge
from autograder.checks.failures import Mistake, Wrong
from autograder.checks.forms import Form, Like, listed
from autograder.checks.graph import MISFITS, Case, Value, as_slip, unwrapped
from autograder.checks.lookalikes import (
    declared_lookalikes,
    is_held_by,
    is_same_sort,
    own_lookalikes,
)
from autograder.checks.memory import Slip, Version
from autograder.checks.student import Student

Explanation: TypeAlias = tuple[Slip, Version]  # and the result that the slip would give

# Mistakes are computed on the student's likeliest inputs, and on the reference.
CASES_EXPLAINED = 4


class Trial:
    def __init__(self, asked: Value, student: Student, answer: Answer) -> None:
        self.asked, self.student, self.answer = asked, student, answer
        self.matched: Version | None = None  # what the answer last passed on, or was explained by
        self.slips: list[Slip] = []
        self._cases = asked.cases(student)
        self._rights = asked.outcomes(student, self._cases, asked.target)
        if asked.is_costly:  # the reference's search is shared, and serves a rounded copy too
            self._rights.sort(key=lambda right: right.own and not right.slip)

    def fault(self, form: Form, message: str) -> Wrong | None:
        """What is wrong with the answer as this form sees it."""
        is_trivial = False
        for right in (right for right in self._rights if self._passes(form, right)):
            if not (is_trivial := self._is_trivial(right)):
                self.matched = right
                return self._charge_changes(right, message)
        if self.student.in_search:
            return Wrong(message)
        if is_trivial:
            return Wrong(message, detail="An earlier slip leaves nothing to work out here.")
        near = next((r for r in self._rights if self._passes(form, r, "resembles")), None)
        near = None if near is None or self._is_trivial(near) else near
        if found := self._explanations(form, "exactly" if near else "resembles"):
            return self._explained(found, form, message)
        if near:
            self.matched, expected = near, unwrapped(near)
            return form.shortfall(form.read(self.answer, expected), expected, message)
        if not (transform := self._transform(form)):
            return self._located(form, message)
        self.slips.append(Slip(transform))
        is_paid = any(slip.mistake == transform for slip in self.asked.paid_slips(self.student))
        return None if is_paid else Wrong(message, transform)

    def close(self) -> None:
        """From now on, these slips are paid for."""
        self.student.memory.paid += [(self.asked, slip) for slip in self.slips]

    def _passes(self, form: Form, version: Version, test: str = "same") -> bool:
        test = "follows" if test == "same" and version.slip else test
        try:
            return self.asked.passes(form, self.answer, version, test)
        except MISFITS:
            if version.own or version.slip:  # what follows from a wrong value may be anything
                return False
            raise

    def _is_trivial(self, right: Version) -> bool:
        """A slip that makes this answer a plain constant leaves no work to give marks for."""
        if not right.slip or self.asked.is_costly or not self.asked.name:
            return False
        return self.asked.form.is_degenerate(
            unwrapped(right), self.asked.templates(self.student)[-1]
        )

    def _charge_changes(self, right: Version, message: str) -> Wrong | None:
        memory, wrong = self.student.memory, None
        for change in sorted(right.changes & memory.unpaid, key=lambda change: change.name):
            if change.check != memory.current:
                charge(memory, change)
                continue
            memory.unpaid.discard(change)
            self.slips.append(Slip(change.mistake, change))
            detail = f"It comes from `{change.name}`, which this question changes. {change.detail}"
            wrong = Wrong(message, change.mistake, detail=detail.strip())
        return wrong

    def _explanations(self, form: Form, test: str) -> list[Explanation]:
        """Those of the first sort that fits. Two that fit equally are no diagnosis."""
        # A small whole number would fit some other input by chance.
        is_small = isinstance(self.answer.value, int | float) and self.answer.value in range(-9, 10)
        if is_small or form.has_few_values:
            sorts = [self._mistakes(), self._others_instead()]
        else:
            known_inputs = chain(self._others_instead(), self._stand_ins())
            sorts = [self._mistakes(), known_inputs]
            sorts += [self._declared_variables(), self._own_variables()]
        for rank, sort in enumerate(sorts):
            found = [(s, v) for s, v in sort if self._passes(form, v, test)]
            # A guess at any variable at all needs closer agreement than a known mistake does.
            if len({slip.mistake for slip, _ in found}) > 1 or (rank > 1 and form.can_coincide):
                closer = [(s, v) for s, v in found if self._passes(form, v, "exactly")]
                if found and rank < 2 and not closer:
                    return []
                found = closer
            if found:
                return found if len({slip.mistake for slip, _ in found}) == 1 else []
        return []

    @property
    def _likely(self) -> list[Case]:
        pure = [case for case in self._cases if not any(version.own for version in case)]
        return list(dict.fromkeys([*self._cases[:CASES_EXPLAINED], *pure[:2]]))

    def _mistakes(self) -> Iterator[Explanation]:
        for mistake, ways in self.asked.mistakes.items():
            for way in ways:
                for case in self._likely:
                    yield Slip(mistake), as_slip(self.asked.derive(way, case))

    def _others_instead(self) -> Iterator[Explanation]:
        asked = self.asked
        for mistake, others in asked.instead.items():
            for version in (v for other in others for v in other.versions(self.student)[:2]):
                for value in dict.fromkeys(asked.inputs):
                    if is_same_sort(version.value, value.versions(self.student)[0].value):
                        yield from self._using(Slip(mistake, value, as_slip(version)))

    def _stand_ins(self) -> Iterator[Explanation]:
        for value in dict.fromkeys(self.asked.inputs):
            for mistake, version in value.substitutes(self.student):
                yield from self._using(Slip(mistake, value, version))

    def _declared_variables(self) -> Iterator[Explanation]:
        for value in self._asked_to_use():
            for name, version in declared_lookalikes(value, self.asked, self.student):
                yield from self._using(Slip(known.WRONG_INPUT, value, version, name))

    def _own_variables(self) -> Iterator[Explanation]:
        for value in self._asked_to_use():
            for name, version in own_lookalikes(value, self.student):
                yield from self._using(Slip(known.WRONG_INPUT, value, version, name, lasting=True))

    def _asked_to_use(self) -> list[Value]:
        return [v for v in dict.fromkeys(self.asked.inputs) if v not in self.asked.optional]

    def _using(self, slip: Slip) -> Iterator[Explanation]:
        asked = self.asked
        assert isinstance(slip.input, Value) and slip.version
        others = {
            tuple(
                v.key for used, v in zip(asked.inputs, c, strict=True) if used is not slip.input
            ): c
            for c in reversed(self._likely[:2])
        }
        for case in reversed(others.values()):
            for swapped in asked.with_input(case, slip.input, slip.version):
                for way in (asked.target, *asked.also, *asked.after_slip):
                    yield slip, asked.derive(way, swapped)

    def _explained(self, found: list[Explanation], form: Form, message: str) -> Wrong | None:
        slip, self.matched = found[0]
        repeated = {(paid.mistake, paid.variable) for paid in self.asked.paid_slips(self.student)}
        if (slip.mistake, slip.variable) in repeated and self._passes(form, self.matched):
            return self._charge_changes(self.matched, message)
        wrong = Wrong(message, slip.mistake)
        if isinstance(slip.input, Value) and slip.version:
            used = list(dict.fromkeys(s.variable for s, _ in found if s.variable))
            if not (used := used or self._names_of(slip)):
                lookalikes = own_lookalikes(slip.input, self.student)
                used = [name for name, version in lookalikes if is_held_by(slip.version, version)]
                slip = replace(slip, lasting=bool(used))
            if used and slip.input.name:
                wrong = self._from_another(slip, used, message)
        elif isinstance(self.matched.value, Like) and not self.student.early:
            wrong.detail = self._located(form, message).detail
        self.slips.append(slip)
        return wrong

    def _from_another(self, slip: Slip, used: list[str], message: str) -> Wrong:
        """Say which variables give this answer, and blame them only if the code has one."""
        assert isinstance(slip.input, Value)
        names = listed([f"`{name}`" for name in used], "or")
        asks = f"The question asks for `{slip.input.name}`."
        is_in_code = any(self.student.work.may_use(name.partition(".")[0]) for name in used)
        if slip.mistake == known.WRONG_INPUT and not is_in_code:
            return Wrong(message, detail=f"It is what {names} would give. {asks}")
        return Wrong(message, slip.mistake, detail=f"This {self.asked.verb} {names}. {asks}")

    def _names_of(self, slip: Slip) -> list[str]:
        """The assignment's own variables that hold the wrong input."""
        assert isinstance(slip.input, Value) and slip.version
        others = declared_lookalikes(slip.input, self.asked, self.student)
        return list(dict.fromkeys(name for name, v in others if is_held_by(slip.version, v)))

    def _transform(self, form: Form) -> Mistake | None:
        inputs = (version.value for version in self._cases[0] if not callable(version.value))
        sizes = [len(value) for value in inputs if hasattr(value, "shape") and value.shape]
        for right in self._known_rights()[:2]:
            with suppress(*MISFITS if right.own else [Wrong]):
                if len(found := form.transforms(self.answer, unwrapped(right), sizes)) == 1:
                    return found[0]
        return None

    def _known_rights(self) -> list[Version]:
        return [right for right in self._rights if right.value is not None]

    def _located(self, form: Form, message: str) -> Wrong:
        faults = [(-1, Wrong(message))]
        for right in self._known_rights()[:3]:
            try:
                expected = unwrapped(right)
                faults.append((1, form.fault(form.read(self.answer, expected), expected, message)))
            except Wrong as malformed:
                faults.append((0, malformed))
            except MISFITS:
                if not right.own:
                    raise
        is_readable, wrong = max(faults, key=lambda f: (f[0], f[1].credit, bool(f[1].detail)))
        needed = {value.name for value in self.asked.ancestors()}
        changed = sorted({change.name for change in self.student.memory.unpaid} & needed)
        if changed and is_readable and not wrong.detail:
            wrong.detail = f"`{changed[0]}` has been changed since its own question. Is that why?"
        return wrong
