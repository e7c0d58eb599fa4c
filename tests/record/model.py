"""A small model of one assignment's totals, for the state machine. It shares no code with the engine.

Times are whole days after the first of January 2020. Work is handed in at noon, and deadlines are
at the end of a day, so work of day 5 is two days late for a deadline on day 3.
"""

from dataclasses import dataclass, field

NAMED = ("ana", "ben", "cy", "di")
BLIND, STAND_IN = "eve", "participant-15"  # she hands in through Moodle's blind marking alone
FAR = 30_000  # a day that has yet to come
AUTOMATIC = {"right": 6, "summed": 4, "tripled": 3}
SPREAD = 2  # the points of the question that a second release adds, which nobody answers


@dataclass(frozen=True)
class Work:
    code: str
    prose: str
    is_of_second_release: bool


@dataclass(frozen=True)
class HandIn:
    sender: str
    work: Work
    day: int
    order: int


@dataclass
class Model:
    hand_ins: list = field(default_factory=list)
    groups: dict = field(default_factory=dict)
    deadline: int | None = None
    extensions: dict = field(default_factory=dict)
    excused: dict = field(default_factory=dict)
    given: dict = field(default_factory=dict)  # a share, how many hand-ins there were, and the work
    marks: list = field(default_factory=list)  # each a hand-in, and the points for its prose
    graded: set = field(default_factory=set)
    told: set = field(default_factory=set)
    is_revealed: bool = False
    is_released_again: bool = False

    @property
    def most(self):
        return 10 + SPREAD * self.is_released_again

    def meant(self, name):
        return BLIND if name == STAND_IN and self.is_revealed else name

    def people(self):
        has_stand_in = not self.is_revealed and self.work_of(STAND_IN)
        return [*NAMED, BLIND, *[STAND_IN] * bool(has_stand_in)]

    def team(self, person):
        group = self.groups.get(person)
        return [other for other in NAMED if self.groups.get(other) == group] if group else [person]

    def fact(self, facts, person):
        """The last one under any of their names."""
        return ([None, *(one for name, one in facts.items() if self.meant(name) == person)])[-1]

    def work_of(self, person):
        return [one for one in self.hand_ins if self.meant(one.sender) in self.team(person)]

    def latest(self, person):
        return max(self.work_of(person), key=lambda one: (one.day, one.order), default=None)

    def last_day(self, person):
        own = (self.fact(self.extensions, member) for member in self.team(person))
        return max(filter(None, [self.deadline, *own]), default=None)

    def is_closed(self, person):
        is_told = any(self.meant(name) in self.team(person) for name in self.told)
        return is_told and self.last_day(person) != FAR

    def has_marks(self, person):
        return bool(self.latest(person)) and self.latest(person).work in self.graded

    def outcome(self, person):
        """A total, "excused", "missing", or None while there is none."""
        latest = self.latest(person)
        first = latest and min(
            (one for one in self.work_of(person) if one.work == latest.work),
            key=lambda one: (one.day, one.order),
        )
        if self.fact(self.excused, person):
            return "excused"
        if given := self.fact(self.given, person):
            share, count, work = given
            is_outgrown = latest and latest.work != work and first.order >= count
            return None if is_outgrown else round(share * self.most, 4)
        if not latest:
            return "missing"
        points, share = self._points(person, latest), self._penalty(person, first.day)
        return None if None in (points, share) else round(points - round(points * share, 2), 4)

    def _points(self, person, latest):
        marks = [(one.work.prose, p) for one, p in self.marks if one in self.work_of(person)]
        written = [points for prose, points in marks if prose == latest.work.prose]
        if not self.has_marks(person) or (not written and (marks or latest.work.prose)):
            return None
        points = AUTOMATIC[latest.work.code] + (written[-1] if written else 0)
        lacks_spread = self.is_released_again and not latest.work.is_of_second_release
        return points + round(points / 10 * SPREAD, 2) * lacks_spread

    def _penalty(self, person, day):
        def share(last_day):
            return min(1, 0.1 * max(0, day - last_day)) if self.deadline else 0

        own = share(self.last_day(person))
        if person == STAND_IN and STAND_IN not in self.extensions:  # any other may be hers
            longest = max(filter(None, [self.deadline, *self.extensions.values()]), default=None)
            return own if share(longest) == own else None
        return own
