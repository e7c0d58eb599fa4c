"""The hidden checks: a module or package for each assignment, and what they share."""
