"""Self-contained HTML pages: feedback for a student, and the report on a class."""
