"""One evening at a table, from the first lobby until the player goes home."""

from functools import partial

import trio

from p2p_dubito.app.screen import Screen
from p2p_dubito.app.view import TableView
from p2p_dubito.ui.terminal.controls import Controls
from p2p_dubito.ui.terminal.lines import awaits_input, lines_for
from p2p_dubito.ui.terminal.narrator import Narrator
from p2p_dubito.ui.terminal.panel import cards_in_play, panel
from p2p_dubito.ui.terminal.phones import PhoneControls
from p2p_dubito.ui.terminal.review import Review
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.web.phones.lending import Lending

SUSPENSE_SECONDS = 0.6


class TableLoop:
    """Tells what has changed at the table, carries out the next line of input, and waits for either."""

    def __init__(self, terminal: Terminal, screen: Screen, lending: Lending | None = None) -> None:
        self._terminal = terminal
        self._console = terminal.console
        self._screen = screen
        self._narrator = Narrator(terminal, advise=not screen.autoplay)
        self._review = Review(terminal)
        self._lending = lending
        self._phones = PhoneControls(terminal, lending) if lending else None
        self._controls = Controls(terminal, screen, self._review, self._phones)
        self._lines = lines_for(terminal)
        self._told = screen.view

    async def run(self) -> None:
        """Until the screen closes."""
        while not (view := await self._catch_up()).closed:
            if self._console.keyboard.hung_up and not self._screen.autoplay and view.stage != "over":
                raise self._terminal.error("terminal.hung-up")
            if line := self._lines.take(view):
                with self._terminal.answering(line.text):
                    await self._controls.obey(line.text, line.target)
                await trio.lowlevel.checkpoint()
            elif self._has_to_go(view):
                if view.stage != "over" and awaits_input(view):
                    self._terminal.tell("terminal.input-ended", "yellow")
                await self._screen.leave()
            else:
                phones = [self._lending.changed.next.wait] if self._lending else []
                await self._console.wait(
                    partial(self._screen.changed, view), *phones, seconds=_until_tick(view)
                )

    async def _catch_up(self) -> TableView:
        """Tell everything up to the present, and return the view that has been told."""
        view = None
        while view is not self._screen.view:
            view = self._screen.view
            for line in self._narrator.news(view):
                if line is not None:
                    self._terminal.say(line)
                elif self._terminal.has_panel:
                    await self._hold_breath()
            if view.stage == "over" and not self._screen.autoplay:
                await self._review.sum_up(view)
            self._terminal.say(*self._narrator.reminders(view, trio.current_time()))
        self._told = view
        self._lines.offer(view.claim.number if view.claim and view.can_doubt else None)
        if self._phones:
            self._phones.tell_news()
        requests = self._phones.requests() if self._phones else []
        self._terminal.show_panel([*panel(self._terminal, view, trio.current_time()), *requests])
        return view

    async def _hold_breath(self) -> None:
        """A pause, which ends as soon as it would cost the player time to doubt."""
        self._lines.offer(None)
        # The new counts would give the verdict away.
        self._terminal.show_panel(cards_in_play(self._terminal, self._told) if self._told.order else [])
        with trio.move_on_after(SUSPENSE_SECONDS):
            while not (view := self._screen.view).can_doubt:
                await self._screen.changed(view)

    def _has_to_go(self, view: TableView) -> bool:
        """Without input, the player stays for as long as the table needs none."""
        if self._screen.autoplay or not self._lines.ended:
            return False
        return awaits_input(view) or bool(view.out_of_game) or (self._console.unseen and view.me is None)


def _until_tick(view: TableView) -> float:
    """When a countdown next moves."""
    left = (view.doubt_until or 0) - trio.current_time()
    return left % 1 + 0.01 if view.doubt_until and left > 0 else 1
