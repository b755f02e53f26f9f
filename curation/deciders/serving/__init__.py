"""A decider behind the System One API."""
