"""Marks as tables: our own CSV, and the LMS's grade file filled in."""
