"""Where a user's folder is, and the preferences in it. It imports little, since even the help needs them."""

import json
import os
from pathlib import Path

import msgspec
import platformdirs

from p2p_dubito.i18n import Language
from p2p_dubito.i18n.system import terminal_language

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


def owner_language() -> Language:
    """The language of what this process prints outside any screen."""
    return Language(terminal_language(saved_preferences(home_folder() / SETTINGS_FILE)))
