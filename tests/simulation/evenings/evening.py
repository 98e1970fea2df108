"""A seeded evening of whole programs: people come and go, take breaks and crash, and one may lie.

It runs the real application, table protocol, meshes, TLS and files, over a network in memory and on a mock
clock. Every outage is shorter than the grace. The promises that it checks:

- no frame stops an honest program, or the drawing of its screen;
- no honest seat that has taken up a game is removed from it or blamed, whoever lies;
- once the liar has gone and the faults have stopped, the honest computers follow one host, show the same
  standings, and play another game together. This is not asked after a lying host,
  since a host may send anybody away.
"""

import os
import random
import tempfile
from collections import Counter
from contextlib import ExitStack, suppress
from unittest.mock import patch

import trio
import trio.testing
from msgspec.structs import replace

from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Language
from p2p_dubito.net.channel.transport import MEMORY_HOST, Address
from p2p_dubito.rules.moves import IllegalMove
from p2p_dubito.ui.web.page_state import table_state
from tests.simulation.evenings.liar import TableLiar
from tests.support.games import NAMES
from tests.support.parlour import PORT, SMALL, TABLE, open_parlour, play_any, states

LIARS = (None, "guest", "host")
EVENTFUL_TIME = 150
LONGEST_OUTAGE = 25
SETTLING_TIME = 900
MOST_COMPUTERS = 5


class Broken(AssertionError):
    """A promise that did not hold."""


class Evening:
    def __init__(self, parlour, nursery, seed):
        self.parlour, self.nursery, self.rng = parlour, nursery, random.Random(seed)
        self.liar = LIARS[seed % len(LIARS)]
        self.screens = {}  # of the honest
        self.counts = Counter()
        self.calm = False
        self._names = iter(NAMES)

    async def run(self):
        for number in range(4):
            computer = await self.parlour.computer(name := next(self._names))
            screen = await (computer.join(TABLE) if number else computer.host(settings=SMALL, port=PORT))
            if number == {"host": 0, "guest": 1}.get(self.liar):
                self.nursery.start_soon(self._lie, screen)
            else:
                self._seat(name, screen)
        events = [
            self._latecomer,
            self._go_home,
            self._crash,
            self._split,
            self._pause,
            self._away,
            self._chat,
        ]
        while trio.current_time() < EVENTFUL_TIME:
            await trio.sleep(self.rng.uniform(1, 20))
            if present := [name for name, screen in self.screens.items() if not screen.view.closed]:
                event = self.rng.choice([*events, self._change_rules])
                with suppress(DubitoError, IllegalMove):  # the screen refused, as it may
                    await event(self.rng.choice(present))
                    self.counts[event.__name__.strip("_")] += 1
        await self._settle()

    def _seat(self, name, screen):
        self.screens[name] = screen
        self.nursery.start_soon(self._play, screen)
        self.nursery.start_soon(self._check, name, screen)

    async def _lie(self, screen):
        liar = TableLiar(screen.table, self.rng)
        self.nursery.start_soon(self._play, screen)
        with trio.move_on_at(EVENTFUL_TIME):
            await trio.sleep(self.rng.uniform(0, 10))
            await liar.run()
        self.counts["lies"] = liar.lies
        await screen.leave()

    async def _play(self, screen):
        """A person who sheds cards quickly, doubts now and then, and is usually ready for more."""
        while not screen.view.closed:
            await trio.sleep(self.rng.uniform(0.5, 3))
            view = screen.view
            with suppress(DubitoError, IllegalMove):
                if view.pause and self.calm:
                    screen.unpause()
                elif view.can_doubt and self.rng.random() < 0.02:
                    screen.doubt(view.claim.number)
                elif view.can_play and (self.calm or not view.away):
                    play_any(screen, 4)
                elif view.can_start and self.rng.random() < 0.3 and not self.calm:
                    screen.start()
                elif view.can_ready and not self.calm:
                    (screen.ready if self.rng.random() < 0.9 else screen.sit_out)()

    async def _check(self, name, screen):
        language = Language("en")
        while not (view := screen.view).closed:
            table_state(language, view)
            if seat := screen.person.seat:
                situation = seat.participant.situation
                if situation.evidence:
                    raise Broken(f"{name} holds evidence of cheating")
                if situation.removed and not situation.left:
                    raise Broken(f"{name} was voted out")
            await screen.changed(view)
        if screen.failure and self.liar != "host":
            raise Broken(f"{name} was stopped: {screen.failure}")

    async def _latecomer(self, name):
        if sum(not screen.view.closed for screen in self.screens.values()) < MOST_COMPUTERS:
            address = Address(MEMORY_HOST, self.screens[name].table.stored.port)
            computer = await self.parlour.computer(name := next(self._names))
            self._seat(name, await computer.join(address))

    async def _go_home(self, name):
        if sum(not screen.view.closed and not screen.view.leaving for screen in self.screens.values()) > 3:
            await self.screens[name].leave(stand_in=self.rng.random() < 0.5)

    async def _crash(self, name):
        if not self.screens[name].view.leaving:
            await self.parlour.crash(name)
            await trio.sleep(self.rng.uniform(0, LONGEST_OUTAGE))
            self._seat(name, await self.parlour.resume(name))

    async def _split(self, name):
        self.parlour.split({name, self.rng.choice(sorted(self.screens))})
        await trio.sleep(self.rng.uniform(0, LONGEST_OUTAGE))
        self.parlour.split(set())

    async def _pause(self, name):
        self.screens[name].pause()
        await trio.sleep(self.rng.uniform(0, 20))
        self.screens[name].unpause()

    async def _away(self, name):
        self.screens[name].set_away(True)

    async def _chat(self, name):
        self.screens[name].say("ciao")

    async def _change_rules(self, name):
        host = next((screen for screen in self.screens.values() if screen.view.hosting), self.screens[name])
        host.change_settings(replace(SMALL, doubt_ms=self.rng.randrange(1000, 3000)))

    async def _settle(self):
        def staying():
            return [screen for screen in self.screens.values() if not screen.view.closed]

        def at_one():
            views = [screen.view for screen in staying()]
            idle = not any(screen.person.game or screen.view.running for screen in staying())
            return idle and len({(view.host, view.standings) for view in views}) == 1 and views[0].host

        def games():
            return [sum(row.games for row in screen.view.standings) for screen in staying()]

        self.calm = True
        if self.liar == "host":
            await trio.sleep(SETTLING_TIME / 3)
            return
        await trio.sleep(30)
        await self._expect(at_one, "one host and the same standings")
        self.counts["games"], before = staying()[0].view.game_number, games()[0]
        for screen in staying():
            screen.ready()
        await trio.sleep(30)
        for screen in staying():
            if screen.view.can_start and games()[0] == before:
                screen.start()
        await self._expect(lambda: at_one() and games()[0] >= before + len(staying()), "a game for everybody")

    async def _expect(self, condition, promise):
        with trio.move_on_after(SETTLING_TIME):
            while not condition():
                await trio.sleep(1)
            return
        raise Broken(
            f"There was never {promise}: {[states(screen.view) for screen in self.screens.values()]}"
        )


def simulate_evening(seed):
    """What happened, counted by kind. Raises Broken, or whatever stopped a program."""

    async def in_line(function, *args, **options):
        await trio.lowlevel.checkpoint()
        return function(*args)

    async def main():
        async with open_parlour() as parlour, trio.open_nursery() as nursery:
            evening = Evening(parlour, nursery, seed)
            await evening.run()
            nursery.cancel_scope.cancel()
        return evening.counts

    with ExitStack() as stack:
        for change in (
            patch.dict(os.environ, DUBITO_HOME=stack.enter_context(tempfile.TemporaryDirectory())),
            patch("trio.to_thread.run_sync", in_line),  # the mock clock would jump over work in a thread
            # The seed also fixes the keys, and the order in which trio runs its tasks.
            patch("os.urandom", random.Random(f"keys {seed}").randbytes),
            patch("trio._core._run._ALLOW_DETERMINISTIC_SCHEDULING", True),
            patch("trio._core._run._r", random.Random(seed)),
        ):
            stack.enter_context(change)
        return trio.run(main, clock=trio.testing.MockClock(autojump_threshold=0))
