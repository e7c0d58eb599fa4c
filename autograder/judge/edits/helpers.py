"""Edits that put a standard routine in the place of a small helper of the student's own."""

import ast
import re
from collections.abc import Collection, Iterator

from autograder.judge.edits.code import NUMPY, Code, Edit

# What students write for themselves on this subject, by the number of parameters.
ROUTINES = {
    1: ("np.mean({0})", "np.median({0})", "np.std({0})", "np.mean({0}, axis=0)"),
    2: (
        "np.sqrt((np.subtract(list({0}), list({1})) ** 2).sum())",
        "(np.subtract(list({0}), list({1})) ** 2).sum()",
    ),
}
ROOT = re.compile(r"sqrt|norm|hypot|\.5|1 */ *2")
DOUBT = 2.6  # an edit to one line of the helper says more, and so comes first


def helper_edits(code: Code, asked: Collection[str]) -> Iterator[Edit]:
    for helper in code.tree.body:
        if not isinstance(helper, ast.FunctionDef) or helper.name in asked:
            continue
        names = [parameter.arg for parameter in helper.args.args]
        advice = f"check that `{helper.name}` works out what you mean it to."
        has_root = bool(ROOT.search(code.of(helper)))
        for routine in sorted(
            ROUTINES.get(len(names), ()), key=lambda r: has_root != ("sqrt" in r)
        ):
            value = routine.format(*names)
            anywhere = value.replace("np.", f"{NUMPY}.")
            text = f"def {helper.name}({', '.join(names)}): return {anywhere}"
            summary = f"`{helper.name}` replaced by `{value}`"
            splices = (code.splice(helper, text),)
            yield Edit(
                code, splices, _at_work(helper), advice, DOUBT, summary=summary, is_guess=True
            )


def _at_work(helper: ast.FunctionDef) -> ast.stmt:
    """Return the only statement that does any arithmetic, or else the helper as a whole."""
    simple = (s for s in ast.walk(helper) if isinstance(s, ast.stmt) and not hasattr(s, "body"))
    working = [s for s in simple if any(isinstance(node, ast.BinOp) for node in ast.walk(s))]
    return working[0] if len(working) == 1 else helper
