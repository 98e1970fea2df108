"""Telling any number of tasks that something has changed."""

from collections.abc import Callable

import trio


class Bell:
    def __init__(self) -> None:
        self._next = trio.Event()

    def ring(self) -> None:
        self._next.set()
        self._next = trio.Event()

    async def wait(self) -> None:
        await self._next.wait()

    async def until(self, condition: Callable[[], object]) -> None:
        await trio.lowlevel.checkpoint()
        while not condition():
            await self._next.wait()
