"""Look for each figure that a written answer quotes among the student's own values."""
