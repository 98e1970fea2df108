"""The program's side of a page: what it is shown, and the doing of what it asks.

There is a kind of `Page` for each grant. `OwnerPage` adds the front door, `SharedPage` has no hand, and
`PhonePage` has the way to a lent seat. An action at a table is checked by that page's `Screen`, and any
other is refused unless that kind of page knows it.
"""

from pathlib import Path

import trio

from p2p_dubito.app.editing import edit_settings
from p2p_dubito.app.grants import Grant
from p2p_dubito.app.screen import NotAllowed, Screen
from p2p_dubito.app.view import TableView
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Language, Phrase
from p2p_dubito.net.background import first_of
from p2p_dubito.net.change_signal import ChangeSignal
from p2p_dubito.ui.web import actions as do
from p2p_dubito.ui.web.choices import MENUS, Preferences
from p2p_dubito.ui.web.page_state import table_state
from p2p_dubito.ui.web.review import review


class Page:
    """What every kind of page has. `changed` rings for news that does not come from the table."""

    grant: Grant
    shared = False  # whether this is a shared screen
    token: str | None = None  # what the browser must show to come back here
    _review_limiter: trio.CapacityLimiter | None = None

    def __init__(self, preferences: Preferences, changed: ChangeSignal) -> None:
        self.preferences = preferences
        self.changed = changed
        self.screen: Screen | None = None

    @property
    def language(self) -> Language:
        return self.preferences.language

    @property
    def view(self) -> TableView | None:
        return self.screen.view if self.screen else None

    def state(self) -> dict[str, object]:
        """All that the page draws, but for the events, in parts that change independently."""
        common = {
            "menus": MENUS,
            "preferences": self.preferences.chosen,
            "language": self.language.code,
            "grant": self.grant.value,
            "shared": self.shared,
            "has_transcript": bool(self.screen and self.screen.last_transcript),
        }
        if (view := self.view) is None:
            return common | {"view": None}
        return common | table_state(self.language, view, autoplay=bool(self.screen and self.screen.autoplay))

    async def news(self, rung: trio.Event, seen: TableView | None) -> None:
        """Wait for a change, given `changed.next` and the screen's view as they were before it."""
        if (screen := self.screen) and seen:
            await first_of(rung.wait, lambda: screen.changed(seen))
        else:
            await rung.wait()

    async def perform(self, action: do.Action) -> object:
        """Raises DubitoError for what cannot be done."""
        match action:
            case do.Review():
                asked = self.language, self._transcript(action.game), self.view
                return await trio.to_thread.run_sync(
                    review, *asked, abandon_on_cancel=True, limiter=self._review_limiter
                )
            case do.Save():
                return await _read(self._transcript(action.game))
            case do.Prefer():
                self.preferences.choose(action.key, action.value)
            case do.LeaveGame():
                await self._seated().leave_game()
            case _ if isinstance(action, do.AtTable):
                act_at_table(self._seated(), action)
            case _:
                await self._perform_own(action)
        self.changed.notify()
        return None

    async def _perform_own(self, action: do.Action) -> None:
        """An action that only some kinds of page have."""
        raise NotAllowed

    def _seated(self) -> Screen:
        if self.screen is None:
            raise DubitoError(Phrase("web.not-seated"))
        return self.screen

    def _transcript(self, game: str | None) -> Path:
        if game is not None:
            raise NotAllowed
        # The game on show has its transcript a moment before that counts as this player's last.
        if not (path := self.screen and (self.screen.view.transcript or self.screen.last_transcript)):
            raise DubitoError(Phrase("web.game-gone"))
        return Path(path)


def act_at_table(screen: Screen, action: do.AtTable) -> None:
    match action:
        case do.Play():
            screen.play(action.cards, action.rank)
        case do.Discard():
            screen.discard_set(action.rank)
        case do.Doubt():
            screen.doubt(action.number)
        case do.Pass():
            screen.let_pass(action.number)
        case do.Pause():
            screen.pause()
        case do.Unpause():
            screen.unpause()
        case do.GiveTime():
            screen.give_time(action.seat)
        case do.Away():
            screen.set_away(action.away)
        case do.GoOnAlone():
            screen.go_on_alone()
        case do.Say():
            screen.say(action.text)
        case do.Mute():
            screen.mute(action.person, action.muted)
        case do.Ready():
            screen.ready()
        case do.SitOut():
            screen.sit_out()
        case do.OnlyWatch():
            screen.only_watch()
        case do.Start():
            screen.start()
        case do.Change():
            settings = screen.view.next_settings or screen.view.settings
            screen.change_settings(edit_settings(settings, {action.option: action.value}))
        case do.AddBot():
            screen.add_bot(action.level)
        case do.TurnAway():
            screen.turn_away(action.person)
        case do.LetBack():
            screen.let_back(action.person)
        case do.EndEvening():
            screen.end_evening()
        case do.Speed():
            screen.set_speed(action.speed)


async def _read(path: Path) -> dict[str, str]:
    try:
        return {"name": path.name, "text": (await trio.Path(path).read_bytes()).decode()}
    except (OSError, UnicodeDecodeError) as error:
        raise DubitoError(Phrase("web.game-gone")) from error
