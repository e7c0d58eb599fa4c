"""Points as text."""


def points(value: float | None) -> str:
    """Return points for people to read."""
    return "–" if value is None else f"{value:.2f}".rstrip("0").rstrip(".")


def number(value: float | None) -> str:
    """Return points in full, for a file or for comparing."""
    return "" if value is None else f"{value:.4f}".rstrip("0").rstrip(".")


def number_text(value: float) -> str:
    """Return a value from a student's table, with as many digits as people quote."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"
