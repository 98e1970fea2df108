"""What a computer needs to come back to a table as the same player, even between games."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec
from filelock import Timeout
from msgspec import Struct, field

from p2p_dubito.core.encoding import is_hex
from p2p_dubito.core.seat.secrets import SECRET_BYTES
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.storage.files import write_private
from p2p_dubito.storage.journal import SeatTaken, lock_for

FORMAT = "dubito-evening"
VERSION = 1
FILE_NAME = "evening.json"

_KEPT_SECONDS = 2 * 86_400  # after going home, for somebody who changes their mind


def new_secret() -> str:
    return os.urandom(SECRET_BYTES).hex()


class StoredPerson(Struct, kw_only=True):
    """The computer's owner, one of its bots, or somebody at a phone."""

    name: str
    kind: Literal["owner", "bot", "phone"]
    wish: Literal["ready", "awaited", "out", "watching"] = "ready"
    secret: str = field(default_factory=new_secret)  # of their key for the evening
    seat_secret: str = field(default_factory=new_secret)  # of their next seat, replaced at each deal
    journal: str = ""  # the file name, while they are in a game
    level: str | None = None  # a bot's
    token: str = ""  # a phone's
    transcript: str | None = None  # the path of their latest
    muted: list[str] = []


class StoredEvening(Struct, kw_only=True):
    """The owner is the first of `people`. `table` and `players` are there for lists to show."""

    format: str = FORMAT
    version: int = VERSION
    id: str = field(default_factory=new_secret)
    secret: str = field(default_factory=new_secret)  # of the computer's key
    people: list[StoredPerson]
    table: str = ""
    players: tuple[str, ...] = ()
    fingerprint: str = ""  # of the latest game
    port: int = 0
    code: str | None = None
    practice: bool = False
    spectator: bool = False  # came only to watch
    old_host: bool = False  # a peer of wire version 1 runs the lobby now
    by_name: bool = False  # one has done so, and its games name people by nothing else
    lending: tuple[int, str] | None = None  # the port and the secret on which phones are served
    turned_away: dict[str, str] = {}  # the names of this computer's phones that were, by token
    gone_home: bool = False
    shared: Any = None  # the roster, deals and chat, in the forms in which they travel


class EveningFolder:
    """Holds the evening's file and its games' transcripts. It is locked for as long as it is open."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = lock_for(path / FILE_NAME)
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire(timeout=0.2)
        except Timeout:
            raise SeatTaken from None
        except OSError as error:
            raise _unwritable(path, error) from None

    @staticmethod
    def create(evenings: Path) -> "EveningFolder":
        for path, stored in stored_evenings(evenings):
            with suppress(OSError):
                if stored.gone_home and path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    shutil.rmtree(path.parent)
        return EveningFolder(evenings / os.urandom(8).hex())

    def write(self, data: bytes) -> None:
        try:
            write_private(self.path / FILE_NAME, data)
        except OSError as error:
            raise _unwritable(self.path, error) from None

    def close(self, *, delete: bool = False) -> None:
        self._lock.release()
        if delete:
            shutil.rmtree(self.path, ignore_errors=True)


def read_evening(path: Path) -> StoredEvening:
    try:
        fields = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
        if fields.get("format") == FORMAT and fields.get("version") != VERSION:
            raise DubitoError(Phrase("error.evening.newer", path=path))
        stored = msgspec.convert(fields, StoredEvening)
    except (OSError, msgspec.DecodeError, UnicodeError, RecursionError):
        raise damaged(path) from None
    secrets = [
        stored.id,
        stored.secret,
        *(s for each in stored.people for s in (each.secret, each.seat_secret)),
    ]
    if not stored.people or not all(is_hex(secret, SECRET_BYTES) for secret in secrets):
        raise damaged(path)
    return stored


def stored_evenings(evenings: Path) -> list[tuple[Path, StoredEvening]]:
    """Those that can be read."""
    found = []
    for path in evenings.glob(f"*/{FILE_NAME}") if os.access(evenings, os.R_OK) else ():
        with suppress(DubitoError):
            found.append((path, read_evening(path)))
    return found


def damaged(path: Path) -> DubitoError:
    return DubitoError(Phrase("error.evening.damaged", path=path))


def _unwritable(folder: Path, error: OSError) -> DubitoError:
    return DubitoError(Phrase("error.home.unwritable", folder=folder, cause=error))
