class UserError(Exception):
    """Something the user can put right. The command prints it and exits 1, with no traceback."""
