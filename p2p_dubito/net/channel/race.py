"""Trying several ways to one peer side by side."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import trio

from p2p_dubito.errors import DubitoError

STAGGER = 0.1

Way = TypeVar("Way")
Opened = TypeVar("Opened", bound=trio.abc.AsyncResource)


async def first_to_open(
    ways: Sequence[Way], attempt: Callable[[Way], Awaitable[Opened]], stagger: float = STAGGER
) -> tuple[Opened | None, list[OSError | DubitoError]]:
    """Return the first success, or None, and the failures in the order of `ways`.

    Each attempt starts `stagger` seconds after the one before, or as soon as that one fails.
    """
    opened: list[Opened] = []
    failures: dict[int, OSError | DubitoError] = {}

    async def run(position: int, failed: trio.Event) -> None:
        try:
            opened.append(await attempt(ways[position]))
        except (OSError, DubitoError) as error:
            failures[position] = error
            failed.set()
        else:
            nursery.cancel_scope.cancel()

    winner = None
    try:
        async with trio.open_nursery() as nursery:
            for position in range(len(ways)):
                failed = trio.Event()
                nursery.start_soon(run, position, failed)
                with trio.move_on_after(stagger):
                    await failed.wait()
        winner = opened.pop(0) if opened else None
    finally:
        for loser in opened:
            await trio.aclose_forcefully(loser)
    return winner, [failures[position] for position in sorted(failures)]
