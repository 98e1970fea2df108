"""The randomness of a bot that was given none: unpredictable at a table, and repeatable in a seeded game."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_SOURCE: ContextVar[random.Random] = ContextVar("source")
_SYSTEM = random.SystemRandom()


class Chance(random.SystemRandom):
    """Draws from the operating system, except inside `drawing_from`.

    A user's strategy makes the built-in bot that it delegates to before any game has a seed to offer.
    """

    def random(self) -> float:
        return _SOURCE.get(_SYSTEM).random()

    def getrandbits(self, k: int) -> int:
        return _SOURCE.get(_SYSTEM).getrandbits(k)


@contextmanager
def drawing_from(rng: random.Random) -> Iterator[None]:
    token = _SOURCE.set(rng)
    try:
        yield
    finally:
        _SOURCE.reset(token)
