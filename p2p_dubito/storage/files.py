"""Writing a file so that a crash leaves the old one or the new one, never half of either."""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path


def sync_file(descriptor: int) -> None:
    """Return once the drive itself holds all that was written. Raises OSError."""
    if sys.platform == "darwin":
        import fcntl

        # There, `fsync` leaves the data in the drive's cache. Some network file systems can do no more.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def write_private(path: Path, data: bytes) -> None:
    """Replace the file with one that only its owner can read. Raises OSError."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            sync_file(descriptor)
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


def sync_folder(folder: Path) -> None:
    """Make a new file's name survive a power cut. Windows has no such call."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync_file(descriptor)
        finally:
            os.close(descriptor)
