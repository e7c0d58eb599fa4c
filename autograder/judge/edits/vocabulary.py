"""What an edit may put into the code: the libraries' sibling names, and the question's words."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

# Each line holds names that are mistaken for one another.
SIBLINGS = """
    sum mean median count size max min std var cumsum
    argmin argmax min max argsort
    idxmin idxmax min max argmin argmax
    minimum maximum
    sort argsort
    any all
    sqrt square abs log
    log log10 log2 exp
    cov corr corrcoef
    loc iloc
    index columns values
    keys values
    unique nunique
    append extend
    sort_values sort_index
    zeros ones
    zeros_like ones_like
    vstack hstack column_stack
    fit fit_predict fit_transform transform predict
    explained_variance_ explained_variance_ratio_ singular_values_
    labels_ cluster_centers_ inertia_
    isna notna
    where mask
    div mul
    floor ceil round
    uniform normal
    permutation choice
    xlabel ylabel
    set_xlabel set_ylabel
    xticks yticks
    set_xticks set_yticks
    set_xticklabels set_yticklabels
    bar barh plot scatter
    len sum max min
    ward single complete average
    pearson kendall spearman
    maxclust distance
"""
SIBLINGS_OF: dict[str, list[str]] = {}
for _line in SIBLINGS.strip().splitlines():
    for _name in _line.split():
        SIBLINGS_OF.setdefault(_name, []).extend(n for n in _line.split() if n != _name)

AXES = ("axis=0", "axis=1")
ALONG_AN_AXIS = "sum mean median std var min max argmin argmax idxmin idxmax norm cumsum div drop"
# The arguments that each routine's caller may have left out.
LEFT_OUT: dict[str, tuple[str, ...]] = dict.fromkeys(ALONG_AN_AXIS.split(), AXES) | {
    "sum": (*AXES, "keepdims=True"),
    "std": (*AXES, "ddof=0", "ddof=1"),
    "cov": ("rowvar=False",),
    "corrcoef": ("rowvar=False",),
    "choice": ("replace=False",),
    "sample": ("replace=True",),
    "sorted": ("reverse=True",),
    "sort_values": ("ascending=False",),
    "value_counts": ("normalize=True",),
    "linspace": ("endpoint=False",),
    "zeros": ("dtype=int",),
    "zeros_like": ("dtype=float",),
    "empty_like": ("dtype=float",),
    "crosstab": ("normalize='index'",),
    "enumerate": ("start=1",),
    "array": ("dtype=float",),
    "full": ("dtype=float",),
}
NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")
WORD = re.compile(r"""["'`]([\w -]{1,40})["'`]""")
MOST_OF_A_SORT = 25


@dataclass(frozen=True)
class Vocabulary:
    sorts: Mapping[str, tuple[str, int]]  # each of the notebook's variables, and its length
    numbers: tuple[str, ...]  # in the question
    words: tuple[str, ...]  # that the question or the answer puts in quotes


def vocabulary_of(question: str, answer: str, sorts: Mapping[str, tuple[str, int]]) -> Vocabulary:
    body = re.sub(r"(?m)^#.*$", "", question)  # a heading's numbers count questions and points
    numbers, words = NUMBER.findall(body), WORD.findall(f"{body}\n{answer}")
    return Vocabulary(sorts, *(tuple(dict.fromkeys(x))[:MOST_OF_A_SORT] for x in (numbers, words)))
