"""A progress bar that only appears on a terminal, and only when the work turns out long."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from p2p_dubito.i18n import Phrase
from p2p_dubito.storage.preferences import owner_language

T = TypeVar("T")

_SHORT = 200
_DELAY = 1.0


def progress(items: Sequence[T], what: Phrase) -> Iterable[T]:
    if len(items) < _SHORT or sys.stderr is None or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, desc=owner_language().say(what), delay=_DELAY, leave=False)
