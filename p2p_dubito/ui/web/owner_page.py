"""The pages on this computer: the owner's own, with the front door, and the shared screen."""

from pathlib import Path

import trio
from msgspec.structs import replace

from p2p_dubito.app.computer import PRACTICE, Computer
from p2p_dubito.app.grants import Grant
from p2p_dubito.app.join_line import read_join_line
from p2p_dubito.app.screen import NotAllowed, Screen
from p2p_dubito.app.view import TableView
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.i18n.system import system_language
from p2p_dubito.net.background import first_of
from p2p_dubito.net.channel.listing import Nearby
from p2p_dubito.net.channel.transport import Address
from p2p_dubito.rules.house import Rules
from p2p_dubito.storage.home import SavedGame
from p2p_dubito.ui.web import actions as do
from p2p_dubito.ui.web.choices import Preferences
from p2p_dubito.ui.web.door_state import door_state
from p2p_dubito.ui.web.page import Page
from p2p_dubito.ui.web.page_state import lending_state
from p2p_dubito.ui.web.past_games import PastGames
from p2p_dubito.ui.web.phones.lending import Lending


class OwnerPage(Page):
    """What all of the owner's tabs show: the front door, or the table that this computer is at."""

    grant = Grant.OWNER

    def __init__(self, computer: Computer, screen: Screen | None, lending: Lending) -> None:
        home = computer.home
        super().__init__(Preferences(home.preferences(), system_language(), home.remember), lending.changed)
        self.screen = screen
        self.lending = lending
        self._computer = computer
        self._resumable: dict[str, SavedGame] = {}
        self._past = PastGames()
        self._entering = False
        self._quit = trio.Event()

    async def run(self) -> None:
        """Returns when the page says quit, or when a bot that plays this seat has gone home."""
        if (screen := self.screen) and screen.autoplay:
            view = screen.view
            while not view.closed:
                view = await screen.changed(view)
            return
        await self._quit.wait()

    def state(self) -> dict[str, object]:
        door = None if self.screen else door_state(self.language, self._computer, self._resumable, self._past)
        return super().state() | {"door": door} | _phones_state(self.lending)

    async def news(self, rung: trio.Event, seen: TableView | None) -> None:
        await (super().news(rung, seen) if seen else first_of(rung.wait, self._computer.tables_changed))

    def read_saved_games(self) -> None:
        """A page names saved games by id, so it can never make the program open a file of its choosing."""
        if self.screen is None:
            self._resumable = {game.path.name: game for game in self._computer.resumable()}
            self._past = PastGames(self._computer.history())

    async def _perform_own(self, action: do.Action) -> None:
        match action:
            case do.Host() | do.Join() | do.Practice() | do.Resume():
                await self._enter(action)
            case do.Rename():
                self._computer.rename(action.name)
            case do.Lend():
                self._seated()
                await self.lending.start()
            case do.HandOver():
                self.lending.requests.answer(action.number, action.granted)
            case do.Leave():
                await self._leave(action.stand_in)
            case do.Quit():
                if self.screen:
                    await self.screen.leave()
                self._quit.set()
            case _:
                raise NotAllowed

    async def _enter(self, action: do.Entering) -> None:
        if self.screen or self._entering:
            raise DubitoError(Phrase("web.seated"))
        self._entering = True
        try:
            self.screen = await self._sit(action)
        finally:
            self._entering = False

    async def _sit(self, action: do.Entering) -> Screen:
        computer = self._computer
        match action:
            case do.Host():
                return await computer.host(
                    table=action.table.strip() or None, code=action.code.strip() or None
                )
            case do.Join():
                address, code = read_join_line(action.target)
                target = self._nearby(action.target) if action.nearby else Address.parse(address)
                return await (computer.watch if action.watch else computer.join)(
                    target, action.code.strip() or code
                )
            case do.Practice():
                settings = replace(PRACTICE, rules=Rules.preset(action.preset))
                return await computer.practice(seats=action.seats, settings=settings, bot_level=action.level)
            case do.Resume():
                if action.game not in self._resumable:
                    raise DubitoError(Phrase("web.game-gone"))
                return await computer.resume(self._resumable[action.game])

    def _nearby(self, key: str) -> Nearby:
        for table in self._computer.tables():
            if table.key.hex() == key:
                return table
        raise DubitoError(Phrase("web.table-gone"))

    async def _leave(self, stand_in: bool) -> None:
        if (screen := self.screen) is None:
            return
        # Closing the tab right after the click must not leave the player half out.
        with trio.CancelScope(shield=True):
            await screen.leave(stand_in)
            if not stand_in:
                await self._computer.browse()
                self.screen = None
                self.read_saved_games()

    def _transcript(self, game: str | None) -> Path:
        if game is None:
            return super()._transcript(game)
        if game not in self._past.transcripts:
            raise DubitoError(Phrase("web.game-gone"))
        return self._past.transcripts[game]


class SharedPage(Page):
    """The shared screen on this computer. It shows what a spectator sees, and has the host's buttons."""

    grant = Grant.OWNER
    shared = True

    def __init__(self, owner: OwnerPage) -> None:
        super().__init__(owner.preferences, owner.changed)
        self._owner = owner

    @property
    def view(self) -> TableView | None:
        owner = self._owner.screen
        if owner is None or self.screen is None or self.screen.table is not owner.table:
            self.screen = owner and owner.table.display()
        if owner is None or self.screen is None:
            return None
        return replace(self.screen.view, hosting=owner.view.hosting, can_start=owner.view.can_start)

    def state(self) -> dict[str, object]:
        return super().state() | _phones_state(self._owner.lending)

    async def perform(self, action: do.Action) -> object:
        if not isinstance(action, do.Start | do.AddBot | do.EndEvening | do.Lend | do.HandOver | do.Prefer):
            raise NotAllowed
        return await self._owner.perform(action)


def _phones_state(lending: Lending) -> dict[str, object]:
    return {"lending": lending_state(lending.address, lending.problem), "requests": lending.requests.waiting}
