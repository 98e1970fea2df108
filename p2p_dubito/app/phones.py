"""The seats that this computer lends to phones. A phone proves which is its own by a token."""

import secrets
from contextlib import suppress
from typing import TYPE_CHECKING

from p2p_dubito.app import hosting
from p2p_dubito.app.person import Person, checked_name
from p2p_dubito.app.screen import Screen
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.storage.evening import StoredPerson

if TYPE_CHECKING:
    from p2p_dubito.app.table import Table


class Phones:
    """The phones' side of a table. Only the owner's code holds this; a phone gets a `Screen`."""

    def __init__(self, table: "Table") -> None:
        self._table = table

    @property
    def lending(self) -> tuple[int, str] | None:
        """The port and the secret on which phones are served, so that a resume can serve them again."""
        return self._table.stored.lending

    def set_lending(self, port: int, secret: str) -> None:
        self._table.stored.lending = port, secret
        self._table.refresh()

    def lend(self, name: str) -> tuple[str, Screen]:
        """Seat somebody new. Returns their token and their screen."""
        stored = StoredPerson(name=checked_name(name), kind="phone", token=_new_token())
        hosting.check_free_seat(self._table)
        self._table.stored.spectator = False
        return stored.token, self._table.screens[self._table.add_person(stored)]

    def lent(self, token: str) -> Screen | None:
        person = self._holder(token)
        return self._table.screens[person] if person else None

    def note_phone(self, token: str, connected: bool) -> None:
        """Call once when a phone connects, and once when that connection ends."""
        if person := self._holder(token):
            person.connections = max(0, person.connections + (1 if connected else -1))
            self._table.declare()

    def hand_over(self, key: str) -> str:
        """Give a lent seat a new token, in view of all. The old phone's screen closes."""
        table = self._table
        person = next((each for each in table.people if each.id == key and each.stored.kind == "phone"), None)
        if person is None or person.turned_away:
            raise DubitoError(Phrase("error.table.nobody"))
        person.stored.token, person.connections = _new_token(), 0
        old = table.screens[person]
        table.screens[person] = Screen(table, old.grant, person)
        old.signal()
        table.talk.say(person, "", "handed-over")
        table.declare()
        return person.stored.token

    def turned_away(self, token: str) -> str | None:
        """The name under which the phone with this token was turned away, if it was."""
        return self._table.stored.turned_away.get(token)

    def let_back(self, token: str) -> None:
        self._table.stored.turned_away.pop(token, None)
        self._table.refresh()

    def remove_old_transcripts(self) -> None:
        """Each phone's latest stays, with any evidence beside it, for the phone to fetch."""
        latest = tuple(filter(None, (person.stored.transcript for person in self._table.people)))
        with suppress(OSError):
            for path in self._table.saving.phones.iterdir():
                if not str(path).startswith(latest):
                    path.unlink()

    def _holder(self, token: str) -> Person | None:
        phones = (
            person for person in self._table.people if person.stored.token and person in self._table.screens
        )
        return next(
            (each for each in phones if secrets.compare_digest(each.stored.token.encode(), token.encode())),
            None,
        )


def _new_token() -> str:
    return secrets.token_urlsafe(24)
