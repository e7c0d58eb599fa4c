"""Plain numerical functions, which know nothing of grading."""
