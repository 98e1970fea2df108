"""Pedersen commitments to lists of scalars: blinding·G + the sum of value·generator (SPEC 3.3)."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from p2p_dubito.crypto.group import (
    BASE,
    Point,
    Term,
    derive_point,
    point_sum,
    public_key,
    public_sum,
    secret_sum,
)
from p2p_dubito.crypto.hashing import encode_number


@cache
def generator(index: int) -> Point:
    """Hashed, because whoever knew a generator's logarithm could open a commitment to anything."""
    return derive_point("point/generator", encode_number(index))


def _terms(values: Sequence[int], blinding: int) -> list[Term]:
    return [(blinding, BASE), *[(value, generator(index)) for index, value in enumerate(values, 1)]]


def commit_to(values: Sequence[int], blinding: int) -> Point:
    return secret_sum(_terms(values, blinding))


def commit_to_places(places: Sequence[int], blinding: int) -> Point:
    """`commit_to` for n values from 1 to n. Every permutation takes the same number of additions."""
    by_place: list[list[Point]] = [[] for _ in places]
    for index, place in enumerate(places, 1):
        by_place[place - 1].append(generator(index))
    # Summed from the far end, the generator of place k is in k of the running sums.
    return point_sum([public_key(blinding), *accumulate(map(point_sum, reversed(by_place)))])


class Opening(NamedTuple):
    """Says that the terms of `commitment` sum to the commitment to these public values."""

    commitment: Sequence[Term]
    values: Sequence[int]
    blinding: int


def all_open(openings: Sequence[Opening], weights: Sequence[int]) -> bool:
    """Check a weighted sum, which multiplies each generator once. The weights must hash the openings."""
    commitment: list[Term] = []
    values = [0] * max(len(opening.values) for opening in openings)
    blinding = 0
    for weight, opening in zip(weights, openings, strict=True):
        commitment += [(weight * scalar, point) for scalar, point in opening.commitment]
        for index, value in enumerate(opening.values):
            values[index] += weight * value
        blinding += weight * opening.blinding
    return public_sum(commitment) == public_sum(_terms(values, blinding))
