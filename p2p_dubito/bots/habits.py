"""What the hard bot learns in one game: who bluffs more than most, and how readily the table doubts."""

from typing import NamedTuple


class Guess(NamedTuple):
    """The chance of something: for typical players, and for these ones, given their record."""

    typical: float
    chance: float


class Record:
    """How much more often something has happened than it would with typical players."""

    def __init__(self) -> None:
        self._surplus = 0.0
        self._evidence = 1.0  # not 0, so that one surprise counts for little

    @property
    def leaning(self) -> float:
        """In log-odds. This is one step of Newton's method towards the offset that fits the record best."""
        return self._surplus / self._evidence

    def note(self, guess: Guess, happened: bool) -> None:
        self._surplus += happened - guess.typical
        self._evidence += guess.typical * (1 - guess.typical)


class Habits:
    """The records of one table."""

    def __init__(self, seats: int) -> None:
        # How truthful each seat is: with one card, and with several.
        self.truthful = [(Record(), Record()) for _ in range(seats)]
        # How readily our own claims are doubted: those that our hand could make good, and the others.
        self.doubting_us = (Record(), Record())
        self._plays = self._doubted = 0

    @property
    def doubt_rate(self) -> float:
        """The share of plays that the others doubt, starting from a guess of one in five."""
        return (self._doubted + 0.5) / (self._plays + 2.5)

    def note_answer(self, doubted: bool) -> None:
        """A play that we did not doubt ourselves is resolved."""
        self._plays += 1
        self._doubted += doubted
