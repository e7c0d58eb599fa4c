"""Find an assignment's checks in its code."""

from collections.abc import Mapping, Sequence

from autograder.checks.declarations import assemble_checks
from autograder.checks.graph import Value
from autograder.checks.verdicts import Check
from autograder.course.asking import IN_NOTEBOOKS
from autograder.course.assignment import Assignment, package_of
from autograder.course.code import Sources, load_modules
from autograder.judge.in_notebook import declared_in_notebooks
from autograder.model.errors import UserError


def checks_of(assignment: Assignment) -> dict[str, Check]:
    named = {q.cell.check: q.cell.id for q in assignment.questions if q.cell.check}
    return load_checks(assignment.id, assignment.code, named, assignment.coming_checks)


def load_checks(
    assignment_id: str, code: Sources, named: Mapping[str, str], coming: Sequence[str] = ()
) -> dict[str, Check]:
    """By id. `named` has each test cell's check and id, in order. An unknown id is refused."""
    package = package_of(assignment_id, "checks")
    where = package.replace(".", "/")
    declared = declared_in(code, package)
    if IN_NOTEBOOKS in code:
        in_modules = tuple(dict.fromkeys(one for one in declared if isinstance(one, Value)))
        declared += declared_in_notebooks(code[IN_NOTEBOOKS], in_modules)
    try:
        checks = assemble_checks(declared, [*named, *coming], left_out_in(code, package))
    except ValueError as error:
        raise UserError(f"{where} {error}.") from None
    for check_id, cell_id in named.items():
        if check_id not in checks:
            raise UserError(
                f"The cell {cell_id!r} names the check {check_id!r}, which is not in {where}. "
                f"It has: {', '.join(checks) or 'none'}."
            )
    return checks


def declared_in(code: Sources, package: str) -> list[object]:
    """Return all that the package's modules hold, by a name or in a list."""
    return [
        item
        for module in load_modules(code, package)
        for value in vars(module).values()
        for item in (value if isinstance(value, list | tuple) else [value])
    ]


def left_out_in(code: Sources, package: str) -> frozenset[str]:
    """A shorter lab lists the checks of the questions that it does not ask in `LEFT_OUT`."""
    modules = load_modules(code, package)
    return frozenset(name for module in modules for name in getattr(module, "LEFT_OUT", ()))
