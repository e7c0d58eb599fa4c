"""The lines that open and close a solution, a hidden test or a mark scheme, right or nearly so."""

import re
from collections.abc import Iterator

from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions
from rapidfuzz.distance import DamerauLevenshtein

from autograder.course.folder import Course

USUAL = ("solution", "hiddentests", "markscheme")
NOUNS = (*USUAL, "solutions", "hiddentest", "hidden", "markingscheme", "rubric")
# Each with the typing errors allowed. Two would turn "no solution" into "end solution".
VERBS = {"begin": 2, "start": 2, "end": 1, "stop": 1}
SHORTENED = re.compile("(begin|start|end|stop)(sol|soln|answers?|secret)")
BARE = re.compile(r"\s*#\W*(SOLUTIONS?|HIDDEN( TESTS?)?)\W*")


def markers(course: Course) -> list[tuple[str, str]]:
    """The opening and closing text of each kind of region, as the course's settings have them."""
    solutions, tests, schemes = (
        step(config=course.config) for step in (ClearSolutions, ClearHiddenTests, ClearMarkScheme)
    )
    return [
        (solutions.begin_solution_delimeter, solutions.end_solution_delimeter),
        (tests.begin_test_delimeter, tests.end_test_delimeter),
        (schemes.begin_mark_scheme_delimeter, schemes.end_mark_scheme_delimeter),
    ]


def never_opened(source: str, pairs: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """The pairs that close without having opened, which nbgrader lets pass."""
    for begin, end in pairs:
        is_open = False
        for line in source.split("\n"):
            if begin not in line and end in line and not is_open:
                yield begin, end
            is_open = begin in line or (is_open and end not in line)


def near_markers(source: str, *, in_code: bool) -> Iterator[str]:
    lines = [line for line in source.split("\n") if line.strip()]
    for line, following in zip(lines, [*lines[1:], "#"], strict=False):
        # A bare title in capitals is harmless above a stub, or where nothing is left under it.
        heads_code = in_code and not following.lstrip().startswith("#")
        if is_nearly_a_marker(line, in_code=in_code) or (heads_code and BARE.fullmatch(line)):
            yield line


def is_nearly_a_marker(line: str, *, in_code: bool) -> bool:
    line = line.partition("#")[2] if in_code else line
    letters = "".join(
        w for w in re.findall(r"[^\W\d_]+", line.casefold()) if w not in ("of", "the")
    )
    return (
        letters.startswith(tuple(v + noun for v in ("begin", "end") for noun in USUAL))
        or bool(SHORTENED.fullmatch(letters))
        or any(
            DamerauLevenshtein.distance(letters, wording, score_cutoff=slips) <= slips
            for verb, slips in VERBS.items()
            for noun in NOUNS
            for wording in (verb + noun, noun + verb)
            if letters not in NOUNS
        )
    )
