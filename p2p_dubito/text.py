"""What text from other people may contain."""

import re

MAX_NAME = 40
MAX_CHAT = 280

# Listed by code point, not by Unicode category, so that every Python version agrees.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff\ufeff\ufff9-\uffff]"
)


def printable(text: str) -> str:
    """Drop control characters, line breaks and direction overrides."""
    return _UNSAFE.sub("", text)


def tidy(text: str, limit: int = MAX_NAME) -> str:
    """Make one safe line of at most `limit` characters. It may come out empty."""
    return " ".join(printable(" ".join(text.split())).split())[:limit].strip()


def is_name(text: str) -> bool:
    return 0 < len(text) <= MAX_NAME and text == printable(text).strip(" ")
