"""Somebody at a terminal, for tests that type at a real table."""

import trio

from p2p_dubito.ui.terminal.table_loop import TableLoop
from tests.support.views import Paper, terminal_on


class Typist:
    def __init__(self, nursery, screen, language="en", lending=None, **options):
        self.paper = Paper(**options)
        self.gone = trio.Event()
        nursery.start_soon(self._sit, TableLoop(terminal_on(self.paper, language), screen, lending))

    async def _sit(self, loop):
        await loop.run()
        self.gone.set()

    async def hears(self):
        """What the terminal has said since it was last asked, and says in the next two seconds."""
        await trio.sleep(2)
        return self.paper.take()

    async def types(self, line, begun=None):
        """What the terminal says in the two seconds after this line."""
        await self.hears()
        self.paper.keyboard.put(line, begun)
        return await self.hears()
