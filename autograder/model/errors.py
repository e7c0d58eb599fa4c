class UserError(Exception):
    """Something the user can put right. The command prints it and exits 1, with no traceback."""


class NeedsYes(UserError):
    """The command would move a total that needs the staff's yes. A terminal asks for it."""

    def __init__(self, question: str, *options: str) -> None:
        """The `options` go with the yes, and tie it to what was shown."""
        super().__init__(question)
        self.options = options
