"""Recognise and validate a real data file by its columns and totals, however it was saved."""

import contextlib
import math
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

from autograder.dataset import SYNTHETIC_PREFIX, Dataset
from autograder.formats.sheets import MAX_MB, Sheet, number_in, read_sheet
from autograder.model.errors import UserError
from autograder.model.limits import MB

MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}
HEADER_WITHIN = 20  # rows


def download(dataset: Dataset, instead: str = "run `clusterlab data add FILE`") -> bytes:
    import requests

    with tempfile.TemporaryDirectory(prefix="clusterlab-") as folder:
        path = Path(folder, dataset.url.rpartition("/")[2] or dataset.filename)
        try:
            response = requests.get(dataset.url, timeout=60)
            response.raise_for_status()
        except requests.RequestException as error:
            status = error.response.status_code if error.response is not None else None
            raise UserError(
                f"{dataset.url} could not be downloaded "
                f"({f'HTTP {status}' if status else type(error).__name__}). "
                f"Get the file in another way, and {instead}."
            ) from error
        path.write_bytes(response.content)
        return recognise(path, [dataset])[1]


def recognise(path: Path, datasets: list[Dataset]) -> tuple[Dataset, bytes]:
    """Which dataset the file is, and its content as the plain CSV that the notebooks read."""
    lines = [(n, [c.strip() for c in row]) for n, row in enumerate(_rows(path, datasets), 1)]
    lines = [(number, row) for number, row in lines if any(row)]
    fits = [
        (len(set(_needed(dataset)) & set(map(_key, row))) / len(_needed(dataset)), -at, which)
        for which, dataset in enumerate(datasets)
        for at, (_, row) in enumerate(lines[:HEADER_WITHIN])
    ]
    share, top, which = max(fits, default=(0, 0, 0))
    if share < 0.5:
        known = " or ".join(f"the published {dataset.filename}" for dataset in datasets)
        raise UserError(f"{path.name} does not have the columns of {known}.")
    dataset, header, body = datasets[which], lines[-top][1], lines[-top + 1 :]

    def refuse(cause: str) -> UserError:
        return UserError(f"{path.name} is not the published {dataset.filename}: {cause}.")

    needed = _needed(dataset)
    kept = [position for position, name in enumerate(header) if name]
    names = [needed.get(_key(header[position]), header[position]) for position in kept]
    if absent := [name for name in needed.values() if names.count(name) != 1]:
        raise refuse(f"it needs exactly one column of each of these names: {', '.join(absent)}")
    if any(cell.startswith(SYNTHETIC_PREFIX) for _, row in body[:1] for cell in row):
        raise refuse("it is the synthetic stand-in")
    if len(body) != dataset.rows:
        raise refuse(f"it has {len(body):,} rows under its header, and not {dataset.rows:,}")
    columns = []
    for position, name in zip(kept, names, strict=True):
        cells = [(number, "".join(row[position : position + 1])) for number, row in body]
        try:
            columns.append(_column(dataset, name, cells))
        except ValueError as error:
            raise refuse(str(error)) from None
    rows = [names, *(list(row) for row in zip(*columns, strict=True))]
    return dataset, Sheet(rows, "utf-8", newline="\n").to_bytes()


def _rows(path: Path, datasets: list[Dataset]) -> list[list[str]]:
    if path.is_dir() or path.suffix.lower() in (".shp", ".dbf"):
        raise UserError(f"Give the whole zip that {path.name} came in, as it was downloaded.")
    if not zipfile.is_zipfile(path):
        return read_sheet(path).rows
    with zipfile.ZipFile(path) as archive:
        if "[Content_Types].xml" in archive.namelist():  # a workbook
            return read_sheet(path).rows
        if sum(entry.file_size for entry in archive.infolist()) > MAX_MB * MB:
            raise UserError(f"{path.name} unpacks to more than the limit of {MAX_MB} MB.")
        for read in filter(None, (dataset.from_zip for dataset in datasets)):
            with contextlib.suppress(Exception):  # whatever its reader makes of another zip
                table = read(archive)
                return [list(table), *table.astype(str).to_numpy().tolist()]
    raise UserError(f"{path.name} is not a whole copy of any zip that this course uses.")


def _key(text: str) -> str:
    return "_".join(text.casefold().replace("-", " ").split())


def _needed(dataset: Dataset) -> dict[str, str]:
    names = (dataset.id_column, *dataset.totals, *dataset.categories, *dataset.other_columns)
    return {_key(name): name for name in names}


def _column(dataset: Dataset, name: str, cells: list[tuple[int, str]]) -> list[str]:
    counts = dataset.categories.get(name)
    spellings = {_key(value): value for value in counts or ()}
    values = []
    for line, text in cells:
        if text.casefold() in MISSING:
            values.append("")
        elif counts and _key(text) in spellings:
            values.append(spellings[_key(text)])
        elif not counts and number_in(text) is not None:
            values.append(text.replace(",", "."))
        elif counts or name in dataset.totals:
            raise ValueError(f"line {line} has {text!r} for {name}")
        else:
            values.append(text)
    if counts and Counter(filter(None, values)) != Counter(counts):
        raise ValueError(f"the counts of the values of {name} differ")
    if name in dataset.totals:
        total = math.fsum(map(float, filter(None, values)))
        if not math.isclose(total, dataset.totals[name], rel_tol=1e-9):
            raise ValueError(f"{name} adds up to {total:,.12g}, and not {dataset.totals[name]:,}")
    if name == dataset.id_column and len(set(values)) < len(values):
        raise ValueError(f"some values of {name} are repeated")
    return values
