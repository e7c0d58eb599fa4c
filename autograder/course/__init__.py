"""A course folder: its settings, its assignments and its data."""
