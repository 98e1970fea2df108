"""A player signs only what the lobby showed them, and only after they could read it (SPEC 13.1)."""

import math

from p2p_dubito.core.charter import Charter, Player
from p2p_dubito.core.settings import Settings
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.names import is_own_name

READING_TIME = 5.0


class UnfairStart(DubitoError):
    """The host offers something other than what this player asked for or was shown."""


def check_entry(charter: Charter, asked: Player) -> None:
    """Raise UnfairStart unless a roster or a charter seats this player as they asked, numbering apart."""
    seated = next((player for player in charter.players if player.key == asked.key), None)
    if seated is None or (seated.nonce, seated.bot) != (asked.nonce, asked.bot):
        raise UnfairStart(Phrase("error.start.entry"))
    if not is_own_name(seated.name, asked.name):
        raise UnfairStart(Phrase("error.start.renamed", name=seated.name))


def check_start(charter: Charter, roster: Charter | None) -> None:
    """Raise UnfairStart unless the charter to be signed is the last roster, to the letter."""
    if charter != roster:
        same_rules = roster is None or roster.settings == charter.settings
        raise UnfairStart(Phrase("error.start.players" if same_rules else "error.start.rules"))


class SettingsWatch:
    """Follows the settings of one lobby's rosters, to know whether the player has had time to read them."""

    def __init__(self, first: Settings) -> None:
        self.read_at = -math.inf  # sign nothing before this
        self.before: Settings | None = None  # what the latest change replaced
        self._latest = first

    def see(self, settings: Settings, now: float) -> None:
        if settings == self._latest:
            return
        # Changes in quick succession count as one, or a harmless last change would hide those before it.
        if now >= self.read_at or settings == self.before:
            self.before = self._latest
        self._latest, self.read_at = settings, now + READING_TIME
