"""Which language the person at this computer prefers."""

import os
import sys
from collections.abc import Mapping

from p2p_dubito.i18n.catalogue import ENGLISH, spoken_code


def system_language() -> str:
    """The first of the system's languages that has a catalogue. English is the fallback."""
    variables = ("DUBITO_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    setting = next(filter(None, (os.environ.get(name, "").strip() for name in variables)), None)
    names = setting.split(":") if setting else _desktop_languages()
    return next(filter(None, map(spoken_code, names)), ENGLISH)


def terminal_language(preferences: Mapping[str, str]) -> str:
    """DUBITO_LANG is set for one run, so it beats the saved choice, which beats the system's."""
    saved = spoken_code(preferences.get("language", ""))
    return saved if saved and not os.environ.get("DUBITO_LANG", "").strip() else system_language()


def _desktop_languages() -> list[str]:
    """Windows and macOS keep the choice outside the environment."""
    languages: list[str] = []
    if sys.platform == "win32":
        import ctypes
        import locale

        languages = [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]
    elif sys.platform == "darwin":
        import plistlib
        from contextlib import suppress

        path = os.path.expanduser("~/Library/Preferences/.GlobalPreferences.plist")
        with suppress(OSError, ValueError), open(path, "rb") as file:
            languages = [str(name) for name in plistlib.load(file).get("AppleLanguages", [])]
    return languages
