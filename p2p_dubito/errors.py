"""The one family of errors that a person is meant to read."""


class DubitoError(Exception):
    """Something a person can put right. The message names the cause and the next step."""
