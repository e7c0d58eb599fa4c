"""Fill the templates of a whole assignment with what is known of the instructor's table."""

import itertools
import re
from dataclasses import fields
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.course.folder import Course
from autograder.describing import Study, sentences, words
from autograder.making.cells import plain
from autograder.making.draft import Draft, notebook_bytes, package_path, source_cell
from autograder.making.plan import Plan
from autograder.making.table import Wishes
from autograder.making.table_samples import samples_for

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
CELL_START = re.compile(r"(?m)^%% (.*)\n")
HIDDEN = """
### BEGIN HIDDEN TESTS
from autograder import hidden_check; hidden_check("{}")
### END HIDDEN TESTS"""
# Other brackets than Jinja's own, which `release` fills in.
TEMPLATES = Environment(
    "<%", "%>", "<<", ">>", "<#", "#>",
    loader=PackageLoader("autograder.making"), undefined=StrictUndefined, trim_blocks=True,
    keep_trailing_newline=True,
)  # fmt: skip
TEMPLATES.filters |= {"code": words.code, "joined": words.joined, "number": words.number}
TEMPLATES.filters |= {"capital": words.capital, "python": lambda value: _as_python(value)}


def draft_from_table(course: Course, new_id: str, plan: Plan, wishes: Wishes) -> Draft:
    study, data = plan.study, plan.found.data
    said, sizes = sentences(study, data), "n"
    while sizes in data.columns.str.casefold():
        sizes += "_rows"
    changed = (one.name for one in fields(Study) if getattr(study, one.name) != one.default)
    facts: dict[str, Any] = vars(study) | {
        "id": new_id,
        "file": f"{new_id}_data.csv",
        "told": plan.told,
        "credit": " ".join(map(plain, wishes.credit.split())),
        "about": re.sub(r"(?m)^%%", " %%", wishes.about.strip()),
        "plan": plan,
        "study": {name: getattr(study, name) for name in changed},
        "p": len(study.quantities),
        "n": len(data),
        "sizes": sizes,
        "say": lambda name: "{{" + f"{name} = {said[name]}" + "}}",
        "next_number": itertools.count(1).__next__,
    }
    _, *parts = CELL_START.split(TEMPLATES.get_template("notebook.txt").render(facts))
    nodes = []
    for (role, cell_id, *worth), text in zip(map(str.split, parts[::2]), parts[1::2], strict=True):
        text = text.strip("\n") + (HIDDEN.format(cell_id) if role == "test" else "")
        nodes.append(source_cell(role, cell_id, text, *map(int, worth)))
    folder, checks = course.step("source") / new_id, package_path(course, new_id, "checks")
    files: dict[Path, bytes] = {
        folder / f"{new_id}.ipynb": notebook_bytes(nodes, {"kernelspec": KERNEL}),
        folder / facts["file"]: plan.file,
        checks.with_suffix(".py"): TEMPLATES.get_template("checks.txt").render(facts).encode(),
    }
    return Draft(new_id, files, samples_for({node["id"] for node in nodes}, study, sizes), True)


def _as_python(value: object) -> str:
    """Return it as a literal, with the double quotes that the rest of the notebook has."""
    if isinstance(value, str):
        return f'"{value}"' if value.isprintable() and not {*value} & {*'"\\'} else repr(value)
    if isinstance(value, tuple):
        return f"({', '.join(map(_as_python, value))}{',' if len(value) == 1 else ''})"
    return f"[{', '.join(map(_as_python, value))}]" if isinstance(value, list) else repr(value)
