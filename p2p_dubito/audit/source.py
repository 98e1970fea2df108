"""From a file, in any of the forms that people pass it on in, to its JSON values."""

import codecs
import gzip
import io
import json
import os
import re
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NoReturn

from p2p_dubito.audit.damage import Damage
from p2p_dubito.core.encoding import is_number
from p2p_dubito.errors import DubitoError
from p2p_dubito.text import printable

MAX_BYTES = 128 * 2**20  # 2,000 doubted plays by 13 players with two decks stay below it
MAX_RECORD = 2**20  # characters; parsing takes many times the memory of the text

Source = bytes | str | os.PathLike[str] | BinaryIO

_SPACE = re.compile("[ \t\r\n]*")
_GZIP = b"\x1f\x8b"
_CHUNK = 2**20


def read_text(source: Source) -> str:
    data = _read_bytes(source)
    if data.startswith(_GZIP):
        try:
            data = _at_most_the_limit(gzip.GzipFile(fileobj=io.BytesIO(data)))
        except (OSError, EOFError, zlib.error) as error:
            raise Damage("bad-gzip", 1, str(error)) from None
    encoding = _encoding(data)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = 1 + data[: error.start].decode(encoding).count("\n")
        raise Damage("bad-text", line, "if an editor saved it, save it again as UTF-8") from None


def records(text: str) -> Iterator[tuple[int, object]]:
    """Each JSON value with the line on which it begins. Raises Damage on reaching one that is not JSON."""
    decoder = json.JSONDecoder(
        object_pairs_hook=_object, parse_int=_number, parse_float=_no_number, parse_constant=_no_number
    )
    code, line, counted, end = "not-a-transcript", 1, 0, 0
    window, offset = text[: 2 * MAX_RECORD], 0
    while (start := _skip_space(text, end)) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        if start - offset >= MAX_RECORD:
            window, offset = text[start : start + 2 * MAX_RECORD], start
        try:
            value, end = decoder.raw_decode(window, start - offset)
        except json.JSONDecodeError as error:
            raise Damage(code, line, _why_not_json(text, start, offset + error.pos)) from None
        except RecursionError:
            raise Damage(code, line, "nested too deeply") from None
        except ValueError as error:
            raise Damage(code, line, str(error)) from None
        end += offset
        if end - start > MAX_RECORD:
            raise Damage(code, line, "too long")
        yield line, value
        code = "bad-record"


def _read_bytes(source: Source) -> bytes:
    if isinstance(source, bytes):
        _check_size(len(source))
        return source
    try:
        if not isinstance(source, str | os.PathLike):
            return _at_most_the_limit(source)
        with open(source, "rb") as file:
            _check_size(os.fstat(file.fileno()).st_size)
            return _at_most_the_limit(file)
    except (OSError, ValueError) as error:
        name = printable(os.fspath(source))[:200] if isinstance(source, str | os.PathLike) else "the input"
        cause = getattr(error, "strerror", None) or error
        raise DubitoError(f"Cannot read {name}: {cause}. Give the path of a transcript file.") from None


def _at_most_the_limit(stream: BinaryIO | gzip.GzipFile) -> bytes:
    kept = io.BytesIO()
    while chunk := stream.read(_CHUNK):
        _check_size(kept.tell() + len(chunk))
        kept.write(chunk)
    return kept.getvalue()


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Damage("too-large", 1, f"the limit is {MAX_BYTES // 2**20} MiB, packed or unpacked")


def _encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_BE, b"\0")):
        return "utf-16-be"
    return "utf-16-le" if data.startswith(codecs.BOM_UTF16_LE) or data[1:2] == b"\0" else "utf-8"


def _skip_space(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    assert space is not None
    return space.end()


def _why_not_json(text: str, start: int, fault: int) -> str:
    if text[start] != "{":
        return f"stray text, beginning {text[start : start + 20].splitlines()[0]!r}"
    torn = text.find("\n", fault) < 0 and not text.endswith("}")
    return "the file stops in mid-line" if torn else f"broken JSON near {text[fault : fault + 20]!r}"


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    # A reader would see one of the two values and the referee the other.
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a key appears twice")
    return fields


def _number(text: str) -> int:
    if text.startswith("-") or not is_number(number := int(text)):
        _no_number(text)
    return number


def _no_number(text: str) -> NoReturn:
    raise ValueError(f"{text[:20]} is not a plain whole number in range")
