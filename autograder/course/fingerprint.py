"""The code that a result rests on, without the parts that cannot change what it does."""

import functools
import re
import sys
from importlib.metadata import version
from pathlib import Path

from autograder.model.digest import digest_of

PACKAGE = Path(__file__).parents[1]
# What reads a notebook, runs it and judges it.
LIBRARY = (
    "checks/**/*.py",
    "judge/**/*.py",
    "quoting/tables.py",
    "rebuild/**/*.py",
    "run/**/*.py",
    "course/asking.py",
    "course/notebook.py",
    "course/one_variant.py",
    "course/outline.py",
    "course/picking.py",
    "course/varying.py",
    "grading/comparing.py",
    "grading/pipeline.py",
    "grading/variant_files.py",
)
# Another version of any of these could give another result.
PACKAGES = ("numpy", "pandas", "scikit-learn", "scipy", "matplotlib")
# Python's own parser takes a fifth of a second for the library, which every command would pay.
STRING = "|".join(
    [
        *(rf"{q * 3}(?:[^\\{q}]+|\\.|{q}(?!{q * 2}))*+{q * 3}" for q in "\"'"),
        *(rf"{q}(?:[^\\{q}\n]+|\\.)*+{q}" for q in "\"'"),
    ]
)
STRING_OR_REMARK = re.compile(rf"(?s)({STRING})|(?:\A|\s++)#[^\n]*|\s+(?=\n)")
DOCSTRING = re.compile(r'(?s)(?:\A|(?<=:)\n +)"""(?:(?!""").)*"""(?=\n|\Z)')


def without_comments(source: bytes) -> bytes:
    """Return the code without its comments and blank lines. Strings stay as they are."""
    text = source.decode("utf-8", "replace").replace("\r\n", "\n")
    return STRING_OR_REMARK.sub(r"\1", text).strip().encode()


def without_docstrings(source: bytes) -> bytes:
    """Only for the library. In a course's checks, a docstring is a title that students read."""
    return DOCSTRING.sub("", source.decode()).strip().encode()


@functools.cache
def library_digest() -> str:
    """Return a digest that changes with any upgrade that could judge the same work differently."""
    paths = (path for pattern in LIBRARY for path in PACKAGE.glob(pattern))
    return digest_of(
        {
            path.relative_to(PACKAGE).as_posix(): without_docstrings(
                without_comments(path.read_bytes())
            )
            for path in paths
        }
    )


@functools.cache
def installed_versions() -> list[str]:
    python = f"Python {sys.version_info.major}.{sys.version_info.minor}"
    return [python, *(f"{name} {version(name)}" for name in PACKAGES)]
