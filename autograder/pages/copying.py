"""Find pairs of submissions that share what is rare in the class. This never changes a mark."""

import builtins
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from autograder.course.assignment import Assignment, Question
from autograder.course.notebook import ANSWERS, Kind
from autograder.record.standing import Standing

SOURCE = "the course's own solutions"
CODE_RUN, PROSE_RUN = 12, 4  # tokens or words in a row
RARE = 5  # submissions at most, and no more than a third of the class
# A pair is listed when, over the whole notebook or in one answer, it shares this many rare runs,
# and they are this share of the shorter one's. docs/performance.md has the measurements.
ENOUGH = {"code": (60, 0.55), "prose": (25, 0.35)}
ENOUGH_IN_ONE = {"code": (45, 0.9), "prose": (20, 0.6)}
MOST_READ = 20_000  # characters of one answer
KEPT = {*keyword.kwlist, *dir(builtins)}
CODE = re.compile(r"""#.*|(\.[^\W\d]\w*|"[^"\n]*"|'[^'\n]*'|\d[\d.]*|\w+|\S)""")
FIGURE = re.compile(r"[-−]?\b\d+(?:[.,]\d+)*\b")
STAFF_ONLY = re.compile(
    r"BEGIN SOLUTION|hidden_check\(|autograder import ask|^\W*Rubric\W*$", re.MULTILINE
)

Runs = dict[tuple[str, str], set[int]]  # by kind and question


@dataclass(frozen=True)
class Evidence:
    question: Question
    what: str
    texts: tuple[str, str]
    is_code: bool


@dataclass(frozen=True)
class Pair:
    students: tuple[str, str]
    reasons: list[str]
    evidence: list[Evidence]
    weight: float


def similar_pairs(assignment: Assignment, graded: list[Standing]) -> list[Pair]:
    """The strongest first. A group is one submission, so its members are never a pair."""
    answers = {s.person.id: {m.question.column: m.answer for m in s.marks} for s in graded}
    slips = {s.person.id: _wrong_values(s) for s in graded}
    return find_pairs(assignment, answers, slips)


def find_pairs(
    assignment: Assignment,
    answers: Mapping[str, Mapping[str, str]],
    slips: Mapping[str, Mapping[str, str]],
) -> list[Pair]:
    """Both are by student, and then by question."""
    questions = {question.column: question for question in assignment.questions}
    model = _model_answers(assignment)
    # With variants, a copy may have other figures, and two students of one variant have the same.
    read = _without_figures if assignment.variants else str
    plain = {
        student: {column: read(text) for column, text in own.items()}
        for student, own in {**answers, SOURCE: model}.items()
    }
    cells = (cell for book in assignment.notebooks for cell in book.cells)
    released = read("\n\n".join(cell.source for cell in cells))
    # What the notebook says, or the obvious answer has, is nobody's own.
    expected = {
        "code": _code_runs(released).union(*map(_code_runs, plain[SOURCE].values())),
        "prose": _prose_runs(released),
    }
    texts = {**answers, SOURCE: model}
    runs = {student: _runs(questions, own, expected) for student, own in plain.items()}
    most = max(2, min(RARE, len(answers) // 3))
    shared = _shared(runs, most)
    same_slips = _same_slips(slips, most)
    pairs = []
    for students in {*shared, *same_slips}:
        sizes = [{key: len(found) for key, found in runs[s].items()} for s in students]
        reasons, places = _judged(shared.get(students, Counter()), sizes)
        wrong = same_slips.get(students, [])
        # One shared wrong value is chance, unless something else points the same way.
        if wrong and (reasons or len({questions[c].heading for c in wrong}) >= 3):
            reasons.append(f"the same unusual wrong value in {len(wrong)} of their answers")
            places |= {c: f"both give {slips[students[0]][c]}" for c in wrong if c not in places}
        if reasons:
            evidence = [
                Evidence(q, places[c], (texts[students[0]][c], texts[students[1]][c]), _is_code(q))
                for c, q in questions.items()
                if c in places
            ]
            weight = sum(shared.get(students, Counter()).values()) + 20 * len(wrong)
            pairs.append(Pair(students, reasons, evidence, weight))
    from_source = _from_the_source(questions, answers, model, read)
    listed = {pair.students for pair in from_source}
    pairs = [pair for pair in pairs if pair.students not in listed]
    return sorted([*from_source, *pairs], key=lambda pair: (-pair.weight, pair.students))


def _from_the_source(
    questions: Mapping[str, Question],
    answers: Mapping[str, Mapping[str, str]],
    model: Mapping[str, str],
    read: Callable[[str], str],
) -> list[Pair]:
    """However many have it, text that was never released is no coincidence."""
    prose = {c: _prose_runs(read(text)) for c, text in model.items() if not _is_code(questions[c])}
    least, share = ENOUGH_IN_ONE["prose"]
    pairs = []

    def is_lifted(column: str, text: str) -> bool:
        own = _prose_runs(read(text[:MOST_READ])) if column in prose else set()
        same = len(own & prose.get(column, set()))
        return bool(STAFF_ONLY.search(text)) or (same >= least and same >= share * len(own))

    for student, own in answers.items():
        evidence = [
            Evidence(
                questions[c], "text that was not released", (text, model[c]), _is_code(questions[c])
            )
            for c, text in own.items()
            if is_lifted(c, text)
        ]
        if evidence:
            reason = "model answers, rubrics or markers that only staff have"
            pairs.append(Pair((student, SOURCE), [reason], evidence, float("inf")))
    return pairs


def _judged(
    shared: Counter[tuple[str, str]], sizes: list[dict[tuple[str, str], int]]
) -> tuple[list[str], dict[str, str]]:
    """Why the pair is listed, if it is, and the questions that show it."""
    reasons, places = [], dict[str, str]()
    for kind, words in (("code", "uncommon code"), ("prose", "wording")):
        counts = {key: count for key, count in shared.items() if key[0] == kind}
        shares = {key: count / min(size[key] for size in sizes) for key, count in counts.items()}
        whole = min(sum(n for key, n in size.items() if key[0] == kind) for size in sizes)
        (least, share), (least_in_one, share_in_one) = ENOUGH[kind], ENOUGH_IN_ONE[kind]
        strong = [k for k in counts if counts[k] >= least_in_one and shares[k] >= share_in_one]
        if (total := sum(counts.values())) >= max(least, share * whole):
            reasons.append(f"{total / whole:.0%} of their {words}")
            strong = [key for key in counts if shares[key] >= share]
        elif strong:
            reasons.append(f"the {words} of {len(strong)} of their answers")
        places |= {key[1]: f"{shares[key]:.0%} of the {words}" for key in strong}
    return reasons, places


def _shared(runs: Mapping[str, Runs], most: int) -> dict[tuple[str, str], Counter[tuple[str, str]]]:
    """For each pair, how many rare runs it shares in each answer."""
    pairs: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
    for key in {key for own in runs.values() for key in own}:
        holders = defaultdict(list)
        for student, own in runs.items():
            for run in own.get(key, ()):
                holders[run].append(student)
        circles = Counter(tuple(found) for found in holders.values() if 1 < len(found) <= most)
        for circle, count in circles.items():
            for pair in combinations(circle, 2):
                pairs[pair][key] += count
    return pairs


def _same_slips(
    slips: Mapping[str, Mapping[str, str]], most: int
) -> dict[tuple[str, str], list[str]]:
    holders, pairs = defaultdict(list), defaultdict(list)
    for student, own in slips.items():
        for slip in own.items():
            holders[slip].append(student)
    for (column, _), students in holders.items():
        for pair in combinations(students, 2) if len(students) <= most else ():
            pairs[pair].append(column)
    return pairs


def _wrong_values(standing: Standing) -> dict[str, str]:
    """Those that no known mistake explains, since anyone can make a known one."""
    seen = ((m, f.seen) for m in standing.marks for f in m.verdict.findings if not f.mistake)
    return {m.question.column: value for m, value in seen if re.match(r"[-\[\d]", value)}


def _model_answers(assignment: Assignment) -> dict[str, str]:
    model, by_cell = {}, {(q.notebook, q.cell.id): q for q in assignment.questions}
    for book in assignment.notebooks:
        code = ""
        for cell in book.cells:
            code = cell.staff_source if cell.kind in ANSWERS and cell.cell_type == "code" else code
            if question := by_cell.get((book.name, cell.id)):
                model[question.column] = code if cell.kind is Kind.TEST else cell.staff_source
    return model


def _without_figures(text: str) -> str:
    return FIGURE.sub("0", text)


def _is_code(question: Question) -> bool:
    return question.cell.cell_type == "code" or question.cell.kind is Kind.TASK


def _runs(
    questions: Mapping[str, Question], answers: Mapping[str, str], expected: Mapping[str, set[int]]
) -> Runs:
    found: Runs = {}
    seen: set[str] = set()
    for column, text in answers.items():
        if text not in seen:  # several tests may judge one answer cell
            seen.add(text)
            kind, read = (
                ("code", _code_runs) if _is_code(questions[column]) else ("prose", _prose_runs)
            )
            found[kind, column] = read(text[:MOST_READ]) - expected[kind]
    return found


def _code_runs(code: str) -> set[int]:
    """Without comments, names of variables, or the choice of quotes."""
    return _in_runs(list(_plain_tokens(code)), CODE_RUN)


def _plain_tokens(code: str) -> Iterator[str]:
    for token in filter(None, CODE.findall(code)):
        yield "v" if token.isidentifier() and token not in KEPT else token.replace("'", '"')


def _prose_runs(text: str) -> set[int]:
    return _in_runs(re.findall(r"\w+", text.casefold()), PROSE_RUN)


def _in_runs(tokens: list[str], length: int) -> set[int]:
    return set(map(hash, zip(*(tokens[start:] for start in range(length)), strict=False)))
