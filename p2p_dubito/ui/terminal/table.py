"""One sitting, from the lobby to the last rematch."""

from functools import partial

import trio

from p2p_dubito.app.sitting import Sitting
from p2p_dubito.app.view import TableView
from p2p_dubito.ui.terminal.aim import Aim
from p2p_dubito.ui.terminal.controls import Controls
from p2p_dubito.ui.terminal.panel import cards_in_play, panel
from p2p_dubito.ui.terminal.review import Review
from p2p_dubito.ui.terminal.screen import Screen
from p2p_dubito.ui.terminal.story import Story

SUSPENSE_SECONDS = 0.6
MAX_IDLE_LINES = 500  # a script that goes on so long without effect is going round in circles


class Table:
    def __init__(self, screen: Screen, sitting: Sitting) -> None:
        self._screen = screen
        self._console = screen.console
        self._sitting = sitting
        self._story = Story(screen, advise=not sitting.autoplay)
        self._review = Review(screen)
        self._controls = Controls(screen, sitting, self._review)
        self._aim = Aim(0 if screen.console.scripted else screen.console.reaction)
        self._idle_lines = 0
        self._told = sitting.view

    async def run(self) -> None:
        """Returns when the game is over and the player wants no more, or has left."""
        while not self._finished(view := await self._catch_up()):
            if self._line_is_due():
                self._obey()
                await trio.lowlevel.checkpoint()
            elif self._wants_out():
                await self._sitting.leave()
                await self._catch_up()
                return
            else:
                await self._console.wait(partial(self._sitting.changed, view), seconds=_until_tick(view))

    async def _catch_up(self) -> TableView:
        """Tell everything up to the present, and return the view that has been told."""
        view = None
        while view is not self._sitting.view:
            view = self._sitting.view
            for line in self._story.news(view):
                if line is not None:
                    self._screen.say(line)
                elif self._screen.has_panel:
                    await self._hold_breath()
            if view.stage == "over" and not self._sitting.autoplay:
                await self._review.sum_up(view)
        self._told, now = view, trio.current_time()
        self._aim.show(view.claim.number if view.claim and view.can_doubt else None, now)
        self._screen.say(*self._story.reminders(view, now))
        self._screen.show_panel(panel(self._screen, view, now))
        return view

    async def _hold_breath(self) -> None:
        """A pause, which ends as soon as it would cost the player time to doubt."""
        self._aim.show(None, trio.current_time())
        # The new counts would give the verdict away.
        self._screen.show_panel(cards_in_play(self._screen, self._told) if self._told.order else [])
        with trio.move_on_after(SUSPENSE_SECONDS):
            while not (view := self._sitting.view).can_doubt:
                await self._sitting.changed(view)

    def _finished(self, view: TableView) -> bool:
        if view.stage == "over":
            return self._sitting.autoplay or not view.can_rematch or self._wants_out()
        if self._console.keyboard.hung_up and not self._sitting.autoplay:
            raise self._screen.error("hung-up")
        return False

    def _line_is_due(self) -> bool:
        lines = self._console.keyboard.lines
        if not lines or self._controls.quitting or self._silent():
            return False
        aimed = self._aim.target(lines[0].begun) is not None
        return not (self._console.scripted and self._controls.is_early(lines[0].text, aimed=aimed))

    def _obey(self) -> None:
        typed, view = self._console.keyboard.take(), self._sitting.view
        target = self._aim.target(typed.begun)
        if target is None and self._console.scripted and view.claim and view.can_doubt:
            target = view.claim.number  # written ahead, and it has waited for this play
        with self._screen.answering(typed.text):
            self._controls.obey(typed.text, target)
        self._idle_lines = self._idle_lines + 1 if self._sitting.view is view else 0

    def _silent(self) -> bool:
        return self._console.exhausted or (self._console.scripted and self._idle_lines > MAX_IDLE_LINES)

    def _wants_out(self) -> bool:
        """Without input, the player stays for as long as the table needs none."""
        if self._controls.quitting:
            return True
        if self._sitting.autoplay or not self._silent():
            return False
        view = self._sitting.view
        if view.stage != "over" and self._controls.needed():
            self._screen.tell("input-ended", "yellow")
        return self._controls.needed() or (self._console.unseen and view.me is None)


def _until_tick(view: TableView) -> float:
    """When a countdown next moves."""
    left = (view.doubt_until or 0) - trio.current_time()
    return left % 1 + 0.01 if view.doubt_until and left > 0 else 1
