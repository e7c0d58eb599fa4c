"""The gradebook: the facts, the standings that follow from them, and all the SQL."""
