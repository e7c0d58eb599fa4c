"""What one row of an instructor's table is, and what each is called."""

from collections.abc import Collection

import pandas as pd

from autograder.describing.words import plural
from autograder.making import cells as reading
from autograder.making.roles import Cast, Role, having, words_in
from autograder.model.errors import UserError

FEWEST_ROWS = 30
NOT_NOUNS = {"name", "names", "rownames", "unnamed", "label", "id", "title", "x", "row", "index"}


def last_time(
    cells: pd.DataFrame, roles: dict[str, Cast], given: Collection[str]
) -> tuple[str, str] | None:
    """Return a column and its latest full value, if the same things are measured time after time.

    Otherwise each country, say, would be a dozen points, and its years would pass for clusters.
    """
    for time in (name for name in having(roles, Role.TIME) if name not in given):
        counts = cells[time].value_counts(sort=False)
        if (numbers := reading.numbers_in(counts.index.to_series().rename(time))) is not None:
            counts = counts[numbers.dropna().sort_values().index]
        full = counts[counts >= max(FEWEST_ROWS, 0.9 * counts.max())]
        for name in having(roles, Role.NONE) if len(full) > 1 else ():
            is_repeated = cells[name].nunique() <= 1.2 * counts.max()
            if is_repeated and not cells.duplicated([name, time]).any():
                return time, str(full.index[-1])
    return None


def labels_of(cells: pd.DataFrame, roles: dict[str, Cast]) -> pd.Series | None:
    """Return the names, or else a time, with one category if that tells the rows apart."""
    for name in [*having(roles, Role.NAME), *having(roles, Role.TIME)]:
        is_time = roles[name].role is Role.TIME
        for other in ["", *having(roles, Role.CATEGORY)]:
            labels = cells[name]
            if other:
                kind = cells[other]
                labels = kind + " " + labels if is_time else labels + " (" + kind + ")"
            if labels.is_unique:
                if is_time:
                    roles[name] = Cast(Role.TIME, "it says when, and so it labels the rows")
                return labels.rename(name)
        if not is_time:
            return cells[name]
    return None


def nouns(typed: str, names: list[str]) -> tuple[str, str]:
    """Return what one row is called, and several. A column such as `country` says so too."""
    if not typed.strip():
        words = [word for name in names for word in words_in(name) if word not in NOT_NOUNS]
        is_noun = len(words) == 1 and len(words[0]) > 2 and not words[0].endswith("s")
        typed = words[0] if is_noun else "row"
    one, _, several = (" ".join(part.split()) for part in typed.partition("/"))
    if not one or len(typed) > 80 or not all(c.isalnum() or c in " -'" for c in one + several):
        raise UserError(
            "Give --row a plain noun, such as penguin, or both forms, as person/people."
        )
    return one, several or plural(one)


def row_names(cells: pd.Series, row: str) -> pd.Index:
    """Return a name for each row that no other has, and that pandas will read back as text."""
    names = cells.str.replace(r"^[-+*=@ ]+(?=[^\W\d])", "", regex=True).map(reading.plain)
    names = names.mask(
        names.str.casefold().isin(reading.MISSING), names + f" (a {row})"
    ).str.strip()
    if reading.numbers_in(names) is not None:
        names = f"{cells.name} " + names
    turn = names.groupby(names.str.casefold()).cumcount() + 1
    names = names.where(turn == 1, names + " #" + turn.astype(str))
    is_headed = set(words_in(str(cells.name))) - {"unnamed", "rownames"}
    return pd.Index(names, name=cells.name if is_headed else "name")
