"""The page on a phone: the way to a lent seat, and that seat. A television can be a shared screen instead."""

from typing import TYPE_CHECKING, Annotated

import msgspec
import trio

from p2p_dubito.app.grants import Grant
from p2p_dubito.app.screen import NotAllowed, Screen
from p2p_dubito.app.table import Table
from p2p_dubito.app.view import PersonView, TableView
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.names import clean_name, look_alike
from p2p_dubito.net.background import first_of
from p2p_dubito.net.change_signal import ChangeSignal
from p2p_dubito.ui.web import actions as do
from p2p_dubito.ui.web.channel import PageChannel
from p2p_dubito.ui.web.choices import Preferences
from p2p_dubito.ui.web.page import Page
from p2p_dubito.ui.web.page_state import lending_state, table_title
from p2p_dubito.ui.web.phones.seat_requests import SeatRequest
from p2p_dubito.ui.web.tab import Tab

if TYPE_CHECKING:
    from p2p_dubito.ui.web.phones.lending import Lending

_Short = Annotated[str, msgspec.Meta(max_length=100)]


class _Greeting(msgspec.Struct):
    """A phone's first message on every channel. The phone keeps its own token and preferences."""

    token: _Short | None = None
    shared: bool = False
    language: _Short = ""
    preferences: dict[str, object] = {}


async def attend_phone(table: Table, lending: "Lending", channel: PageChannel) -> None:
    """Serve one phone until it goes. Returns at once if its greeting makes no sense."""
    try:
        greeting = msgspec.json.decode(await channel.receive_text(), type=_Greeting)
    except (msgspec.DecodeError, RecursionError):
        return
    preferences = Preferences(greeting.preferences, greeting.language)
    if greeting.shared:
        await Tab(TelevisionPage(table, lending, preferences), channel).run()
        return
    page = PhonePage(table, lending, preferences)
    try:
        page.take_seat(greeting.token)
        await Tab(page, channel).run()
    finally:
        page.let_go()


class TelevisionPage(Page):
    """A shared screen on another device. It may choose its language, and nothing else."""

    grant = Grant.DISPLAY
    shared = True

    def __init__(self, table: Table, lending: "Lending", preferences: Preferences) -> None:
        super().__init__(preferences, ChangeSignal())
        self.screen = table.display()
        self._lending = lending

    def state(self) -> dict[str, object]:
        lending = lending_state(self._lending.address, None)
        return super().state() | {"lending": lending, "lender_gone": self._seated().closed}

    async def perform(self, action: do.Action) -> object:
        if not isinstance(action, do.Prefer):
            raise NotAllowed
        return await super().perform(action)


class PhonePage(Page):
    """One channel to a phone. Without a seat, it is shown the way in and nothing of the game."""

    grant = Grant.PLAYER

    def __init__(self, table: Table, lending: "Lending", preferences: Preferences) -> None:
        super().__init__(preferences, ChangeSignal())
        self._table = table
        self._lending = lending
        self._review_limiter = lending.review_limiter
        self._wanted: PersonView | None = None  # the lent seat whose name this phone has typed
        self._request: SeatRequest | None = None
        self._last_token = ""

    def take_seat(self, token: str | None) -> None:
        """A token that opens no seat leaves the phone at the way in."""
        self._last_token = token or ""
        if token and (screen := self._table.phones.lent(token)):
            self.let_go()
            self.token, self.screen = token, screen
            self._table.phones.note_phone(token, True)

    def let_go(self) -> None:
        """Stop counting as connected to a seat, and stop asking for one."""
        if self.token:
            self._table.phones.note_phone(self.token, False)
        if self._request:
            self._lending.requests.withdraw(self._request)
        self.token = self.screen = self._wanted = self._request = None

    def state(self) -> dict[str, object]:
        if self.screen and self._turned_away:
            self.let_go()
        self._take_granted_seat()
        entry = None if self.screen else self._entry_state()
        return super().state() | {"entry": entry, "lender_gone": self._owner.closed}

    async def news(self, rung: trio.Event, seen: TableView | None) -> None:
        await (super().news(rung, seen) if seen else first_of(rung.wait, self._lending.changed.wait))

    async def _perform_own(self, action: do.Action) -> None:
        match action:
            case do.Sit() | do.AskForSeat() if self.screen:
                raise DubitoError(Phrase("web.seated"))
            case do.Sit() if self._turned_away:
                raise DubitoError(Phrase("error.phone.turned-away"))
            case do.Sit():
                self._sit(action.name)
            case do.AskForSeat(asking=False):
                self.let_go()
            case do.AskForSeat() if name := self._turned_away or (self._wanted and self._wanted.name):
                if self._request is None or self._request.granted is False:
                    self._request = self._lending.requests.ask(name, returning=bool(self._turned_away))
            case do.Leave() if self._seated().closed:
                self.let_go()
            case do.Leave():
                await self._seated().leave(action.stand_in)
            case _:
                raise NotAllowed

    @property
    def _owner(self) -> Screen:
        return self._table.screens[self._table.owner]

    @property
    def _turned_away(self) -> str | None:
        return self._table.phones.turned_away(self._last_token)

    def _sit(self, name: str) -> None:
        self.let_go()
        lent = (each for each in self._owner.view.people if each.mine and each.lent)
        self._wanted = next((each for each in lent if look_alike(each.name, clean_name(name))), None)
        if self._wanted is None:
            self.take_seat(self._table.phones.lend(name)[0])

    def _take_granted_seat(self) -> None:
        if not (self._request and self._request.granted):
            return
        if self._request.returning:
            self._table.phones.let_back(self._last_token)
            self.let_go()
        elif self._wanted:
            try:
                self.take_seat(self._table.phones.hand_over(self._wanted.id))
            except DubitoError:  # that player has gone meanwhile
                self.let_go()

    def _entry_state(self) -> dict[str, object]:
        view, request = self._owner.view, self._request
        return {
            "table": table_title(self.language, view),
            "computer": next((each.name for each in view.people if each.id == view.person), ""),
            "here": sum(each.state in ("ready", "awaited", "out", "playing") for each in view.people),
            "wanted": self._wanted and self._wanted.name,
            "turned_away": self._turned_away is not None,
            "number": request.number if request and request.granted is None else None,
            "refused": request is not None and request.granted is False,
        }
