"""Small edits to a student's code, worked out from its text alone. `judge/search.py` tries them."""
