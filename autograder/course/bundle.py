"""An assignment as one file, from which it can be graded with no course folder or gradebook."""

import base64
import json
from dataclasses import asdict

from autograder.course.assignment import Assignment, Notebook
from autograder.course.editions import cells_from, edition_from
from autograder.course.variants import variants_from
from autograder.model.limits import Limits


def pack_bundle(assignment: Assignment) -> bytes:
    return json.dumps(
        asdict(assignment), default=lambda raw: base64.b64encode(raw).decode()
    ).encode()


def read_bundle(content: bytes) -> Assignment:
    fields = json.loads(content)
    notebooks = (
        Notebook(
            book["name"],
            cells_from(book["cells"]),
            book["metadata"],
            tuple(map(edition_from, book["earlier"])),
            book["templates"],
        )
        for book in fields["notebooks"]
    )
    files, code = (
        {name: base64.b64decode(text) for name, text in fields[part].items()}
        for part in ("files", "code")
    )
    own_files, limits = tuple(fields["own_files"]), Limits(**fields["limits"])
    given = tuple(notebooks), files, own_files, code, fields["seed"], limits
    variants = variants_from(fields["variants"]) if fields["variants"] else None
    return Assignment(fields["id"], *given, {}, tuple(fields["coming_checks"]), variants)
