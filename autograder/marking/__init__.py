"""The local page on which staff mark written answers."""
