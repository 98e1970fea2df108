"""What a cheat is: an honest game so far, and the signed messages that spoil it."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from p2p_dubito.cheats.game import StagedGame
from p2p_dubito.core.messages import Message
from p2p_dubito.core.referee.evidence import Evidence
from p2p_dubito.crypto.group import Point
from p2p_dubito.crypto.sealed import Sealed

Staged = tuple[StagedGame, *tuple[Message, ...]]
"""A game, then one bad message or two that conflict, in the order in which they are sent."""


class Cheat(NamedTuple):
    """A function that stages a cheat, and the refusal code (SPEC 8) that it must earn."""

    code: str
    stage: Callable[[], Staged]

    @property
    def name(self) -> str:
        return self.stage.__name__.replace("_", "-")

    @property
    def about(self) -> str | None:
        return self.stage.__doc__

    @property
    def game(self) -> StagedGame:
        return self.stage()[0]

    @property
    def messages(self) -> tuple[Message, ...]:
        return self.stage()[1:]

    @property
    def culprit(self) -> int:
        return self.messages[0].seat

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.code, tuple(sorted(self.messages, key=lambda message: message.content)))


def cheat(code: str) -> Callable[[Callable[[], Staged]], Cheat]:
    return lambda stage: Cheat(code, cache(stage))


def texts(values: Iterable[Point | Sealed]) -> list[str]:
    return [value.encode().hex() for value in values]
