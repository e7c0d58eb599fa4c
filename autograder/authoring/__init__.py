"""For whoever writes an assignment: `verify`, checks in Jupyter and pytest, and the demo class."""
