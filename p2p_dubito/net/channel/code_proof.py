"""Proving a private table's code with SPAKE2, and rationing guesses at it."""

import hmac
import unicodedata
from collections import OrderedDict
from typing import Literal

import trio

from p2p_dubito.crypto.hashing import digest
from p2p_dubito.errors import DubitoError
from p2p_dubito.net.change_signal import ChangeSignal
from p2p_dubito.net.channel.handshake import BadHandshake
from p2p_dubito.net.token_bucket import TokenBucket

GUESSES_PER_HOST, SECONDS_PER_HOST_GUESS = 5, 10.0
GUESSES_IN_ALL, SECONDS_PER_GUESS = 30, 1.0

_REMEMBERED_HOSTS = 256

Side = Literal["client", "server"]


class WrongCode(DubitoError):
    """The two ends do not share a code, or the table will not check one just now."""


class CodeProof:
    """One side of one exchange. The arithmetic is slow pure Python, so it runs in a thread."""

    def __init__(self, side: Side, code: str, binding: bytes) -> None:
        self._side = side
        self._binding = binding
        # A code is passed on by voice, so case and spacing must not matter.
        spoken = " ".join(unicodedata.normalize("NFKC", code).casefold().split())
        self._password = spoken.encode(errors="surrogatepass")

    async def start(self) -> bytes:
        """Our message for the other side."""
        return await trio.to_thread.run_sync(self._start)

    async def finish(self, message: bytes) -> bytes:
        """Take the other side's message and return our confirmation."""
        try:
            self._secret: bytes = await trio.to_thread.run_sync(self._spake.finish, message)
        except Exception as error:  # the library's errors for a bad point have no common base
            raise BadHandshake from error
        return self._confirmation(self._side)

    def is_confirmed_by(self, confirmation: bytes) -> bool:
        expected = self._confirmation("server" if self._side == "client" else "client")
        return hmac.compare_digest(confirmation, expected)

    def _start(self) -> bytes:
        import spake2  # computes its parameters on import

        kind = spake2.SPAKE2_A if self._side == "client" else spake2.SPAKE2_B
        self._spake = kind(self._password, idA=self._binding, idB=self._binding)
        return bytes(self._spake.start())

    def _confirmation(self, side: Side) -> bytes:
        return digest(f"channel code {side}", self._secret, self._binding)


class GuessLimiter:
    """Charges for a guess when it starts, and pays back a right one.

    One address earns guesses far more slowly than the table does, so it cannot use up everybody's.
    """

    def __init__(self) -> None:
        self._everybody = _guesses(GUESSES_IN_ALL, SECONDS_PER_GUESS)
        self._hosts: OrderedDict[str, TokenBucket] = OrderedDict()
        self._undecided: list[str] = []
        self._decided = ChangeSignal()

    async def begin(self, host: str) -> bool:
        """Whether `host` may guess. If so, `end` must follow."""
        while self._spend(host, 0):
            # A guess under way may yet be paid back: many players can arrive at once from one address.
            if host not in self._undecided:
                return False
            await self._decided.wait()
        self._spend(host, 1)
        self._undecided.append(host)
        return True

    def end(self, host: str, *, right: bool) -> None:
        if right:
            self._spend(host, -1)
        self._undecided.remove(host)
        self._decided.notify()

    def _spend(self, host: str, count: int) -> bool:
        """Whether that leaves the host, or everybody, in debt."""
        now = trio.current_time()
        return max(self._everybody.charge(count, now), self._of(host).charge(count, now)) > 0

    def _of(self, host: str) -> TokenBucket:
        allowance = self._hosts.setdefault(host, _guesses(GUESSES_PER_HOST, SECONDS_PER_HOST_GUESS))
        self._hosts.move_to_end(host)
        if len(self._hosts) > _REMEMBERED_HOSTS:
            self._hosts.popitem(last=False)
        return allowance


def _guesses(at_once: int, seconds_each: float) -> TokenBucket:
    return TokenBucket(1 / seconds_each, at_once - 1)  # the last one is on credit
