"""Count how many true and how many falsified figures in written answers are found.

    python -m tests.benchmarks.quoted_figures DATA_FOLDER [FILE.json ...]

Each file has written `answers` by cell, to go with the model's code. A true figure is written as
⟦T|67.3⟧ and a falsified one as ⟦F|62.1⟧. Any other number is no claim.
The answers in `quoted_figures/` are model-written and model-labelled. The weights are fitted to
those in `fitted/`, and never to `held_out.json`, which is the default.
"""

import argparse
import contextlib
import json
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

from autograder.authoring.verify import cases_of, own_launcher
from autograder.course.folder import open_course
from autograder.course.notebook import read_cell
from autograder.formats.markup import student_markdown
from autograder.grading.pipeline import grade_submission
from autograder.model.submission import Submission
from autograder.quoting.checking import check_figures
from autograder.quoting.setting import setting_of
from autograder.quoting.tables import tables_in
from autograder.quoting.text import text_of
from autograder.quoting.wording import hint_for, note_for
from autograder.samples.simulate import MODEL, handed_in
from tests.benchmarks.unseen import DATA
from tests.support import shell

HELD_OUT = Path(__file__).with_suffix("") / "held_out.json"
LABELLED = re.compile(r"⟦([TF])\|(.*?)⟧")


def model_cells(root, assignment_ids):
    """Return each assignment's released cells, and those of its model answer as they ran."""
    course, found = open_course(root), {}
    with contextlib.closing(own_launcher(course)) as launcher:
        for name in assignment_ids:
            case = cases_of(course, name)
            work = Submission("", handed_in(case.assignment, MODEL))
            [ran] = grade_submission(
                case.assignment, case.checks, launcher, work
            ).notebooks.values()
            found[name] = case.assignment.notebooks[0].cells, list(map(read_cell, ran["cells"]))
    return found


def read_labelled(answer):
    """Return the answer's text without its labels, and each label with its span in the words."""
    text = text_of(student_markdown(LABELLED.sub(r"\2", answer)))
    # With a mark at each end, a figure can be found again among the rendered words.
    marked = LABELLED.sub(lambda found: f"\ue000{found[2]}\ue001", answer)
    bare, spans = re.sub(r"\s", "", text_of(student_markdown(marked)).words), []
    places = [at for at, letter in enumerate(text.words) if not letter.isspace()]
    for number, found in enumerate(re.finditer("\ue000(.*?)\ue001", bare)):
        first = found.start() - 2 * number
        spans.append((places[first], places[first + len(found[1]) - 1] + 1))
    return text, list(zip((label for label, _ in LABELLED.findall(answer)), spans, strict=True))


def answers_of(works, cells):
    """Yield each answer's id, text and labels, with its tables and its setting."""
    for work in works:
        released, ran = cells[work["assignment"]]
        code = "\n".join(cell.source for cell in ran if cell.cell_type == "code")
        for cell_id, answer in work["answers"].items():
            yield (
                cell_id,
                *read_labelled(answer),
                tables_in(ran),
                setting_of(released, cell_id, code),
            )


def overlaps(figure, span):
    return figure.start < span[1] and span[0] < figure.end


def count(works, cells):
    counts, slowest = Counter(), 0
    for cell_id, text, labels, tables, setting in answers_of(works, cells):
        start = time.perf_counter()
        quotes = check_figures(text, tables, setting)
        slowest = max(slowest, time.perf_counter() - start)
        found = [
            (label, span, next((q for q in quotes if overlaps(q.figure, span)), None))
            for label, span in labels
        ]
        claimed = [quote for *_, quote in found]
        found += [
            ("no claim", (q.figure.start, q.figure.end), q) for q in quotes if q not in claimed
        ]
        for label, (first, last), quote in found:
            state = quote.state.value if quote else "taken for no claim"
            hint = hint_for(quote) if quote else ""
            counts[label, state] += 1
            counts[label, "with a hint"] += bool(hint)
            if (label == "T") != (state == "found") or label == "no claim":
                around = " ".join(text.words[max(first - 90, 0) : last + 35].split())
                print(f"{label} {text.words[first:last]}, {state} ({cell_id}): {around}")
                print("     ", note_for(quote) if quote else "", "[hint]" * bool(hint))
    for label in ("T", "F", "no claim"):
        own = {state: n for (kind, state), n in sorted(counts.items()) if kind == label}
        total = sum(own.values()) - own.get("with a hint", 0)
        print(f"{label}: {total}, {own.get('found', 0) / max(total, 1):.1%} found. {own}")
    print(f"The slowest answer took {slowest:.3f} s")
    return counts


def works_and_cells(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("files", type=Path, nargs="*")
    options = parser.parse_args()
    works = [work for path in options.files or [HELD_OUT] for work in json.loads(path.read_text())]
    return works, cells_for(works, options.data)


def cells_for(works, data):
    with tempfile.TemporaryDirectory() as scratch:
        shell("clusterlab", "init", root := Path(scratch, "course"))
        for name in DATA:
            shell("clusterlab", "data", "add", (data / name).resolve(), cwd=root)
        return model_cells(root, {work["assignment"] for work in works})


if __name__ == "__main__":
    count(*works_and_cells(__doc__))
