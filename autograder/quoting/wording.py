"""Tell a marker, or a student, where a figure is."""

from autograder.formats.points import number_text
from autograder.quoting.candidates import Label, Way
from autograder.quoting.checking import Quote, Source, State

HINT_BELOW = 0.1  # the odds. A false alarm costs a student more than it costs a marker
WORKED_OUT = {
    Way.DIFFERENCE: "the gap between {first} and {second}",
    Way.RATIO: "{first} over {second}",
    Way.SUM: "{first} plus {second}",
    Way.REST: "1 less {first}",
    Way.SHARE: "the share of {first}",
    Way.RUN: "the sum from {first} to {second}",
    Way.TOTAL: "the total",
}


def note_for(quote: Quote) -> str:
    """Return what a marker is told of a figure."""
    if quote.sum_in_words:
        return f"It is {quote.sum_in_words}, which are both found."
    if quote.state is State.FOUND and quote.match:
        return _with_value(quote.match)
    if quote.state is State.NOT_CHECKED and quote.match:
        return f"Not checked, since a match could be chance. One is {_with_value(quote.match)}."
    if source := quote.expected:
        verb = "have" if source.is_singled_out else "may mean"
        return f"Not found. They {verb} {number_text(source.value)} in {_place(source)}."
    return "Not found in their variables or their output."


def hint_for(quote: Quote) -> str:
    """Return a hint if the figure is not where the student's sentence points, or nothing.

    A rough figure, and one that is tied to no table, may be their own arithmetic.
    """
    is_plainly_missing = quote.state is State.NOT_FOUND and quote.odds < HINT_BELOW
    if not quote.expected or quote.figure.is_rough or not is_plainly_missing:
        return ""
    source = quote.expected
    table = source.table
    whose = f"your `{table.name}`" if table.name else f"your output under “{table.heading}”"
    place = " and ".join(filter(None, map(_label, (source.first, source.line))))
    where = f" for {place}" if place and source.is_singled_out else ""
    return f"{quote.figure.text} is not in {whose}{where}."


def _with_value(source: Source) -> str:
    return f"{_place(source)}: {number_text(source.value)}"


def _place(source: Source) -> str:
    table = source.table
    name = f"`{table.name}`" if table.name else f"the output under “{table.heading}”"
    first, second = _label(source.first), _label(source.second)
    if source.way is Way.CELL:
        numbers_first = sorted((source.first, source.line), key=lambda one: not one.text.isdigit())
        places = [_label(label) for label in numbers_first]
    else:
        how = WORKED_OUT[source.way].format(first=first or "one value", second=second or "another")
        places = [_label(source.line), how]
    return ", ".join(filter(None, [name, *places]))


def _label(label: Label) -> str:
    if label.text.isdigit():
        return f"{label.word or 'row'} {label.text}"
    return f"`{label.text}`" if label.text else ""
