"""One process at a scripted table, which prints when it acted and when its view changed.

Every fourth play from the fifth on is a bluff and is doubted, so that the piles go round evenly. The first
pile has 20 cards and the rest 8. After the last doubt, everybody hurries to finish.
"""

import json
import shutil
import sys
import time

import trio

from p2p_dubito.app.door import SeatOptions, open_door
from p2p_dubito.core.settings import Settings
from p2p_dubito.net.transport import Address
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.cards import rank_of

FIRST_DOUBT = 5
THINKING = 0.02  # lets the table come to rest, so that each action is timed alone


def note(what, number=0, **more):
    """The monotonic clock is the same for all processes."""
    print(json.dumps({"what": what, "number": number, "at": time.monotonic(), **more}), flush=True)


async def watch(sitting):
    view, told = sitting.view, 0
    while True:
        for event in view.events[told:]:
            note(type(event).__name__, getattr(event, "number", 0), cpu=time.process_time())
        told = len(view.events)
        view = await sitting.changed(view)


async def act(sitting, door, doubts):
    last_doubt = FIRST_DOUBT + 4 * (doubts - 1)
    while (view := sitting.view).stage != "over":
        plays = next((each.number for each in reversed(view.events) if isinstance(each, ev.Played)), 0)
        doubted = view.claim and FIRST_DOUBT <= plays <= last_doubt and plays % 4 == FIRST_DOUBT % 4
        if doubted and view.can_doubt and view.order[view.order.index(view.claim.seat) - 2] == view.me:
            await trio.sleep(THINKING)
            note("doubt", plays // 4)
            sitting.doubt(plays)
        elif view.can_play and not doubted:
            note("playable", plays + 1)
            if plays == last_doubt:
                journal = next(door.home.journals.glob(f"*_{view.me}.jsonl"))
                shutil.copy(journal, door.home.path / "half-played.jsonl")
            await trio.sleep(THINKING)
            lies_first = sorted(view.hand, key=lambda card: rank_of(card) == view.ranks[0])
            note("play", plays + 1)
            sitting.play(lies_first[: 2 if FIRST_DOUBT <= plays < last_doubt else 4], view.ranks[0])
        await sitting.changed(view)


async def take_seat(name, players, doubts):
    """The host prints its port. A guest reads it when it is time to join."""
    async with open_door(SeatOptions(name=name, interface="127.0.0.1")) as door:
        if name == "0":
            sitting = await door.host(seats=int(players), settings=Settings(doubt_ms=0))
            note("ready", Address.parse(sitting.view.addresses[0]).port)
        else:
            await door.browse()
            note("ready")
            sitting = await door.join(Address("127.0.0.1", int(await trio.to_thread.run_sync(input))))
        while len(sitting.view.players) < int(players):
            await sitting.changed(sitting.view)
        note("full", cpu=time.process_time())
        async with trio.open_nursery() as nursery:
            nursery.start_soon(watch, sitting)
            if int(doubts):
                await act(sitting, door, int(doubts))
                shutil.copy(sitting.last_transcript, door.home.path / "transcript.jsonl")
                note("over")


async def open_table():
    async with open_door(SeatOptions(name="host")) as door:
        note("opening")
        await door.host()
        await trio.sleep_forever()


async def look():
    async with open_door(SeatOptions(name="guest")) as door:
        note("looking")
        await door.browse()
        while not door.tables():
            await door.tables_changed()
        note("listed")


if __name__ == "__main__":
    trio.run(globals()[sys.argv[1]], *sys.argv[2:])
