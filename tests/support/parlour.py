"""Whole players in one process: the real app, lobby, TLS mesh and journals, over a network in memory."""

import random
from contextlib import asynccontextmanager

import trio

from p2p_dubito.app.door import SeatOptions, open_door
from p2p_dubito.app.home import Home
from p2p_dubito.app.options import Venue
from p2p_dubito.bots.baselines import Truthful
from p2p_dubito.core.settings import Settings
from p2p_dubito.net.transport import MEMORY_HOST, Address, MemoryNetwork
from p2p_dubito.rules.house import Rules
from tests.support.games import NAMES

PORT = 4000
TABLE = Address(MEMORY_HOST, PORT)
SMALL = Settings(rules=Rules(deck="italian"))


class Hasty(Truthful):
    """Gets rid of its cards in a few turns, and never doubts."""

    def __init__(self):
        super().__init__(random.Random(0))

    def lay(self, view):
        return type(super().lay(view))(view.hand[:4], view.board.ranks_allowed[0])

    def doubt(self, view):
        return False


class Parlour:
    def __init__(self, nursery):
        self.network = MemoryNetwork()
        self.home = Home()
        self._nursery = nursery
        self._lives = {}

    async def door(self, name, **options):
        async def live(task_status):
            venue, dead = Venue(self.home, self.network, None), trio.Event()
            with trio.CancelScope() as scope:
                async with open_door(SeatOptions(name=name, **{"pause": 0} | options), venue) as door:
                    self._lives[name] = scope, dead
                    task_status.started(door)
                    await trio.sleep_forever()
            dead.set()

        return await self._nursery.start(live)

    async def crash(self, *names):
        """Stop players without a word to the table."""
        for name in names:
            self._lives[name][0].cancel()
        for name in names:
            await self._lives[name][1].wait()

    async def resume(self, name, **options):
        door = await self.door(name, **options)
        return await door.resume(next(saved for saved in door.resumable() if saved.name == name))

    async def table(self, players=4, settings=SMALL, code=None, **options):
        """The sittings by seat, once all have their cards."""
        doors = [await self.door(name, **options) for name in NAMES[:players]]
        sittings = [await doors[0].host(settings=settings, seats=players, port=PORT, code=code)]
        sittings += [await door.join(TABLE, code) for door in doors[1:]]
        for sitting in sittings:
            await until(sitting, lambda view: view.events)
        return sittings


@asynccontextmanager
async def open_parlour():
    async with trio.open_nursery() as nursery:
        yield Parlour(nursery)
        nursery.cancel_scope.cancel()


async def until(sitting, condition, seconds=1000):
    with trio.fail_after(seconds):
        while not condition(sitting.view):
            await sitting.changed(sitting.view)
    return sitting.view


async def over(*sittings):
    return [await until(sitting, lambda view: view.stage == "over") for sitting in sittings]


def in_turn_order(sittings):
    return [sittings[seat] for seat in sittings[0].view.order]


def play_any(sitting, count=1):
    sitting.play(sitting.view.hand[:count], sitting.view.ranks[0])


async def play_out(*sittings):
    """Everybody sheds cards as fast as they can, and nobody doubts."""

    async def shed(sitting):
        while (view := await until(sitting, lambda view: view.can_play or view.stage == "over")).can_play:
            play_any(sitting, 4)
            await sitting.changed(view)

    async with trio.open_nursery() as nursery:
        for sitting in sittings:
            nursery.start_soon(shed, sitting)
    return [sitting.view for sitting in sittings]
