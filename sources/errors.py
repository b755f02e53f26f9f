class CurateError(Exception):
    """The job cannot be done. The message says what was wrong, where, and what to do next."""
