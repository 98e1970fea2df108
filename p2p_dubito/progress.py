"""A progress bar that only appears on a terminal, and only when the work turns out long."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

_SHORT = 200
_DELAY = 1.0


def progress(items: Sequence[T], what: str) -> Iterable[T]:
    if len(items) < _SHORT or sys.stderr is None or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, desc=what, delay=_DELAY, leave=False)
