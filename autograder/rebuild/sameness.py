"""Tell whether two hand-ins are the same work, so that the second keeps the first one's time."""

import hashlib
from collections.abc import Container, Mapping
from contextlib import suppress

from autograder.model.submission import RECEIPTS
from autograder.rebuild.own_variant import without_id
from autograder.rebuild.parse import Unreadable, parse_notebook
from autograder.rebuild.python import squeezed

NO_WORK = hashlib.sha256(b"").hexdigest()


def work_digest(files: Mapping[str, bytes], released: Mapping[str, bytes]) -> str:
    """Return a digest of all that can change a mark: the cells, and the student's other files.

    It stays the same when a notebook is renamed, or run and saved again, and whether or not the
    `released` files come with it. Code can read any other file's path, so all of that counts.
    """
    folders = {name.rpartition("/")[0] for name in files if name.casefold().endswith(".ipynb")}
    home = f"{folders.pop()}/" if len(folders) == 1 else ""
    facts = []
    for name, content in files.items():
        path = name.removeprefix(home)
        if name in RECEIPTS or _is_a_copy(content, released.get(path)):
            continue
        fact: object = (path, name.startswith(home) or home == "/", content)
        if name.casefold().endswith(".ipynb"):
            with suppress(Unreadable):
                cells = parse_notebook(content, "").cells
                fact = [(c.cell_type, c.source, c.images) for c in cells if c.source.strip()]
        facts.append(hashlib.sha256(repr(fact).encode()).hexdigest())
    return hashlib.sha256("".join(sorted(facts)).encode()).hexdigest()


def is_untouched(
    files: Mapping[str, bytes], released: Mapping[str, bytes], cells: Container[str]
) -> bool:
    """Return whether these are only what was released. `cells` has each released cell, squeezed."""
    own = {
        name: content
        for name, content in files.items()
        if name not in RECEIPTS
        if not any(
            f"/{name}".endswith(f"/{at}") and _is_a_copy(content, released[at]) for at in released
        )
    }
    if not all(name.casefold().endswith(".ipynb") for name in own):
        return False
    try:
        typed = (cell for content in own.values() for cell in parse_notebook(content, "").cells)
        texts = (without_id(cell.source) for cell in typed if cell.source.strip())
        return all(squeezed(text) in cells for text in texts)
    except Unreadable:
        return False


def _is_a_copy(content: bytes, released: bytes | None) -> bool:
    """Return whether this is the released file. Git or an editor may have changed its line ends."""
    return released is not None and content.splitlines() == released.splitlines()
