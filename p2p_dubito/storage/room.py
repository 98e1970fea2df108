"""Finding out before a game, rather than during it, that it could not be saved."""

import shutil
import tempfile
from pathlib import Path

from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase

MEGABYTES_PER_SEAT = 2  # a journal and a transcript; each is about 0.2 MB after a short game


def check_room(folder: Path, seats: int = 1) -> None:
    """Make the folder. Raise DubitoError unless it can be written and has room for that many seats' files."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        free, needed = shutil.disk_usage(folder).free / 1e6, seats * MEGABYTES_PER_SEAT
        if free < needed:
            raise DubitoError(Phrase("error.home.full", folder=folder, free=f"{free:.1f}", needed=needed))
        try_writing(folder)
    except OSError as error:
        raise DubitoError(Phrase("error.home.unwritable", folder=folder, cause=error)) from None


def try_writing(folder: Path) -> None:
    """Raises OSError. An empty file would not do, as one can be made on a full disk or past a quota."""
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        file.write(bytes(4096))
