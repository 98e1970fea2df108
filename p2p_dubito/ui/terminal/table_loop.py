"""One screen, from the lobby to the last rematch."""

from functools import partial

import trio

from p2p_dubito.app.screen import Screen
from p2p_dubito.app.view import TableView
from p2p_dubito.ui.terminal.controls import Controls
from p2p_dubito.ui.terminal.lines import awaits_input, lines_for
from p2p_dubito.ui.terminal.narrator import Narrator
from p2p_dubito.ui.terminal.panel import cards_in_play, panel
from p2p_dubito.ui.terminal.review import Review
from p2p_dubito.ui.terminal.terminal import Terminal

SUSPENSE_SECONDS = 0.6


class TableLoop:
    """Tells what has changed at the table, carries out the next line of input, and waits for either."""

    def __init__(self, terminal: Terminal, screen: Screen) -> None:
        self._terminal = terminal
        self._console = terminal.console
        self._screen = screen
        self._narrator = Narrator(terminal, advise=not screen.autoplay)
        self._review = Review(terminal)
        self._controls = Controls(terminal, screen, self._review)
        self._lines = lines_for(terminal)
        self._told = screen.view

    async def run(self) -> None:
        """Returns when the game is over and the player wants no more, or has left."""
        while not self._finished(view := await self._catch_up()):
            if not self._controls.quitting and (line := self._lines.take(view)):
                with self._terminal.answering(line.text):
                    self._controls.obey(line.text, line.target)
                await trio.lowlevel.checkpoint()
            elif self._wants_out():
                await self._screen.leave()
                await self._catch_up()
                return
            else:
                await self._console.wait(partial(self._screen.changed, view), seconds=_until_tick(view))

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
        self._told, now = view, trio.current_time()
        self._lines.offer(view.claim.number if view.claim and view.can_doubt else None)
        self._terminal.say(*self._narrator.reminders(view, now))
        self._terminal.show_panel(panel(self._terminal, view, now))
        return view

    async def _hold_breath(self) -> None:
        """A pause, which ends as soon as it would cost the player time to doubt."""
        self._lines.offer(None)
        # The new counts would give the verdict away.
        self._terminal.show_panel(cards_in_play(self._terminal, self._told) if self._told.order else [])
        with trio.move_on_after(SUSPENSE_SECONDS):
            while not (view := self._screen.view).can_doubt:
                await self._screen.changed(view)

    def _finished(self, view: TableView) -> bool:
        if view.closed or (view.stage == "over" and self._wants_out()):
            return True
        if self._console.keyboard.hung_up and not self._screen.autoplay:
            raise self._terminal.error("terminal.hung-up")
        return False

    def _wants_out(self) -> bool:
        """Without input, the player stays for as long as the table needs none."""
        if self._controls.quitting:
            return True
        if self._screen.autoplay or not self._lines.ended:
            return False
        view = self._screen.view
        if view.stage != "over" and awaits_input(view):
            self._terminal.tell("terminal.input-ended", "yellow")
        return awaits_input(view) or (self._console.unseen and view.me is None)


def _until_tick(view: TableView) -> float:
    """When a countdown next moves."""
    left = (view.doubt_until or 0) - trio.current_time()
    return left % 1 + 0.01 if view.doubt_until and left > 0 else 1
