"""Where a user's folder is, and the preferences in it. It imports little, since even the help needs them."""

import json
import os
from pathlib import Path

import msgspec
import platformdirs

SETTINGS_FILE = "settings.json"
SETTINGS_VERSION = 1


class SettingsFile(msgspec.Struct):
    """What `settings.json` holds."""

    version: int
    preferences: dict[str, str]


def home_folder() -> Path:
    chosen = os.environ.get("DUBITO_HOME")
    return Path(chosen or platformdirs.user_data_dir("dubito", appauthor=False)).expanduser().absolute()


def read_preferences(path: Path) -> dict[str, str]:
    """Raises OSError, ValueError or RecursionError."""
    # Unlike msgspec, `json` reads the byte-order marks and the UTF-16 that Windows editors write.
    return msgspec.convert(json.loads(path.read_bytes()), SettingsFile).preferences


def saved_preferences(path: Path) -> dict[str, str]:
    """Nothing, if the file is missing or unreadable."""
    try:
        return read_preferences(path)
    except (OSError, ValueError, RecursionError):
        return {}
