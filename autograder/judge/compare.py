"""The `geodemographics` checks in a course folder of format 1 import this name from here."""

from autograder.checks.comparers import Same

__all__ = ["Same"]
