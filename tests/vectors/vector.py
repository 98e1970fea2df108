"""A file, and the verdict that follows from how it was built. No verifier is asked."""

from typing import NamedTuple

from p2p_dubito.core.transcript import write_lines


class Vector(NamedTuple):
    file: str
    about: str
    data: bytes
    verdict: str
    code: str | None = None
    culprit: str | None = None
    line: int | None = None
    winner: str | None = None
    expect: str | None = None

    def entry(self):
        return {name: value for name, value in self._asdict().items() if name != "data"}


def written(game, *more, evidence=None):
    """The game's closed steps, and then these messages."""
    return write_lines(game.charter, [*game.messages, *more], evidence)


def last_line(data):
    return data.count(b"\n")


def first_player(game):
    """Who wins a scripted game."""
    return game.charter.names[game.order[0]]
