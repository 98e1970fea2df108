"""Which language to speak, and looking a sentence up in it."""

import os
import sys
from collections.abc import Sequence

from p2p_dubito.text import printable
from p2p_dubito.ui.words.english import ENGLISH
from p2p_dubito.ui.words.italian import ITALIAN

CATALOGUES = {"en": ENGLISH, "it": ITALIAN}
_WINDOWS_ITALIAN = 0x10


def system_language() -> str:
    """The code of the language that the player prefers, of those we speak. English is the fallback."""
    for variable in ("DUBITO_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(variable):
            return _first_spoken(value.split(":"))
    return _first_spoken(_desktop_languages())


def _first_spoken(locales: Sequence[str]) -> str:
    codes = (locale[:2].lower() for locale in locales)
    return next((code for code in codes if code in CATALOGUES), "en")


def _desktop_languages() -> list[str]:
    """Windows and macOS keep the choice outside the environment."""
    languages: list[str] = []
    if sys.platform == "win32":
        import ctypes

        # The low ten bits are the language without its region.
        if ctypes.windll.kernel32.GetUserDefaultUILanguage() & 0x3FF == _WINDOWS_ITALIAN:
            languages = ["it"]
    elif sys.platform == "darwin":
        import plistlib
        from contextlib import suppress

        path = os.path.expanduser("~/Library/Preferences/.GlobalPreferences.plist")
        with suppress(OSError, ValueError), open(path, "rb") as file:
            languages = [str(name) for name in plistlib.load(file).get("AppleLanguages", [])]
    return languages


class Language:
    """One catalogue. `code` may be a whole locale name, such as "it_IT.UTF-8"."""

    def __init__(self, code: str) -> None:
        self.code = _first_spoken([code])
        self._phrases = dict(CATALOGUES[self.code])

    def learn(self, catalogues: dict[str, dict[str, str]]) -> "Language":
        """A copy that also knows a screen's own sentences, given by language code."""
        language = Language(self.code)
        language._phrases = self._phrases | catalogues[self.code]
        return language

    def knows(self, key: str) -> bool:
        return key in self._phrases

    def __call__(self, key: str, /, **values: object) -> str:
        """The sentence for `key`, or for `key.one` if there is one and `count` is 1."""
        if values.get("count") == 1 and self.knows(f"{key}.one"):
            key = f"{key}.one"
        return self._phrases[key].format(**{name: printable(str(value)) for name, value in values.items()})

    def listed(self, items: Sequence[str], joiner: str = "and") -> str:
        """Items as in a sentence: "a, b and c". The joiner is "and" or "or"."""
        if len(items) < 2:
            return printable("".join(items))
        return self(joiner, first=", ".join(items[:-1]), last=items[-1])
