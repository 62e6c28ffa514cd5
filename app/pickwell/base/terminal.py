"""What commands print. Names and messages come from users' files, and must not steer the terminal."""

import re

# Control characters but for tab and newline, and the marks that reverse the direction of text.
_STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    return _STEERING.sub(" ", text)


def say(text: str) -> None:
    print(harmless(text), flush=True)
