"""A seat's secret and every message that it holds, on disk, so that it can come back after a crash."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from p2p_dubito.core.charter import BadCharter, Charter
from p2p_dubito.core.encoding import is_hex
from p2p_dubito.core.messages import Message, NotAMessage
from p2p_dubito.core.seat.secrets import SECRET_BYTES, signing_key
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.storage.files import sync_file, sync_folder, write_private

FORMAT = "dubito-journal"
VERSION = 1

_LOCK_PATIENCE = 0.2  # another process may only be looking at the lock


class JournalError(DubitoError):
    """A journal cannot be read or written, so its seat must stop."""


class SeatTaken(JournalError):
    """Another process holds the lock."""

    def __init__(self) -> None:
        super().__init__(Phrase("error.journal.in-use"))


class Header(Struct, frozen=True, kw_only=True):
    """A journal's first line: all that it takes to sit down again."""

    format: str = FORMAT
    version: int = VERSION
    secret: str
    charter: Any
    addresses: tuple[tuple[str, ...], ...]  # by seat, as at the start
    port: int
    code: str | None = None
    offline: bool = False  # a practice game
    companion_of: int | None = None  # the seat in whose process this bot runs
    bot_level: str | None = None


class _Started(Struct, tag="started"):
    """The program was started once more on this journal."""


class _Moved(Struct, tag="moved"):
    """Another seat listens somewhere else now."""

    seat: int
    addresses: tuple[str, ...]


class _Kept(Struct, tag="message"):
    """A signed message, this seat's or another's."""

    message: Any


_ENTRY: msgspec.json.Decoder[_Started | _Moved | _Kept] = msgspec.json.Decoder(_Started | _Moved | _Kept)


class Journal:
    """Locked for as long as it is open. After any JournalError it must only be closed."""

    def __init__(self, path: Path) -> None:
        """Open a journal that exists, and count one more run of its seat."""
        self.path = path
        self._lock = lock_for(path)
        try:
            self._lock.acquire(timeout=_LOCK_PATIENCE)
        except Timeout:
            raise SeatTaken from None
        except OSError as error:
            raise _unwritable(path, error) from None
        try:
            self.header, self.charter, self.seat = read_header(path)
            self.addresses = dict(enumerate(self.header.addresses))
            self.messages: list[Message] = []
            self.run = 0
            self._read_entries()
        except BaseException:
            self._lock.release()
            raise
        try:
            self._append([_Started()], durable=True)
        except JournalError:
            self.close()
            raise

    @staticmethod
    def create(path: Path, header: Header) -> "Journal":
        try:
            write_private(path, msgspec.json.encode(header) + b"\n")
            sync_folder(path.parent)
        except OSError as error:  # there is nothing to resume yet
            raise JournalError(Phrase("error.home.unwritable", folder=path.parent, cause=error)) from None
        return Journal(path)

    def store(self, messages: Sequence[Message], durable: bool) -> None:
        self._append([_Kept(message) for message in messages], durable=durable)

    def note_addresses(self, seat: int, addresses: tuple[str, ...]) -> None:
        if self.addresses.get(seat) != addresses:
            self.addresses[seat] = addresses
            self._append([_Moved(seat, addresses)], durable=False)

    def close(self, *, delete: bool = False) -> None:
        if self._file.closed:
            return
        with suppress(OSError):
            self._file.close()
            if delete:
                self.path.unlink()
        self._lock.release()
        if delete:
            with suppress(OSError):
                os.unlink(self._lock.lock_file)

    def _read_entries(self) -> None:
        try:
            data = self.path.read_bytes()
            *lines, tail = data.split(b"\n")
            whole = len(data) - len(tail)
            for number, line in enumerate(lines[1:], 2):
                if line.strip() and not self._read_entry(line):
                    if number < len(lines):
                        raise _damaged(self.path, number)
                    whole -= len(line) + 1
            self.torn = whole < len(data)
            if self.torn:
                os.truncate(self.path, whole)
            self._file = self.path.open("ab", buffering=0)
        except OSError as error:
            raise _unwritable(self.path, error) from None

    def _read_entry(self, line: bytes) -> bool:
        try:
            match _ENTRY.decode(line):
                case _Started():
                    self.run += 1
                case _Moved(seat, addresses):
                    self.addresses[seat] = addresses
                case _Kept(message):
                    self.messages.append(Message.parse(message))
        except (msgspec.DecodeError, UnicodeError, RecursionError, NotAMessage):
            return False
        return True

    def _append(self, entries: Sequence[Struct], *, durable: bool) -> None:
        if self._file.closed and not durable:
            return  # a seat that has left may still overhear the others
        data = memoryview(b"".join(msgspec.json.encode(entry) + b"\n" for entry in entries))
        try:
            while data:
                data = data[self._file.write(data) :]
            if durable:
                sync_file(self._file.fileno())
        except OSError as error:
            raise _unwritable(self.path, error) from None


def read_header(path: Path) -> tuple[Header, Charter, int]:
    """With the charter and the seat that it names."""
    try:
        with path.open("rb") as file:
            line = file.readline(2**20)
    except OSError as error:
        raise JournalError(Phrase("error.journal.unreadable", path=path, why=error)) from None
    try:
        fields = msgspec.json.decode(line, type=dict[str, Any])
        if fields.get("format") == FORMAT and fields.get("version") != VERSION:
            raise JournalError(Phrase("error.journal.newer", path=path))
        header = msgspec.convert(fields, Header)
        charter = Charter.parse(header.charter)
    except (msgspec.DecodeError, UnicodeError, RecursionError, BadCharter):
        raise _damaged(path, 1) from None
    if not (line.endswith(b"\n") and is_hex(header.secret, SECRET_BYTES)):
        raise _damaged(path, 1)
    if (key := signing_key(bytes.fromhex(header.secret)).public) not in charter.signing_keys:
        raise _damaged(path, 1)
    return header, charter, charter.signing_keys.index(key)


def in_use(path: Path) -> bool:
    try:
        with lock_for(path).acquire(blocking=False):
            return False
    except Timeout:
        return True
    except OSError:
        return False  # opening the journal will then name the cause


def lock_for(path: Path) -> FileLock:
    return FileLock(path.with_suffix(".lock"), mode=0o600, thread_local=False)


def _damaged(path: Path, line: int) -> JournalError:
    return JournalError(Phrase("error.journal.damaged", line=line, path=path))


def _unwritable(path: Path, error: OSError) -> JournalError:
    return JournalError(Phrase("error.journal.unwritable", folder=path.parent, why=error))
