"""What the checks of one notebook have found so far, for later answers to follow from."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.checks.failures import Mistake, Wrong


@dataclass(frozen=True, eq=False)
class Change:
    """A variable was spoilt after its own question. It costs marks only if an answer uses it."""

    check: str  # of the question in which it happened
    name: str
    mistake: Mistake
    detail: str  # what the variable has become
    added: frozenset[float]  # the `column_sums` of the columns that it gained


@dataclass(frozen=True, eq=False)
class Version:
    """One value that an input may have had for this student. None means that it does not apply."""

    key: Hashable  # equal only for equal values, so the whole class shares each computation
    make: Callable[[], Any]
    own: bool = False  # it rests on something of the student's, and not on the reference alone
    slip: bool = False  # it rests on something wrong
    changes: frozenset[Change] = frozenset()
    _made: list[Any] = field(default_factory=list, init=False, repr=False)

    @property
    def value(self) -> Any:
        # Not `cached_property`, whose one lock would hold up every other student's thread.
        if not self._made:
            self._made.append(self.make())
        return self._made[0]


@dataclass(frozen=True)
class Slip:
    """An explanation of a wrong answer: a mistake, and the wrong input if that is what it was."""

    mistake: Mistake
    input: Any = None
    version: Version | None = None
    variable: str = ""  # the wrong input's name in the notebook
    lasting: bool = False  # the student made that variable, so using it again is the same slip


@dataclass(eq=False)
class Memory:
    """The keys that are objects are the assignment's declared values."""

    check_ids: frozenset[str]
    values: Sequence[Any] = ()  # all that the assignment declares
    left_out: frozenset[str] = frozenset()
    current: str = ""  # the check that is being judged
    credits: dict[str, float] = field(default_factory=dict)  # by check
    snapshots: dict[Any, list[Version]] = field(default_factory=dict)  # the newest first
    paid: list[tuple[Any, Slip]] = field(default_factory=list)  # with the answer that paid
    stamps: dict[str, Any] = field(default_factory=dict)  # of each variable when last seen
    unpaid: set[Change] = field(default_factory=set)
    surcharges: dict[str, Wrong] = field(default_factory=dict)  # for changes, by check
    is_usual: dict[str, bool] = field(default_factory=dict)  # the form of each function's results
    mistaken: set[Any] = field(default_factory=set)  # in practice, the answers that were wrong
    drawn: dict[Hashable, Any] = field(default_factory=dict)  # fresh inputs, which copies share

    def copy(self) -> "Memory":
        """Return a memory that later checks can add to without changing this one."""
        return replace(
            self,
            credits=dict(self.credits),
            snapshots={value: list(kept) for value, kept in self.snapshots.items()},
            paid=list(self.paid),
            stamps=dict(self.stamps),
            unpaid=set(self.unpaid),
            surcharges=dict(self.surcharges),
            is_usual=dict(self.is_usual),
            mistaken=set(self.mistaken),
        )

    def forget_from(self, check_id: str) -> None:
        """For an author who runs a test cell again: undo this check and those judged after it."""
        judged = list(self.credits)
        undone = {check_id, *judged[judged.index(check_id) :]} if check_id in judged else set()
        self.credits = {id_: credit for id_, credit in self.credits.items() if id_ not in undone}
        self.paid = [(payer, slip) for payer, slip in self.paid if payer.check not in undone]
        if undone:
            # The variables are then read afresh, and none counts as changed.
            self.snapshots = {
                v: kept for v, kept in self.snapshots.items() if v.check in self.credits
            }
            self.stamps, self.unpaid, self.surcharges = {}, set(), {}
