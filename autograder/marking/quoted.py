"""Underline the figures in a written answer, and say where each one is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from markupsafe import Markup

from autograder.course.assignment import Notebook
from autograder.pages.work import Shown
from autograder.quoting.checking import Quote, State, check_figures
from autograder.quoting.figures import Figure, figures_in
from autograder.quoting.setting import setting_of
from autograder.quoting.tables import Table
from autograder.quoting.text import text_of, wrapped
from autograder.quoting.wording import note_for

SPAN = Markup('<span class="figure {look}" data-figure="{number}" title="{note}">{inside}</span>')
MOST_READ = 20  # of the classmates' answers that have a figure's digits


@dataclass(frozen=True)
class Checked:
    text: str
    look: str  # a class of the page's style
    note: str
    classmate: str  # the place of an answer that has a figure which this student's values lack


def with_figures_checked(
    answer: Shown,
    notebook: Notebook,
    cells: Sequence[Shown],
    tables: Sequence[Table],
    model: str,
    classmates: Mapping[str, str],
) -> tuple[Markup, list[Checked]]:
    """Return the answer's HTML, and its figures. `classmates` has their answers, by place."""
    text = text_of(answer.html)
    code = "\n".join(one.cell.source for one in cells if one.cell.cell_type == "code")
    quotes = check_figures(text, tables, setting_of(notebook.cells, answer.cell.id, code))
    checked = [_checked(quote, model, classmates) for quote in quotes]

    def underlined(number: int, inside: str) -> str:
        one = checked[number]
        note = one.note.replace("`", "")
        return str(SPAN.format(look=one.look, number=number, note=note, inside=Markup(inside)))

    spans = [(quote.figure.start, quote.figure.end) for quote in quotes]
    return Markup(wrapped(text, spans, underlined)), checked


def _checked(quote: Quote, model: str, classmates: Mapping[str, str]) -> Checked:
    figure, note, classmate = quote.figure, note_for(quote), ""
    if quote.state is State.NOT_FOUND and not figure.is_rough:
        if _has(model, figure):
            note += " It is in the model answer."
        digits = figure.text.strip("+-−–% ")
        likely = islice((at for at, text in classmates.items() if digits in text), MOST_READ)
        classmate = next((at for at in likely if _has(classmates[at], figure)), "")
        if classmate:
            note += " It is in a classmate's answer."
    return Checked(figure.text, quote.state.replace(" ", "-"), note, classmate)


def _has(text: str, figure: Figure) -> bool:
    """Return whether the text has this figure, as a share or as a percentage."""
    wanted = figure.size / 100 if figure.is_share else figure.size
    sizes = (one.size / 100 if one.is_share else one.size for one in figures_in(text[:5000]))
    return any(abs(size - wanted) < 1e-9 for size in sizes)
