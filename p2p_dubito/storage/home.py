"""The folder that holds a user's settings, journals and transcripts."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from p2p_dubito.core.charter import BadCharter, Charter
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.storage.evening import stored_evenings
from p2p_dubito.storage.files import write_private
from p2p_dubito.storage.journal import Header, JournalError, in_use, read_header
from p2p_dubito.storage.past_games import PastGame, read_past_games
from p2p_dubito.storage.preferences import (
    SETTINGS_FILE,
    SETTINGS_VERSION,
    SettingsFile,
    home_folder,
    read_preferences,
    saved_preferences,
)


class SavedGame(NamedTuple):
    """A transcript, a journal, or an evening that is between games."""

    path: Path
    table: str
    players: tuple[str, ...]
    name: str  # of this user's seat; empty for a game that they watched
    when: float
    fingerprint: str
    practice: bool = False


class Home:
    """The user's folder."""

    def __init__(self) -> None:
        self.path = home_folder()
        self.journals = self.path / "journals"
        self.games = self.path / "games"
        self.evenings = self.path / "evenings"
        self._settings = self.path / SETTINGS_FILE

    def journal_path(self, charter: Charter, seat: int) -> Path:
        return self.journals / f"{charter.fingerprint}_{seat}.jsonl"

    def transcript_path(self, charter: Charter, seat: int | None) -> Path:
        return self.games / f"{charter.fingerprint}_{'watched' if seat is None else seat}.jsonl"

    def preferences(self) -> dict[str, str]:
        return saved_preferences(self._settings)

    def set_aside_bad_settings(self) -> Phrase | None:
        """Keep unreadable settings from being overwritten. Returns what to tell the player."""
        with suppress(OSError):
            try:
                read_preferences(self._settings)
            except (ValueError, RecursionError) as error:
                kept = self._settings.replace(self._settings.with_suffix(".bad"))
                return Phrase(
                    "error.settings.unreadable", why=str(error), kept=kept, name=self._settings.name
                )
        return None

    def remember(self, key: str, value: str) -> None:
        """A preference is not worth stopping a game for, so a failure to save it passes."""
        settings = SettingsFile(SETTINGS_VERSION, self.preferences() | {key: value})
        with suppress(OSError):
            write_private(self._settings, msgspec.json.format(msgspec.json.encode(settings)) + b"\n")

    def resumable(self) -> list[SavedGame]:
        """The seats that nobody is playing now, newest first, without the bots that come along."""
        evenings = [(path, stored) for path, stored in stored_evenings(self.evenings) if not stored.gone_home]
        claimed = {self.journals / person.journal for _, stored in evenings for person in stored.people}
        seats = [
            saved
            for saved, header in self._journals("*.jsonl")
            if not header.bot_level and saved.path not in claimed
        ]
        free = [saved for saved in seats if not in_use(saved.path)]
        for path, stored in evenings:
            owner = stored.people[0]
            shown = (
                self.journals / owner.journal
                if owner.journal and (self.journals / owner.journal).exists()
                else path
            )
            with suppress(OSError):
                if not in_use(path) and not stored.spectator:
                    when = shown.stat().st_mtime
                    free.append(
                        SavedGame(
                            shown,
                            stored.table,
                            stored.players,
                            owner.name,
                            when,
                            stored.fingerprint,
                            stored.practice,
                        )
                    )
        return _newest_first(free)

    def journal_files(self) -> list[Path]:
        """Raises DubitoError if the folder cannot be read, where a search would just find nothing."""
        try:
            return [path for path in self.journals.iterdir() if path.suffix == ".jsonl"]
        except FileNotFoundError:
            return []
        except OSError as error:
            raise DubitoError(Phrase("error.home.unreadable", folder=self.journals, cause=error)) from None

    def saved_seat(self, journal: Path) -> SavedGame:
        header, charter, seat = read_header(journal)
        return _saved(journal, charter, seat)._replace(practice=header.offline)

    def companions(self, charter: Charter, seat: int) -> list[Path]:
        seats = self._journals(f"{charter.fingerprint}_*.jsonl")
        return [saved.path for saved, header in seats if header.companion_of == seat]

    def history(self) -> list[PastGame]:
        """Every game once, newest first, with those that can be resumed. Raises DubitoError."""
        others = {each.journal for _, stored in stored_evenings(self.evenings) for each in stored.people[1:]}
        journals = (saved.path for saved, header in self._journals("*.jsonl") if not header.bot_level)
        own = [path for path in journals if path.name not in others]
        return read_past_games(self.games, own)

    def past_games(self) -> list[SavedGame]:
        """Every transcript, newest first."""
        games = []
        for path in self.games.glob("*.jsonl"):
            with suppress(OSError, ValueError, RecursionError, BadCharter), path.open("rb") as file:
                header = msgspec.json.decode(file.readline(2**16), type=dict[str, Any])
                charter = Charter.parse(header.get("charter"))
                seats = {str(seat): seat for seat in range(len(charter.players))}
                games.append(_saved(path, charter, seats.get(path.stem.rpartition("_")[2])))
        return _newest_first(games)

    def _journals(self, pattern: str) -> list[tuple[SavedGame, Header]]:
        found = []
        for path in self.journals.glob(pattern):
            with suppress(OSError, JournalError):
                header, charter, seat = read_header(path)
                found.append((_saved(path, charter, seat)._replace(practice=header.offline), header))
        return found


def _saved(path: Path, charter: Charter, seat: int | None) -> SavedGame:
    name = "" if seat is None else charter.names[seat]
    return SavedGame(path, charter.name, charter.names, name, path.stat().st_mtime, charter.fingerprint)


def _newest_first(games: Iterable[SavedGame]) -> list[SavedGame]:
    return sorted(games, key=lambda game: game.when, reverse=True)
