"""Make an instructor's table fit for PCA and k-means, and say what was done to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from autograder.checks import maths
from autograder.describing.analysis import NOT_RECORDED, Run
from autograder.describing.words import as_prose, code, joined, number
from autograder.making import cells as reading
from autograder.making.roles import MOST_GROUPS, Cast, Role, having, roles_of
from autograder.making.rows import FEWEST_ROWS, labels_of, last_time, nouns, row_names
from autograder.model.errors import UserError

MOST_ROWS = 3000
FEWEST_COLUMNS, MOST_COLUMNS = 3, 200
MOST_DROPPED = 0.4  # of the rows, for a missing value. Beyond that the gaps are filled
SAME_CLUSTERS = 0.9  # the adjusted Rand index, with and without a doubtful column
AS_SAID = "you said so"

Ask = Callable[[dict[str, Cast]], dict[str, Role]]  # settles the doubtful columns


@dataclass(frozen=True)
class Wishes:
    """What the instructor has said of the table."""

    columns: Sequence[str] = ()
    describe_by: str | None = None
    roles: Sequence[str] = ()  # each as COLUMN=ROLE
    row: str = ""  # such as "penguin" or "person/people"
    credit: str = ""
    about: str = ""  # Markdown on what the columns mean


@dataclass(frozen=True)
class Prepared:
    table: pd.DataFrame  # numbers only, with nothing missing. Its index has any names
    groups: pd.DataFrame  # categories and codes, as text
    outcome: pd.Series | None
    tested: str  # the column that the instructor wants the clusters tested on
    row: str
    rows: str
    roles: dict[str, Cast]
    told: list[str]  # to the students too
    lost: dict[str, str]  # a sentence on each category that missing values have hit unevenly


def prepare(path: Path, wishes: Wishes, ask: Ask) -> Prepared:
    cells = reading.read_cells(path)
    summaries = reading.summary_rows(cells)
    cells = cells.drop(list(summaries))
    tested = reading.column_named(cells, wishes.describe_by, path) if wishes.describe_by else ""
    given = _given_roles(cells, wishes, tested, path)
    roles = roles_of(cells, given)
    if last := last_time(cells, roles, given):
        time, value = last
        cells = cells[cells[time] == value]
        only = Cast(Role.TIME, f"the same things recur, so only {reading.plain(value)} is used")
        roles = roles_of(cells, given | {time: only})
    if doubtful := _doubts_that_matter(cells, roles):
        roles |= {name: Cast(role, AS_SAID) for name, role in ask(doubtful).items()}
    names = having(roles, Role.NAME)
    row, rows = nouns(wishes.row, names)
    table, told = _quantities(cells, roles, path, row, rows)
    if summaries:
        called = joined(
            dict.fromkeys(f"“{reading.plain(x) or 'Total'}”" for x in summaries.values())
        )
        verb = "sums up the others, and is" if len(summaries) == 1 else "sum up others, and are"
        told.insert(0, f"The row{'s' * (len(summaries) > 1)} {called} {verb} left out.")
    if last:
        told.insert(0, f"They are those whose {code(time)} is {as_prose(reading.plain(value))}.")
    labels = labels_of(cells.loc[table.index], roles)
    lost = _who_is_missing(cells, roles, table, rows)
    cells = cells.loc[table.index]
    index = pd.RangeIndex(len(table)) if labels is None else row_names(labels[table.index], row)
    described = {name: _categories(cells[name]) for name in having(roles, Role.CATEGORY, Role.CODE)}
    groups = pd.DataFrame(described, cells.index).set_axis(index)
    outcome = None
    if tested and tested not in groups:
        outcome = reading.quantity_in(cells[tested]).set_axis(index)
    return Prepared(table.set_axis(index), groups, outcome, tested, row, rows, roles, told, lost)


def _who_is_missing(
    cells: pd.DataFrame, roles: dict[str, Cast], table: pd.DataFrame, rows: str
) -> dict[str, str]:
    is_lost, said = pd.Series(~cells.index.isin(table.index), cells.index), {}
    for name in having(roles, Role.CATEGORY, Role.CODE) if len(table) < MOST_ROWS else ():
        counts = is_lost.groupby(reading.present(cells[name])).agg(["mean", "sum", "size"])
        counts = counts[(counts["sum"] >= 3) & (counts["mean"] >= max(0.3, 1.5 * is_lost.mean()))]
        if len(counts):
            _, lost, size = counts.loc[value := counts["mean"].idxmax()]
            which = f"all {size:.0f}" if lost == size else f"{lost:.0f} of the {size:.0f}"
            value = as_prose(reading.plain(str(value)))
            said[name] = f"Those left out include {which} {rows} whose {code(name)} is {value}."
    return said


def _given_roles(cells: pd.DataFrame, wishes: Wishes, tested: str, path: Path) -> dict[str, Cast]:
    parts = (
        one for text in wishes.columns for one in ([text] if text in cells else text.split(","))
    )
    listed = [reading.column_named(cells, part, path) for part in parts if part.strip()]
    if tested in listed:
        raise UserError(f"`{tested}` cannot both describe the clusters and be clustered on.")
    given = dict.fromkeys(listed, Cast(Role.QUANTITY, AS_SAID))
    if listed:  # the students then get no column that was not asked for
        given = dict.fromkeys(cells, Cast(Role.NONE, "it is not in --columns")) | given
    if tested:
        is_outcome = (
            cells[tested].nunique() > MOST_GROUPS and reading.numbers_in(cells[tested]) is not None
        )
        given[tested] = Cast(Role.NONE if is_outcome else Role.CATEGORY, "it tests the clusters")
    for text in wishes.roles:
        name, _, role = (part.strip() for part in text.rpartition("="))
        if not name or role.casefold() not in list(Role):
            raise UserError(f"Write --role as COLUMN=ROLE. The roles are {joined(Role)}.")
        given[reading.column_named(cells, name, path)] = Cast(Role(role.casefold()), AS_SAID)
    if tested and given[tested].role is Role.QUANTITY:
        raise UserError(f"`{tested}` cannot both describe the clusters and be clustered on.")
    return given


def _doubts_that_matter(cells: pd.DataFrame, roles: dict[str, Cast]) -> dict[str, Cast]:
    """Return the doubtful columns that would give other clusters if they were quantities."""
    doubtful = {name: cast for name, cast in roles.items() if cast.may_be_quantity}
    sure = having(roles, Role.QUANTITY)
    if not doubtful or len(sure) > MOST_COLUMNS:
        return {}
    table = pd.DataFrame({name: reading.numbers_in(cells[name]) for name in [*sure, *doubtful]})
    table = table.dropna().iloc[:: len(table) // 1000 + 1]
    if len(sure) < FEWEST_COLUMNS or len(table.drop_duplicates(sure)) < FEWEST_ROWS:
        return doubtful
    without = [Run(maths.standardise(table[sure]), k) for k in (2, 3, 4)]

    def matters(name: str) -> bool:
        z = maths.standardise(table[[*sure, name]])
        return any(run.agreement(replace(run, z=z).labels) < SAME_CLUSTERS for run in without)

    return {name: cast for name, cast in doubtful.items() if matters(name)}


def _quantities(
    cells: pd.DataFrame, roles: dict[str, Cast], path: Path, row: str, rows: str
) -> tuple[pd.DataFrame, list[str]]:
    """Return the columns to analyse, and what the students are told of them."""
    table = pd.DataFrame({n: reading.quantity_in(cells[n]) for n in having(roles, Role.QUANTITY)})
    _require_columns(table, roles, path)
    told, coded = [], table.apply(reading.no_answers)
    if coded.any(axis=None):
        codes = joined(
            (f"{x:.0f}".replace("-", "−") for x in np.unique(table.to_numpy()[coded])), "or"
        )
        told.append(f"A value of {codes} was taken to mean “not known”.")
    table = table.mask(coded)
    complete = table.dropna()
    if len(complete) < max((1 - MOST_DROPPED) * len(table), FEWEST_ROWS):
        complete = table.dropna(thresh=(table.shape[1] + 1) // 2)
    if dropped := len(table) - len(complete):
        subject = f"One {row}" if dropped == 1 else f"{number(dropped).capitalize()} {rows}"
        told.append(f"{subject} with missing values {'is' if dropped == 1 else 'are'} left out.")
    if gaps := int(complete.isna().sum().sum()):
        told.append(f"Each missing value that remains, {gaps:,} in all, is its column's median.")
    table = complete.fillna(complete.median())
    if len(table) > MOST_ROWS:
        told.append(f"The {rows} are drawn at random from {len(table):,}.")
        table = table.sample(MOST_ROWS, random_state=0).sort_index()
    for name in table.columns[table.nunique() < 2]:
        roles[name] = Cast(Role.NONE, "it has one value in the rows that are kept")
    _require_columns(table := table[having(roles, Role.QUANTITY)], roles, path)
    if (distinct := len(table.drop_duplicates())) < (least := max(FEWEST_ROWS, 2 * table.shape[1])):
        raise UserError(
            f"{path.name} has too few rows: {distinct} different ones of {len(table)}. With "
            f"{table.shape[1]} columns it needs {least}, or its components and clusters would be "
            "mostly chance." + (" Choose fewer with --columns." if distinct >= FEWEST_ROWS else "")
        )
    is_whole = (table % 1 == 0).all() & (table.abs().max() < 1e15)
    return table.astype(dict.fromkeys(table.columns[is_whole], "int64")), told


def _require_columns(table: pd.DataFrame, roles: dict[str, Cast], path: Path) -> None:
    if FEWEST_COLUMNS <= table.shape[1] <= MOST_COLUMNS:
        return
    others = [name for name in roles if name not in table][:20]
    raise UserError(
        f"An assignment takes {FEWEST_COLUMNS} to {MOST_COLUMNS} columns of quantities, and "
        f"{path.name} has {table.shape[1]}. See --role and --columns."
        + "".join(f"\n  {code(n)} is {roles[n].role}: {roles[n].reason}." for n in others)
    )


def _categories(cells: pd.Series) -> pd.Series:
    values = reading.numbers_in(cells)
    # "None" is a category, though pandas would read that spelling as missing.
    names = cells.map(reading.plain).replace("None", "none")
    if values is not None:
        names = names.mask(values.notna(), values.map("{:.12g}".format))
    names = names.mask(cells.str.casefold().isin(reading.MISSING - {"none"}), NOT_RECORDED)
    names = names.groupby(names.str.casefold()).transform("first")  # Male and male are one value
    if names.nunique() > MOST_GROUPS + 1:
        raise UserError(
            f"`{cells.name}` has {names.nunique():,} different values. To describe clusters it "
            f"needs numbers, or 2 to {MOST_GROUPS} categories."
        )
    return names
