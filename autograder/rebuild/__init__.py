"""Rebuild each notebook from the released one, taking only source text from the student."""
