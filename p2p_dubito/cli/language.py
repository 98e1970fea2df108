"""The language of the command line, down to the words that argparse brings with it."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from p2p_dubito.i18n import ENGLISH, Language
from p2p_dubito.i18n.catalogue import catalogue
from p2p_dubito.storage.preferences import owner_language

# Declaring the arguments asks for the language some fifty times, and each would read the settings again.
_while_parsing: ContextVar[Language | None] = ContextVar("language", default=None)


def command_language() -> Language:
    return _while_parsing.get() or owner_language()


@contextmanager
def translated_argparse(language: Language) -> Iterator[None]:
    """argparse passes its words through `gettext` under the name `_`, but ships no translations."""
    keys = {english: key for key, (english,) in catalogue(ENGLISH).section("argparse").items()}
    names = vars(argparse)
    original = names["_"]
    names["_"] = lambda english: language(keys[english]) if english in keys else english
    token = _while_parsing.set(language)
    try:
        yield
    finally:
        _while_parsing.reset(token)
        names["_"] = original
