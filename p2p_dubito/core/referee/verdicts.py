"""Checking each message once for all of a computer's seats in one game.

A verdict depends only on public things: the charter, the message, and the state that it names (SPEC 5.3). So
what has passed for one seat has passed for the next, and the two can hold the very same message and state.

Only a check that passed is remembered, under hashes of all that it read. A refusal is worked out again by
whoever asks. Nobody can make this grow beyond what the ledgers hold: they keep every message that passes the
referee and every state, and a message that is merely authentic is forgotten here once no ledger has it.
"""

import threading
from collections.abc import Sequence
from functools import lru_cache
from weakref import WeakValueDictionary

from p2p_dubito.core.charter import Charter
from p2p_dubito.core.messages import Message
from p2p_dubito.core.referee import judge
from p2p_dubito.core.referee.steps import close_step
from p2p_dubito.core.state import Effect, State
from p2p_dubito.crypto.signing import verify_signature

MAX_ASIDES = 16  # an aside reaches all of a computer's seats within moments, so the latest few are enough


class Verdicts:
    """The checks that have passed in one game. Ledgers in any number of threads may share it."""

    def __init__(self, charter: Charter) -> None:
        self.charter = charter
        self.verify_signature = lru_cache(MAX_ASIDES)(verify_signature)  # for asides
        self._lock = threading.Lock()  # held during a check, so that whoever needs the same one waits for it
        self._authentic: WeakValueDictionary[bytes, Message] = WeakValueDictionary()
        self._effects: dict[tuple[str, bytes], Effect] = {}
        self._states: dict[tuple[str, tuple[bytes, ...]], State] = {}

    def __deepcopy__(self, memo: dict[int, object]) -> "Verdicts":
        return Verdicts(self.charter)  # a lock cannot be copied, and the copy can check for itself

    def authentic(self, message: Message) -> Message | None:
        """The copy of this message to keep, or None if its seat did not sign it."""
        with self._lock:
            known = self._authentic.get(message.id)
            if known is not None and known.sig == message.sig:  # an id covers all but the signature
                return known
            if not message.is_authentic(self.charter):
                return None
            self._authentic[message.id] = message
            return message

    def check(self, state: State, message: Message) -> Effect:
        """What the referee makes of an authentic message. Raises Refusal."""
        key = state.hash, message.id
        with self._lock:
            if key not in self._effects:
                self._effects[key] = judge.check(state, message)
            return self._effects[key]

    def close_step(self, state: State, checked: Sequence[tuple[Message, Effect]]) -> State:
        key = state.hash, tuple(message.id for message, _ in checked)
        with self._lock:
            if key not in self._states:
                self._states[key] = close_step(state, checked)
            return self._states[key]
