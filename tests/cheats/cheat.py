"""What a cheat is: an honest game so far, and the signed messages that spoil it."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from p2p_dubito.core.evidence import Evidence


class Cheat(NamedTuple):
    code: str
    stage: Callable

    @property
    def name(self):
        return self.stage.__name__.replace("_", "-")

    @property
    def about(self):
        return self.stage.__doc__

    @property
    def game(self):
        return self.stage()[0]

    @property
    def messages(self):
        """In the order they are sent."""
        return self.stage()[1:]

    @property
    def culprit(self):
        return self.messages[0].seat

    @property
    def evidence(self):
        return Evidence(self.code, tuple(sorted(self.messages, key=lambda message: message.content)))


def cheat(code):
    """For a function that returns a game, then one bad message or two that conflict."""
    return lambda stage: Cheat(code, cache(stage))


def texts(values):
    return [value.encode().hex() for value in values]
