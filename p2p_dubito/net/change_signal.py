"""Telling any number of tasks that something has changed."""

from collections.abc import Callable

import trio


class ChangeSignal:
    """Wakes every task that waits, each time that it is notified."""

    def __init__(self) -> None:
        self.next = trio.Event()  # take it before an await, so as to miss no change during it

    def notify(self) -> None:
        self.next.set()
        self.next = trio.Event()

    async def wait(self) -> None:
        await self.next.wait()

    async def until(self, condition: Callable[[], object]) -> None:
        await trio.lowlevel.checkpoint()
        while not condition():
            await self.next.wait()
