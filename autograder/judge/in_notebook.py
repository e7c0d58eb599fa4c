"""Turn a test cell's `ask.Kind(...)` lines into declarations that rest on the model answer."""

import ast
import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from autograder import checks
from autograder.checks import Asked, Choice, Drawn, File, Function, Given, Groups, Value
from autograder.checks.forms import as_lists
from autograder.checks.graph import Formula
from autograder.course.code import describe_error
from autograder.judge.model_code import Statement, files_named, needed_for, run, statements_of
from autograder.judge.recipe import RESULT, Recipe
from autograder.model.errors import UserError
from autograder.rebuild.python import IMPORTS, binds, names_in

# The options that name the notebook's variables.
INPUTS = ("of", "by", "shares", "loadings", "copy_of", "made_by", "repeats")


@functools.lru_cache(maxsize=32)
def declared_in_notebooks(outline: bytes, in_modules: tuple[Value, ...]) -> list[Asked]:
    """`outline` is what `course/asking.py` wrote. `in_modules` has the other declarations."""
    filenames, notebooks = ast.literal_eval(outline.decode())
    found: list[Asked] = []
    for cells in notebooks:
        book = _Book(filenames, in_modules)
        for check_id, code in cells:
            if not check_id:
                book.add_code(code)
                continue
            try:
                found += book.declare(check_id, code)
            except Exception as error:
                why = str(error) if isinstance(error, UserError) else describe_error(error)
                raise UserError(f"The declaration in {check_id!r} cannot be used. {why}") from error
            book.pass_test(check_id)
    return found


class _Bytes(File):
    def __init__(self, filename: str) -> None:
        super().__init__(filename)
        self.compute = self.target = bytes


@dataclass
class _Book:
    """One notebook, read from the top as far as the cell at hand."""

    filenames: Sequence[str]
    in_modules: Sequence[Value]
    statements: list[Statement] = field(default_factory=list)
    own: list[Asked] = field(default_factory=list)
    handed_in: dict[str, Value] = field(default_factory=dict)  # earlier answers and drawn values
    files: dict[str, Value] = field(default_factory=dict)

    def add_code(self, code: str) -> None:
        drawn = {value.key: value for value in self._declared() if isinstance(value, Drawn)}
        for statement in statements_of(code):
            names = binds(statement.source) & drawn.keys()
            self.statements += [Statement(takes=name) for name in names] or [statement]
            self.handed_in |= {name: drawn[name] for name in names}

    def pass_test(self, check_id: str) -> None:
        """From here on, the answers of this check may be the student's own."""
        for value in self._declared():
            if value.check == check_id and value.name and not isinstance(value, Function):
                self.statements.append(Statement(takes=value.name))
                self.handed_in[value.name] = value

    def declare(self, check_id: str, lines: str) -> Iterator[Asked]:
        for node in ast.parse(lines).body:
            match node:
                case ast.ImportFrom("autograder"):
                    pass
                case ast.Expr(ast.Call(ast.Attribute(ast.Name("ask"), kind)) as call):
                    self.own.append(self._declaration(check_id, kind, call))
                    yield self.own[-1]
                case _:
                    raise UserError("The hidden region may hold only `ask.Kind(...)` lines.")

    def _declared(self) -> list[Value]:
        tops = (*self.in_modules, *self.own)
        return list(dict.fromkeys(value for top in tops for value in (top, *top.ancestors())))

    def _declaration(self, check_id: str, kind_name: str, call: ast.Call) -> Asked:
        kind = getattr(checks, kind_name, None)
        if not (isinstance(kind, type) and issubclass(kind, Asked)):
            raise UserError(f"`{kind_name}` is not a kind of answer, as `Number` and `Table` are.")
        if call.args and isinstance(call.args[0], ast.Name):
            raise UserError(f'Put the variable\'s name in quotes: "{call.args[0].id}".')
        options = {one.arg or "": self._option(one) for one in call.keywords}
        options["check"], arguments = check_id, [self._plain(one) for one in call.args]
        takes_reference = "reference" in inspect.signature(kind).parameters
        if not (takes_reference or kind is Choice):
            return kind(*arguments, **options)
        if len(arguments) != 1 or not isinstance(name := arguments[0], str):
            raise UserError(
                "Give the variable's name in quotes, and each other option by its name."
            )
        if not needed_for([one for one in self.statements if one.source], [name]):
            raise UserError(f"The model answer does not set `{name}`.")
        if "cases" in inspect.signature(kind).parameters:
            if not callable(options.get("cases")):
                raise UserError("Give the inputs to try, as `cases=lambda rng: [first, second]`.")
            return kind(name, self._function(name), **options)
        return self._on_the_model(kind, name, options)

    def _on_the_model(
        self, kind: Callable[..., Asked], name: str, options: dict[str, Any]
    ) -> Asked:
        named = options.pop("of", ())
        named = (named,) if isinstance(named, Value) else named
        recipe = self._recipe(name, named)
        options.setdefault("title", f"`{name}`")

        def on_named(formula: Formula) -> Formula:
            return lambda *values: formula(*values[: len(named)])

        wrong = as_lists(options.get("mistakes", {}))
        options["mistakes"] = {
            mistake: list(map(on_named, ways)) for mistake, ways in wrong.items()
        }
        options["also"] = list(map(on_named, options.get("also", ())))
        if kind is Choice:
            options.setdefault("message", f"`{name}` is not the right choice.")
            return Choice(
                lambda *x: {name: recipe.as_the_model_has_it(*x)}, of=recipe.inputs, **options
            )
        options["also"].append(recipe.as_the_model_has_it)
        return kind(name, recipe.from_earlier_answers, of=recipe.inputs, **options)

    def _function(self, name: str) -> Formula:
        needed = needed_for([one for one in self.statements if one.source], [name])
        if files_named(needed, self.filenames):
            raise UserError(f"`{name}` uses the notebook's data. Pass that in as an argument.")
        function: Formula = run(needed, {}, {})[0][name]
        return function

    def _option(self, keyword: ast.keyword) -> Any:
        if keyword.arg not in INPUTS:
            return self._plain(keyword.value)
        if isinstance(keyword.value, ast.Tuple | ast.List):
            return tuple(self._input(one, keyword.arg) for one in keyword.value.elts)
        return self._input(keyword.value, keyword.arg)

    def _plain(self, node: ast.expr) -> Any:
        """Return an option's value. It may use what the notebook imports, and `ask`."""
        text = ast.unparse(node)
        imports = [
            s for s in self.statements if isinstance([*ast.parse(s.source).body, 0][0], IMPORTS)
        ]
        known = run(needed_for(imports, names_in(text)[1]), {}, {})[0]
        try:
            return eval(text, {"np": np, "pd": pd, **known, "ask": checks})
        except NameError as error:
            raise UserError(f"Write out the value of `{error.name}`.") from None

    def _input(self, node: ast.expr, option: str) -> Value:
        """Return the earlier answer that this names, or else what the model's code makes of it."""
        text = ast.unparse(node)
        name = text if isinstance(node, ast.Name) else ""
        if name and (last := needed_for(self.statements, [name])[-1:]) and last[0].takes:
            return self.handed_in[name]
        if same_cell := [value for value in self.own if name and value.name == name]:
            return same_cell[-1]
        if name and not needed_for(self.statements, [name]):
            raise UserError(f"The notebook has no variable `{name}` above this cell.")
        recipe = self._recipe(text, ())
        if option == "by":
            return Groups(name, recipe.from_earlier_answers, recipe.inputs)
        return Given(
            lambda *x: _as_a_table(recipe.from_earlier_answers(*x)), recipe.inputs, name=name
        )

    def _recipe(self, expression: str, first: Sequence[Value]) -> Recipe:
        statements = [*self.statements, Statement(f"{RESULT} = {expression}")]
        short = needed_for(statements, [RESULT])
        taken = {one.takes for one in short if one.takes}
        is_drawn = {name: isinstance(value, Drawn) for name, value in self.handed_in.items()}
        behind = needed_for([s for s in statements if s.source or is_drawn[s.takes]], [RESULT])
        whole = [s for s in statements if any(s is other for other in (*behind, *short))]
        files = files_named(whole, self.filenames)
        for filename in files.values():
            self.files.setdefault(filename, _Bytes(filename))
        variables = {s.takes: self.handed_in[s.takes] for s in whole if s.takes}
        sources = {text: self.files[filename] for text, filename in files.items()}
        inputs = (*first, *(v for v in {**variables, **sources}.values() if v not in first))
        drawn = frozenset(name for name in variables if is_drawn[name])
        return Recipe(short, whole, inputs, variables, sources, drawn, frozenset(taken) - drawn)


def _as_a_table(value: Any) -> Any:
    return pd.DataFrame(value) if isinstance(value, np.ndarray) and value.ndim == 2 else value
