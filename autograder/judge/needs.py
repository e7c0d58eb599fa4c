"""Which cells, and which statements of a cell, an answer rests on."""

import ast
import functools
from collections.abc import Collection, Iterable, Sequence

from autograder.course.notebook import ANSWERS, Kind
from autograder.judge.edits.code import Code, assigned_by, code_of, root_of, with_aliases
from autograder.rebuild.assemble import Step
from autograder.rebuild.flow import assigned_in, flow_of, flows_in, imported_in
from autograder.rebuild.python import binds, names_in, parse


@functools.lru_cache(maxsize=2048)
def changed_by(source: str) -> frozenset[str]:
    """Return the names that a cell sets, imports or may change in place."""
    return assigned_in(source).union(*(flow.writes for flow in flows_in(source)))


def cells_behind(
    steps: Sequence[Step],
    cells: Collection[int],
    settled: Collection[str] = (),
    also: Collection[str] = (),
) -> list[int]:
    """Return these cells, with each earlier one whose variables they use at any remove.

    Where the `settled` variables come from is not followed. `also` has further names that
    are needed.
    """
    wanted = {name for position in cells for name in names_in(steps[position].source)[1]}
    wanted.update(also)
    modules = imported_in(step.source for step in steps if step.cell_type == "code")
    found = set(cells)
    for position in reversed(range(max(cells, default=0))):
        step = steps[position]
        if step.cell_type != "code" or step.kind is Kind.TEST or position in found:
            continue
        # `plt.show()` does not make a cell one that every later plot needs.
        sets = (changed_by(step.source) - modules) | assigned_in(step.source)
        if step.cell and step.kind in ANSWERS:
            sets |= binds(step.cell.staff_source) - names_in(step.cell.staff_source)[1]
        if (sets & wanted).difference(settled) or "*" in sets:
            found.add(position)
            wanted |= names_in(step.source)[1]
    return sorted(found)


def names_behind(steps: Sequence[Step], cells: Collection[int]) -> set[str]:
    """Return the names that these cells read, and those that the values were made from."""
    read = {name for at in cells for name in names_in(steps[at].source)[1]}
    earlier = (code_of(at, steps[at].code) for at in cells_behind(steps, cells) if at not in cells)
    needed = statements_behind(list(filter(None, earlier)), read)
    return read.union(
        *(flow_of(statement).reads for code in needed for statement in code.tree.body)
    )


def only_for_show(steps: Sequence[Step]) -> set[int]:
    """Return the given cells that can change no verdict, and that hints can do without."""
    code = {at: step for at, step in enumerate(steps) if step.cell_type == "code"}
    given = {at for at, step in code.items() if step.kind is Kind.GIVEN}
    theirs = {at: step for at, step in code.items() if at not in given}
    if any(step.cell and step.kind is Kind.TEST and not step.cell.check for step in code.values()):
        return set()  # a plain test may use anything
    own = [step.source for step in theirs.values() if step.kind is not Kind.TEST]
    last = max((at for at, step in theirs.items() if step.kind is not Kind.TEST), default=0)
    functions = {name for source in own for name in _meddlers_in(source)}
    kept = {at for at in given if at < last and names_in(code[at].source)[1] & functions}
    answers = frozenset().union(*map(binds, own))
    modules = imported_in(step.source for step in code.values())
    wanted = set().union(*(names_in(source)[1] for source in own))
    while True:
        wanted.update(name for at in kept for name in names_in(code[at].source)[1])
        more = {
            at
            for at in given - kept
            if assigned_in(code[at].source) & wanted
            or (at < last and (changed_by(code[at].source) - modules) & (wanted | answers))
            or at < min(theirs, default=0)
        }
        if not more:
            return given - kept
        kept |= more


@functools.lru_cache(maxsize=2048)
def _meddlers_in(source: str) -> frozenset[str]:
    """Return the functions that may change their arguments, or the notebook's variables."""
    tree = parse(source)
    functions = (
        (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)) if tree else ()
    )
    return frozenset(function.name for function in functions if _may_meddle(function))


def _may_meddle(function: ast.FunctionDef) -> bool:
    nodes = list(ast.walk(function))
    shared = {node.arg for node in nodes if isinstance(node, ast.arg)}
    changed = set(flow_of(function).writes) - {function.name, "np", "plt"}
    for node in (node for node in nodes if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr)):
        flow, text = flow_of(node), ast.unparse(node)
        rebound = assigned_by(node) if isinstance(node, ast.Assign) else set()
        changed |= (flow.reads if "shuffle" in text else flow.writes - rebound) & shared
        if (root_of(node.value) in shared and "copy" not in text) or "asarray" in text:
            shared |= rebound
    return bool(changed)


def statements_behind(cells: Sequence[Code], names: Iterable[str]) -> list[Code]:
    """Return the cells without the statements that these variables and functions do not need."""
    wanted, reduced = set(with_aliases(names, cells)), []
    for code in reversed(cells):
        needless = []
        for statement in reversed(code.tree.body):
            flow = flow_of(statement)
            if flow.writes & wanted or _may_matter(statement):
                wanted |= flow.reads
            else:
                needless.append(statement)
        reduced.append((code, needless))
    # A function may call one that is defined after it.
    return [
        code.without([s for s in needless if getattr(s, "name", "") not in wanted])
        for code, needless in reversed(reduced)
    ]


def _may_matter(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return True
    return isinstance(statement, ast.Expr) and root_of(statement.value) in ("np", "random")
