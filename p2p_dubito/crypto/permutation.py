"""A uniform permutation from a seed (SPEC 2.2)."""

import struct
from collections.abc import Iterator
from itertools import count

from p2p_dubito.crypto.hashing import digest, encode_number

_WORD_VALUES = 2**32


def permutation(seed: bytes, label: str, size: int) -> list[int]:
    """The numbers below `size`, shuffled by Fisher and Yates's method."""
    words = _words(seed, label)
    order = list(range(size))
    for last in range(size - 1, 0, -1):
        chosen = _below(last + 1, words)
        order[last], order[chosen] = order[chosen], order[last]
    return order


def _words(seed: bytes, label: str) -> Iterator[int]:
    for block in count():
        yield from struct.unpack(">8I", digest("permutation", seed, label.encode(), encode_number(block)))


def _below(bound: int, words: Iterator[int]) -> int:
    # Words past the last whole multiple of the bound would favour the small results.
    limit = _WORD_VALUES - _WORD_VALUES % bound
    return next(word for word in words if word < limit) % bound
