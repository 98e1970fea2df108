"""What every tab shares: the front door, the table sat at, and the doing of what a page asks."""

from pathlib import Path

import trio
from msgspec.structs import replace

from p2p_dubito.app.door import PRACTICE, Door
from p2p_dubito.app.editing import edit_settings
from p2p_dubito.app.home import SavedGame
from p2p_dubito.app.sitting import Sitting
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
    def __init__(self, door: Door, sitting: Sitting | None) -> None:
        self.door = door
        self.sitting = sitting
        self.changed = Bell()
        self._preferences = preferences_from(door.home.preferences())
        self.language = self._chosen_language()
        self._resumable: dict[str, SavedGame] = {}
        self._past = PastGames()
        self._entering = False
        self._rematch = False  # any lobby at this table is now a rematch's
        self._quit = trio.Event()

    async def run(self) -> None:
        """Returns when the page says quit, or when a bot that plays this seat has finished."""
        if (sitting := self.sitting) and sitting.autoplay:
            view = sitting.view
            while view.stage != "over":
                view = await sitting.changed(view)
            return
        await self._quit.wait()

    def picture(self) -> dict[str, object]:
        """All that a page draws, but for the events, in parts that change independently."""
        common = {"menus": MENUS, "preferences": self._preferences, "language": self.language.code}
        if self.sitting:
            return (
                common | {"door": None, "rematch": self._rematch} | table_state(self.language, self.sitting)
            )
        door = door_state(self.language, self.door, self._resumable, self._past)
        return common | {"door": door, "view": None}

    def read_shelf(self) -> None:
        """A page names saved games by id, so it can never make the peer open a file of its own choosing."""
        if self.sitting is None:
            self._resumable = _by_id(self.door.resumable())
            self._past = PastGames(self.door.history())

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
                self.door.rename(action.name)
            case do.Prefer():
                self._prefer(action)
            case do.Leave():
                await self._leave()
            case do.Quit():
                if self.sitting:
                    await self.sitting.leave()
                self._quit.set()
            case _:
                self._act(action)
        self.changed.ring()
        return None

    def _act(self, action: do.AtTable) -> None:
        if (sitting := self.sitting) is None:
            raise DubitoError(Phrase("web.not-seated"))
        match action:
            case do.Play():
                sitting.play(action.cards, action.rank)
            case do.Discard():
                sitting.discard_set(action.rank)
            case do.Doubt():
                sitting.doubt(action.number)
            case do.Pass():
                sitting.let_pass(action.number)
            case do.Say():
                sitting.say(action.text)
            case do.Mute():
                sitting.mute(self._seat(sitting, action.seat), action.muted)
            case do.GoOnAlone():
                sitting.go_on_alone()
            case do.Rematch():
                sitting.rematch()
                self._rematch = True
            case do.Start():
                sitting.start()
            case do.AddBot():
                sitting.add_bot(action.level)
            case do.TurnAway():
                sitting.turn_away(self._seat(sitting, action.seat))
            case do.Change():
                sitting.change_settings(edit_settings(sitting.view.settings, {action.option: action.value}))

    def _seat(self, sitting: Sitting, seat: int) -> int:
        if not 0 <= seat < len(sitting.view.players):
            raise DubitoError(Phrase("web.bad-request"))
        return seat

    async def _enter(self, action: do.Entrance) -> None:
        if self.sitting or self._entering:
            raise DubitoError(Phrase("web.seated"))
        self._entering = True
        try:
            self.sitting, self._rematch = await self._sit(action), False
        finally:
            self._entering = False

    async def _sit(self, action: do.Entrance) -> Sitting:
        door = self.door
        match action:
            case do.Host():
                return await door.host(table=action.table.strip() or None, code=action.code.strip() or None)
            case do.Join():
                target = self._nearby(action.target) if action.nearby else Address.parse(action.target)
                return await (door.watch if action.watch else door.join)(target, action.code.strip() or None)
            case do.Practice():
                settings = replace(PRACTICE, rules=Rules.preset(action.preset))
                return await door.practice(seats=action.seats, settings=settings, bot_level=action.level)
            case do.Resume():
                if action.game not in self._resumable:
                    raise DubitoError(Phrase("web.game-gone"))
                return await door.resume(self._resumable[action.game])

    def _nearby(self, key: str) -> Nearby:
        for table in self.door.tables():
            if table.key.hex() == key:
                return table
        raise DubitoError(Phrase("web.table-gone"))

    async def _leave(self) -> None:
        if self.sitting:
            # Closing the tab right after the click must not leave the player half out.
            with trio.CancelScope(shield=True):
                await self.sitting.leave()
                await self.door.browse()
                self.sitting = None
                self.read_shelf()

    def _prefer(self, action: do.Prefer) -> None:
        if action.value not in PREFERENCES[action.key]:
            raise DubitoError(Phrase("web.bad-request"))
        self._preferences[action.key] = action.value
        self.language = self._chosen_language()
        self.door.home.remember(action.key, action.value)

    def _chosen_language(self) -> Language:
        code = self._preferences["language"]
        return Language(system_language() if code == "system" else code, page=True)

    def _transcript(self, game: str | None) -> Path:
        if game is None and self.sitting and self.sitting.view.transcript:
            return Path(self.sitting.view.transcript)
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
