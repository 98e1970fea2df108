"""Somebody whom this computer brings to the table."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import trio

from p2p_dubito.bots.strategy import Strategy
from p2p_dubito.core.seat.secrets import signing_key
from p2p_dubito.crypto.hashing import digest
from p2p_dubito.crypto.signing import SigningKey
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.names import clean_name
from p2p_dubito.net.table.frames import Entry, Wish
from p2p_dubito.net.table.vouchers import vouch
from p2p_dubito.net.token_bucket import TokenBucket
from p2p_dubito.storage.evening import StoredEvening, StoredPerson, new_secret
from p2p_dubito.text import MAX_NAME

if TYPE_CHECKING:
    from p2p_dubito.app.seat import Seat

_CROSSING_TIME = 2.0  # a deal may already be on its way when somebody stops being ready


def checked_name(name: str) -> str:
    if not (clean := clean_name(name)):
        raise DubitoError(Phrase("error.name", most=MAX_NAME))
    return clean


def computer_key(evening: StoredEvening) -> SigningKey:
    return SigningKey(digest("secret/computer", bytes.fromhex(evening.secret)))


class Person:
    """The owner, a bot, or somebody at a phone. `strategy` makes the bot that plays for them, if one does."""

    def __init__(
        self, evening: StoredEvening, stored: StoredPerson, strategy: Callable[[], Strategy] | None
    ) -> None:
        self.stored = stored
        self.strategy = strategy
        self.key = SigningKey(digest("secret/person", bytes.fromhex(stored.secret)))
        self.id = self.key.public.hex()
        self.seat: Seat | None = None  # their latest
        self.game = ""  # the id of the game that they are in, from the deal until their seat is done
        self.dismissed = ""  # the id of a game whose end they have finished looking at
        self.games_played = 0  # since the program started
        self.connections = 0  # of a phone
        self.going_home = False  # once their seat is done
        self.turned_away = False
        self.chat_rate = TokenBucket(0.5, 6)
        self._evening = evening.id
        self._computer = computer_key(evening).public.hex()
        self._ready_until = math.inf if stored.wish == "ready" else -math.inf
        self._take_seat_key()

    @property
    def entry(self) -> Entry:
        stored = self.stored
        return Entry(
            key=self.id,
            name=stored.name,
            kind=stored.kind,
            bot=self.strategy is not None,
            wish=stored.wish,
            seat=self.seat_key.public.hex(),
            voucher=self._voucher,
            game=self.game,
            online=stored.kind != "phone" or self.connections > 0,
        )

    @property
    def may_be_dealt(self) -> bool:
        return trio.current_time() < self._ready_until

    def wish(self, wish: Wish) -> None:
        self.stored.wish = wish
        soon = trio.current_time() + _CROSSING_TIME
        self._ready_until = math.inf if wish == "ready" else min(self._ready_until, soon)

    def spend_seat_secret(self) -> str:
        """The secret whose key is in a charter now. It must never serve in another (SPEC 10.1)."""
        spent, self.stored.seat_secret = self.stored.seat_secret, new_secret()
        self._take_seat_key()
        return spent

    def _take_seat_key(self) -> None:
        self.seat_key = signing_key(bytes.fromhex(self.stored.seat_secret))
        self._voucher = vouch(self._evening, self._computer, self.key, self.seat_key)
