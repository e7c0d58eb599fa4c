"""What staff say of a download's entries with `--assign`, kept for when they are met again."""

import hashlib
from collections.abc import Mapping, Sequence

from autograder.intake.lms_names import Named, Sender
from autograder.model.errors import UserError
from autograder.record.people import Alias, Directory

Decisions = Sequence[tuple[str, str]]  # each a part of an entry's name, and whose it is

IGNORE = "ignore"
SET_ASIDE = "was set aside by staff"
# These senders are only what somebody called a file. The others are accounts.
FILE_NAMES = ("file", "entry")


def entry_alias(assignment_id: str, name: str, content: bytes) -> Alias:
    """By its content too: the next `final.ipynb` may be somebody else's."""
    return "entry", f"{assignment_id}/{name}/{hashlib.sha256(content).hexdigest()[:16]}"


def apply_decisions(
    directory: Directory,
    named: Mapping[str, Named],
    aliases: Mapping[str, Alias],
    decisions: Decisions,
) -> None:
    """Whose an account is holds for good. Any other decision holds for those entries alone."""
    decided: dict[object, str] = {}
    for text, who in decisions:
        names = [text] if text in named else [n for n in named if text.casefold() in n.casefold()]
        senders = {named[name].sender for name in names}
        if len(senders) != 1:
            amount = "entries of several senders" if senders else "no entry of the download"
            raise UserError(f"{text!r} matches {amount}. Nothing was collected.")
        sender = senders.pop()
        student = "" if who == IGNORE else _student(directory, sender, who)
        if any(
            decided.setdefault(k, student) != student for k in (*names, *[sender] * bool(student))
        ):
            raise UserError(
                f"{text!r} is assigned twice, so nothing was collected. For work that several "
                "students share, read a list of groups with `clusterlab roster FILE --for ID`."
            )
        if student:
            skipped = set_aside(directory, aliases)
            names += [n for n, one in named.items() if one.sender == sender and n not in skipped]
            if sender.alias[0] not in FILE_NAMES:
                directory.link(student, sender.alias)
        for name in names:
            directory.link(student, aliases[name])


def _student(directory: Directory, sender: Sender, who: str) -> str:
    if who.startswith("new:"):
        return directory.add_guessed(who.removeprefix("new:"), sender.name)
    return directory.find(who)


def set_aside(directory: Directory, aliases: Mapping[str, Alias]) -> set[str]:
    return {name for name, alias in aliases.items() if directory.owners(alias) == {""}}


def assigned(
    directory: Directory, named: Mapping[str, Named], aliases: Mapping[str, Alias]
) -> dict[Sender, str]:
    return {
        one.sender: student
        for name, one in named.items()
        for student in directory.owners(aliases[name])
        if student and one.sender.alias[0] in FILE_NAMES
    }
