"""The gradebook: nbgrader's own tables, and a few of ours in the same file."""
