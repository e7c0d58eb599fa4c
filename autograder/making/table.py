"""Read an instructor's table, and say what was done to make it fit for PCA and k-means."""

import difflib
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from autograder.formats.sheets import as_text, number_in, read_sheet
from autograder.model.errors import UserError

FEWEST_ROWS, MOST_ROWS = 30, 3000
FEWEST_COLUMNS, MOST_COLUMNS = 3, 200
MOST_GROUPS = 20
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", ".", "..", "?", "-", "missing"}
TRUTH = {"true": 1.0, "false": 0.0}
ID_NAME = re.compile(r"(?i:(^|[^a-z])(id|index|code|key|unnamed)([^a-z]|$))|[a-z]I[dD]$")
OUTCOME_NAME = re.compile(r"(?i)target|class|label|cluster|outcome")
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Prepared:
    table: pd.DataFrame  # numbers only, with nothing missing
    describer: pd.Series | None  # text if it has categories
    notes: list[str]  # for the instructor
    student_notes: list[str]


def prepare(path: Path, wanted: Sequence[str], describe_by: str | None) -> Prepared:
    cells = _read(path)
    outcome = _column(cells, describe_by, path) if describe_by else None
    named = list(dict.fromkeys(_column(cells, name, path) for name in _split(wanted, cells)))
    if outcome in named:
        raise UserError(f"`{outcome}` cannot both describe the clusters and be clustered on.")
    columns, left_out = {}, dict[str, list[str]]()
    for name in named or [name for name in cells if name != outcome]:
        values = _numbers(cells[name])
        if not (why := _objection(name, values, is_named=bool(named))):
            columns[name] = values
        elif named:
            raise UserError(f"`{name}` cannot be clustered on: it {why}.")
        else:
            left_out.setdefault(why, []).append(name)
    notes = [f"Left out, as each {why}: {_listed(names)}." for why, names in left_out.items()]
    table = pd.DataFrame(columns).dropna(how="all")
    _require_size(table, path, notes)
    told = []
    if len(table) < len(cells):
        notes.append(
            f"{len(cells) - len(table):,} rows have none of these values, and are left out."
        )
    if len(table) > MOST_ROWS:
        told.append(f"This is a random sample of {MOST_ROWS:,} of the {len(table):,} rows.")
        table = table.sample(MOST_ROWS, random_state=0).sort_index()
    if flat := [name for name in table if table[name].nunique() < 2]:
        notes.append(f"Left out, as each is constant in that sample: {_listed(flat)}.")
        _require_size(table := table.drop(columns=flat), path, notes)
    if gaps := int(table.isna().sum().sum()):
        where = _listed(list(table.columns[table.isna().any()]))
        told.append(f"Missing values were filled with their column's median: {gaps:,} in {where}.")
    describer = _describer(cells.loc[table.index, outcome]) if outcome else None
    return Prepared(table.fillna(table.median()), describer, [*notes, *told], told)


def _read(path: Path) -> pd.DataFrame:
    """Text, with each row under its number in the file. Titles and empty rows are passed over."""
    rows = {at: [cell.strip() for cell in row] for at, row in enumerate(read_sheet(path).rows, 1)}
    rows = {at: row for at, row in rows.items() if any(row)}
    widths = {at: sum(map(bool, row)) for at, row in rows.items()}
    widest = max(list(widths.values())[:50], default=0)
    top = next((at for at, width in widths.items() if width > max(1, widest / 2)), None)
    if top is None:
        raise UserError(f"{path.name} has no row of column names with a table below it.")
    body = pd.DataFrame.from_dict({at: r for at, r in rows.items() if at >= top}, orient="index")
    body = body.fillna("").loc[:, lambda frame: (frame != "").any()]
    names = [_plain(name) or f"unnamed {at + 1}" for at, name in enumerate(body.iloc[0])]
    if sum(number_in(name) is not None and "." in name for name in names) > 1:
        raise UserError(f"Row {top} of {path.name} holds numbers. It needs a row of column names.")
    if twice := [name for name, times in Counter(map(str.casefold, names)).items() if times > 1]:
        raise UserError(
            f"{path.name} has two columns called `{twice[0]}`, in any case. Rename one."
        )
    body = body.iloc[1:].set_axis(names, axis=1)
    return body[(body != pd.Series(names, names)).any(axis=1)]  # a header may be repeated


def _plain(text: str) -> str:
    """So that it stays text in a notebook, and in a spreadsheet."""
    words = re.sub(r"[`\x00-\x1f{}]", " ", text)
    words = re.sub(r"(BEGIN|END) ", lambda found: f"{found[1]}_", " ".join(words.split()))
    return as_text(words[:80]) if number_in(words) is None else words


def _split(wanted: Sequence[str], cells: pd.DataFrame) -> list[str]:
    parts = (part for text in wanted for part in ([text] if text in cells else text.split(",")))
    return [part for part in parts if part.strip()]


def _column(cells: pd.DataFrame, typed: str, path: Path) -> str:
    name = _plain(typed)
    alike = [column for column in cells if column.casefold() == name.casefold()]
    if name in alike or len(alike) == 1:
        return name if name in alike else str(alike[0])
    nearest = difflib.get_close_matches(name, list(cells), n=1, cutoff=0)[0]
    raise UserError(f"{path.name} has no column `{name}`. The nearest is `{nearest}`.")


def _numbers(cells: pd.Series) -> pd.Series | None:
    """None for a column of text. One that is nearly all numbers is refused, not guessed at."""
    present = cells[~cells.str.casefold().isin(MISSING)].str.replace("−", "-")
    read = {text: TRUTH.get(text.casefold(), number_in(text)) for text in present.unique()}
    values = present.map(read).astype(float).replace([math.inf, -math.inf], np.nan)
    if values.notna().sum() < len(present) / 2:
        return None
    if len(odd := present[values.isna()]):
        raise UserError(
            f"`{cells.name}` holds numbers, but row {odd.index[0]} has {odd.iloc[0][:40]!r}. "
            "Mend or empty that cell, or leave the column out with --columns."
        )
    commas = [text for text in read if "," in text]
    if commas and all(map(THOUSANDS.fullmatch, commas)):
        raise UserError(
            f"In `{cells.name}`, the comma in {commas[0]!r} could mark thousands or decimals. "
            "Save the file as xlsx, or with plain numbers."
        )
    return values.reindex(cells.index)


def _objection(name: str, values: pd.Series | None, *, is_named: bool) -> str:
    if values is None:
        return "holds text, or numbers with a unit"
    if values.nunique() < 2:
        return "is constant or empty"
    if is_named:
        return ""
    if values.isna().mean() > 0.5:
        return "is mostly missing"
    present = values.dropna()
    is_whole = bool((present % 1 == 0).all())
    counts_rows = present.is_unique and np.ptp(present) < 1.1 * len(present)
    if is_whole and (counts_rows or ID_NAME.search(name)):
        return "looks like an id or a code"
    return "looks like an outcome (see --describe-by)" if OUTCOME_NAME.fullmatch(name) else ""


def _require_size(table: pd.DataFrame, path: Path, notes: list[str]) -> None:
    rows, columns = table.shape
    if not FEWEST_COLUMNS <= columns <= MOST_COLUMNS:
        size = f"{path.name} gives {columns} columns of numbers"
        limit = f"and an assignment takes {FEWEST_COLUMNS} to {MOST_COLUMNS}. See --columns."
        raise UserError(" ".join([f"{size}, {limit}", *notes]))
    if (distinct := len(table.drop_duplicates())) < (least := max(FEWEST_ROWS, 2 * columns)):
        raise UserError(
            f"{path.name} has too few rows: {distinct} different ones of {rows}. With {columns} "
            f"columns it needs {least}, or its components and clusters would be mostly chance."
        )


def _describer(cells: pd.Series) -> pd.Series:
    # "None" is a category, though pandas would read that spelling as missing.
    names = cells.map(_plain).replace("None", "none")
    names = names.mask(cells.str.casefold().isin(MISSING - {"none"}), "not recorded")
    kinds = names.nunique()
    if kinds > MOST_GROUPS and (values := _numbers(cells)) is not None:
        return values
    if not 2 <= kinds <= MOST_GROUPS:
        raise UserError(
            f"`{cells.name}` has {kinds:,} different values. To describe clusters it needs "
            f"numbers, or 2 to {MOST_GROUPS} categories."
        )
    return names


def _listed(names: list[str]) -> str:
    shown = ", ".join(f"`{name}`" for name in names[:12])
    return shown + f" and {len(names) - 12} more" * (len(names) > 12)
