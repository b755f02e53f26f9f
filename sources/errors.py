class CurateError(Exception):
    """The job cannot be done. The message says what was wrong, where, and what to do next."""


def first_line(error: Exception) -> str:
    """A library's error, short enough to quote in one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
