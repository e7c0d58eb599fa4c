"""Fill the templates of a whole assignment with what is known of the instructor's table."""

import itertools
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.course.data import to_csv
from autograder.course.folder import Course
from autograder.making.draft import Draft, notebook_bytes, package_path, source_cell
from autograder.making.plan import KS, Plan, plan_for
from autograder.making.table import Prepared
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


def draft_from_table(course: Course, new_id: str, prepared: Prepared) -> tuple[Draft, list[str]]:
    """With notes on what was adapted to the data."""
    table, describer, plan = prepared.table, prepared.describer, plan_for(prepared.table)
    whole = table if describer is None else table.join(describer)
    sizes = "n"
    while sizes in whole.columns.str.casefold():
        sizes += "_rows"
    facts: dict[str, Any] = {
        "id": new_id,
        "file": f"{new_id}_data.csv",
        "table": table,
        "notes": prepared.student_notes,
        "plan": plan,
        "ks": KS,
        "k": plan.chosen.k,
        "sizes": sizes,
        "by": None if describer is None else describer.name,
        "by_code": None if describer is None else repr(describer.name),
        "has_groups": describer is not None and not pd.api.types.is_float_dtype(describer),
        "kept": int(np.argmax(plan.shares.cumsum() >= plan.target / 100)) + 1,
        "leading": {name: _largest(column) for name, column in plan.loadings.items()},
        "portraits": _portraits(table, plan),
        "outcomes": _outcomes(describer, plan) if describer is not None else "",
        "number": itertools.count(1).__next__,
    }
    _, *parts = CELL_START.split(TEMPLATES.get_template("notebook.txt").render(facts))
    nodes = []
    for (role, cell_id, *worth), text in zip(map(str.split, parts[::2]), parts[1::2], strict=True):
        text = text.strip("\n") + HIDDEN.format(cell_id) * (role == "test")
        nodes.append(source_cell(role, cell_id, text, *map(int, worth)))
    folder, checks = course.step("source") / new_id, package_path(course, new_id, "checks")
    files: dict[Path, bytes] = {
        folder / f"{new_id}.ipynb": notebook_bytes(nodes, {"kernelspec": KERNEL}),
        folder / facts["file"]: to_csv(whole),
        checks.with_suffix(".py"): TEMPLATES.get_template("checks.txt").render(facts).encode(),
    }
    samples = samples_for({node["id"] for node in nodes}, plan, facts["sizes"])
    return Draft(new_id, files, samples, True), [*prepared.notes, *plan.notes]


def _largest(loadings: pd.Series) -> str:
    top = loadings[loadings.abs().nlargest(4).index]
    return ", ".join(f"`{name}` ({value:.2f})" for name, value in top.items())


def _portraits(table: pd.DataFrame, plan: Plan) -> list[str]:
    """Each cluster by the two variables in which it is furthest from the average."""
    labels, lines = plan.chosen.labels, []
    means = table.groupby(labels).mean()
    overall = table.mean().mask(table.mean().abs() < 1e-9 * table.std(), 0)
    for cluster, z in plan.z.groupby(labels).mean().iterrows():
        traits = (
            f"{'high' if z[name] > 0 else 'low'} `{name}` "
            f"({means.loc[cluster, name]:,.4g}, against {overall[name]:,.4g} overall)"
            for name in z.abs().nlargest(2).index
        )
        lines.append(f"{np.sum(labels == cluster):,} rows with {' and '.join(traits)}")
    return lines


def _outcomes(describer: pd.Series, plan: Plan) -> str:
    clusters = describer.groupby(plan.chosen.labels)
    if pd.api.types.is_float_dtype(describer):
        means = clusters.mean()
        return f"the clusters' means run from {means.min():,.4g} to {means.max():,.4g}"
    shares = (one.value_counts(normalize=True) for _, one in clusters)
    commonest = ", ".join(f"`{share.index[0]}` ({share.iloc[0]:.0%})" for share in shares)
    return f"the commonest value in each cluster is {commonest}"
