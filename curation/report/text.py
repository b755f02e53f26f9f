"""Users' text, made safe to show."""

import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: object) -> str:
    """Text from a user's data, with what would steer a terminal replaced character for character."""
    return _CONTROLS.sub("\ufffd", str(text))
