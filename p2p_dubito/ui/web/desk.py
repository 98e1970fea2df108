"""What every tab shares: the front door, the table sat at, and the doing of what a page asks."""

from pathlib import Path

import trio
from msgspec.structs import replace

from p2p_dubito.app.computer import PRACTICE, Computer
from p2p_dubito.app.editing import edit_settings
from p2p_dubito.app.home import SavedGame
from p2p_dubito.app.screen import Screen
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Language, Phrase
from p2p_dubito.i18n.system import system_language
from p2p_dubito.net.bell import Bell
from p2p_dubito.net.listing import Nearby
from p2p_dubito.net.transport import Address
from p2p_dubito.rules.house import Rules
from p2p_dubito.ui.web import actions as do
from p2p_dubito.ui.web.choices import MENUS, PREFERENCES, preferences_from
from p2p_dubito.ui.web.page_state import door_state, table_state
from p2p_dubito.ui.web.past_games import PastGames
from p2p_dubito.ui.web.review import review


class Desk:
    def __init__(self, computer: Computer, screen: Screen | None) -> None:
        self.computer = computer
        self.screen = screen
        self.changed = Bell()
        self._preferences = preferences_from(computer.home.preferences())
        self.language = self._chosen_language()
        self._resumable: dict[str, SavedGame] = {}
        self._past = PastGames()
        self._entering = False
        self._rematch = False  # any lobby at this table is now a rematch's
        self._quit = trio.Event()

    async def run(self) -> None:
        """Returns when the page says quit, or when a bot that plays this seat has finished."""
        if (screen := self.screen) and screen.autoplay:
            view = screen.view
            while view.stage != "over":
                view = await screen.changed(view)
            return
        await self._quit.wait()

    def picture(self) -> dict[str, object]:
        """All that a page draws, but for the events, in parts that change independently."""
        common = {"menus": MENUS, "preferences": self._preferences, "language": self.language.code}
        if self.screen:
            return common | {"door": None, "rematch": self._rematch} | table_state(self.language, self.screen)
        door = door_state(self.language, self.computer, self._resumable, self._past)
        return common | {"door": door, "view": None}

    def read_shelf(self) -> None:
        """A page names saved games by id, so it can never make the peer open a file of its own choosing."""
        if self.screen is None:
            self._resumable = _by_id(self.computer.resumable())
            self._past = PastGames(self.computer.history())

    async def perform(self, action: do.Action) -> object:
        """Raises DubitoError for what cannot be done."""
        match action:
            case do.Review():
                return await trio.to_thread.run_sync(
                    review, self.language, self._transcript(action.game), abandon_on_cancel=True
                )
            case do.Save():
                return await self._read(self._transcript(action.game))
            case do.Host() | do.Join() | do.Practice() | do.Resume():
                await self._enter(action)
            case do.Rename():
                self.computer.rename(action.name)
            case do.Prefer():
                self._prefer(action)
            case do.Leave():
                await self._leave()
            case do.Quit():
                if self.screen:
                    await self.screen.leave()
                self._quit.set()
            case _:
                self._act(action)
        self.changed.ring()
        return None

    def _act(self, action: do.AtTable) -> None:
        if (screen := self.screen) is None:
            raise DubitoError(Phrase("web.not-seated"))
        match action:
            case do.Play():
                screen.play(action.cards, action.rank)
            case do.Discard():
                screen.discard_set(action.rank)
            case do.Doubt():
                screen.doubt(action.number)
            case do.Pass():
                screen.let_pass(action.number)
            case do.Say():
                screen.say(action.text)
            case do.Mute():
                screen.mute(screen.view.players[self._seat(screen, action.seat)].id, action.muted)
            case do.GoOnAlone():
                screen.go_on_alone()
            case do.Rematch():
                screen.ready()
                self._rematch = True
            case do.Start():
                screen.start()
            case do.AddBot():
                screen.add_bot(action.level)
            case do.TurnAway():
                screen.turn_away(screen.view.players[self._seat(screen, action.seat)].id)
            case do.Change():
                screen.change_settings(edit_settings(screen.view.settings, {action.option: action.value}))

    def _seat(self, screen: Screen, seat: int) -> int:
        if not 0 <= seat < len(screen.view.players):
            raise DubitoError(Phrase("web.bad-request"))
        return seat

    async def _enter(self, action: do.Entrance) -> None:
        if self.screen or self._entering:
            raise DubitoError(Phrase("web.seated"))
        self._entering = True
        try:
            self.screen, self._rematch = await self._sit(action), False
        finally:
            self._entering = False

    async def _sit(self, action: do.Entrance) -> Screen:
        computer = self.computer
        match action:
            case do.Host():
                return await computer.host(
                    table=action.table.strip() or None, code=action.code.strip() or None
                )
            case do.Join():
                target = self._nearby(action.target) if action.nearby else Address.parse(action.target)
                return await (computer.watch if action.watch else computer.join)(
                    target, action.code.strip() or None
                )
            case do.Practice():
                settings = replace(PRACTICE, rules=Rules.preset(action.preset))
                return await computer.practice(seats=action.seats, settings=settings, bot_level=action.level)
            case do.Resume():
                if action.game not in self._resumable:
                    raise DubitoError(Phrase("web.game-gone"))
                return await computer.resume(self._resumable[action.game])

    def _nearby(self, key: str) -> Nearby:
        for table in self.computer.tables():
            if table.key.hex() == key:
                return table
        raise DubitoError(Phrase("web.table-gone"))

    async def _leave(self) -> None:
        if self.screen:
            # Closing the tab right after the click must not leave the player half out.
            with trio.CancelScope(shield=True):
                await self.screen.leave()
                await self.computer.browse()
                self.screen = None
                self.read_shelf()

    def _prefer(self, action: do.Prefer) -> None:
        if action.value not in PREFERENCES[action.key]:
            raise DubitoError(Phrase("web.bad-request"))
        self._preferences[action.key] = action.value
        self.language = self._chosen_language()
        self.computer.home.remember(action.key, action.value)

    def _chosen_language(self) -> Language:
        code = self._preferences["language"]
        return Language(system_language() if code == "system" else code, page=True)

    def _transcript(self, game: str | None) -> Path:
        if game is None and self.screen and self.screen.view.transcript:
            return Path(self.screen.view.transcript)
        if game is None or game not in self._past.transcripts:
            raise DubitoError(Phrase("web.game-gone"))
        return self._past.transcripts[game]

    async def _read(self, path: Path) -> dict[str, str]:
        try:
            return {"name": path.name, "text": (await trio.Path(path).read_bytes()).decode()}
        except (OSError, UnicodeDecodeError) as error:
            raise DubitoError(Phrase("web.game-gone")) from error


def _by_id(games: list[SavedGame]) -> dict[str, SavedGame]:
    return {game.path.name: game for game in games}
