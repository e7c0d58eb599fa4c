"""The ways in which a check says no. Any other exception in a check is a fault of the grader."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Mistake:
    """A known mistake. Its hint points at the cause and gives no expected value."""

    name: str = field(compare=False)
    hint: str = field(compare=False)
    id: str = ""  # what results store and compare. Without one, it is made from the name
    waits: bool = field(default=False, compare=False)  # it implies the answer, so is not told early

    def __post_init__(self) -> None:
        if not self.id:
            object.__setattr__(self, "id", "-".join(re.findall(r"\w+", self.name.casefold())))


class Wrong(Exception):
    """The answer is wrong. `credit` is the share of this part's marks that it still earns."""

    def __init__(
        self,
        message: str,
        mistake: Mistake | None = None,
        *,
        credit: float = 0.0,
        seen: str = "",
        detail: str = "",
        about: Sequence[Hashable] = (),
    ) -> None:
        if not 0 <= credit < 1:
            raise ValueError(f"A wrong answer's credit is at least 0 and below 1, not {credit}.")
        super().__init__(message)
        self.mistake = mistake
        self.credit = credit
        self.seen = seen
        self.detail = detail  # where this student's answer goes wrong
        self.about = about  # what the code at fault sets or calls, such as a column or `legend`


class NotAttempted(Wrong):
    """There is no answer."""


class Blocked(Wrong):
    """The answer cannot be judged, because of an earlier one."""


class Waits(Wrong):
    """There is an answer, which is not judged before the deadline. The text is its name."""
