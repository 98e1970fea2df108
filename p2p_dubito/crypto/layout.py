"""A proof as bytes: its points, then its scalars, with nothing between (SPEC 3.2 and 3.3)."""

from collections.abc import Iterable, Sized

from p2p_dubito.crypto.errors import LengthError
from p2p_dubito.crypto.group import ORDER, POINT_BYTES, SCALAR_BYTES, Point, decode_scalar, encode_scalar


def pack(points: Iterable[Point], scalars: Iterable[int]) -> bytes:
    """Scalars are reduced here, so a prover can compute with plain integers."""
    return b"".join([point.encode() for point in points] + [encode_scalar(each % ORDER) for each in scalars])


def unpack(proof: bytes, points: int, scalars: int) -> tuple[list[Point], list[int]]:
    middle = points * POINT_BYTES
    end = middle + scalars * SCALAR_BYTES
    if len(proof) != end:
        raise LengthError(f"this proof must have {end} bytes, not {len(proof)}")
    return (
        [Point.decode(proof[at : at + POINT_BYTES]) for at in range(0, middle, POINT_BYTES)],
        [decode_scalar(proof[at : at + SCALAR_BYTES]) for at in range(middle, end, SCALAR_BYTES)],
    )


def check_same_length(cards: Sized, others: Sized) -> None:
    if len(cards) != len(others):
        raise LengthError(f"a list of {len(others)} where there are {len(cards)} cards")
