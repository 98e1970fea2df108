"""Gzip written by hand, because compressors give different bytes from one zlib to the next."""

import struct
import zlib

_HEADER = bytes.fromhex("1f8b08000000000000ff")
_LONGEST_MATCH = 258


def stored(data):
    """One member that is not compressed at all."""
    return _member(struct.pack("<BHH", 1, len(data), len(data) ^ 0xFFFF) + data, data)


def spaces(more_than):
    """Members that unpack to spaces, at about a thousand to one."""
    matches = 4096
    # A final block with its own codes (RFC 1951, 3.2.7), as bits in the order they are read.
    bits = "1" + _number(2, 2) + _number(286 - 257, 5) + _number(0, 5) + _number(19 - 4, 4)
    for length in (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15):
        bits += _number({0: 1, 1: 2, 2: 2}.get(length, 0), 3)
    # Two bits for a space and for the end; one for the longest match, and one for a distance of 1.
    bits += "".join({32: "11", 256: "11", 285: "10"}.get(symbol, "0") for symbol in range(286)) + "10"
    bits += "10" + "00" * matches + "11"
    data = b" " * (1 + _LONGEST_MATCH * matches)
    member = _member(int(bits[::-1], 2).to_bytes((len(bits) + 7) // 8, "little"), data)
    return member * (more_than // len(data) + 1)


def _number(value, width):
    return f"{value:0{width}b}"[::-1]


def _member(deflated, data):
    return _HEADER + deflated + struct.pack("<II", zlib.crc32(data), len(data))
