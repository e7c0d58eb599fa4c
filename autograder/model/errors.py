class UserError(Exception):
    """Something the user can put right. The command prints it and exits 1, with no traceback."""


class NeedsYes(UserError):
    """The command would move a total that needs the staff's yes. A terminal asks for it."""
