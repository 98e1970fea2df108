"""Making and checking each deal's shuffles once, since they are half of what a short game costs.

Games whose seeds differ by `TABLES` have the same keys and settings, and their own faults, liars and choices.
What is remembered here is a pure function of its key, so a seed gives the same game whatever ran before it.
"""

import random
from functools import lru_cache
from unittest.mock import patch

from p2p_dubito.core.referee import check_deal
from p2p_dubito.crypto.shuffle import verify_shuffle

TABLES = 250

_first_messages = {}  # by state and seat


class Dealer:
    """One host's messages for the first deal. If it makes one again, as after a crash, it differs."""

    def __init__(self, rng):
        self._rng = rng
        self._made = set()

    def equip(self, seat):
        routine = seat.routine

        def remembering(state):
            key = state.hash, seat.number
            again = key in self._made
            self._made.add(key)
            if state.epoch or state.phase not in ("commit", "shuffle") or again:
                return routine(state)
            if key not in _first_messages:
                with patch.object(seat, "_entropy", random.Random(repr(key)).randbytes):
                    _first_messages[key] = routine(state)
            return _first_messages[key]

        seat._entropy, seat.routine = self._rng.randbytes, remembering


def remembering_shuffles():
    def verify(context, key, before, after, proof):
        return _verify(context, key, tuple(before), tuple(after), proof)

    return patch.object(check_deal, "verify_shuffle", verify)


_verify = lru_cache(12 * TABLES)(verify_shuffle)
