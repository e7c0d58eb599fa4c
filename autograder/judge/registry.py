"""Find an assignment's checks in its code."""

from autograder.checks.custom import Check
from autograder.course.assignment import Assignment, package_of
from autograder.course.code import load_modules
from autograder.model.errors import UserError


def checks_of(assignment: Assignment) -> dict[str, Check]:
    """By id. Refuses a test cell that names a check which does not exist."""
    package = package_of(assignment.id, "checks")
    checks: dict[str, Check] = {}
    for module in load_modules(assignment.code, package):
        for value in vars(module).values():
            if isinstance(value, Check) and checks.setdefault(value.id, value) is not value:
                raise UserError(f"{package} has two checks with the id {value.id!r}.")
    for question in assignment.questions:
        if question.cell.check and question.cell.check not in checks:
            raise UserError(
                f"The cell {question.cell.id!r} of {question.notebook}.ipynb names the check "
                f"{question.cell.check!r}, which is not in {package.replace('.', '/')}."
            )
    return checks
