"""The evening's chat. Each line is signed, so any computer may pass it on or replay it (SPEC 16.6)."""

import time
from collections import deque
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from p2p_dubito.core.encoding import canonical
from p2p_dubito.crypto.signing import SigningKey, verify_signature
from p2p_dubito.net.table.frames import Roster, Said
from p2p_dubito.net.token_bucket import TokenBucket

CHAT_LINES = 100

_PURPOSE = "table chat"


class Line(Struct, frozen=True):
    """A line that this computer holds. `number` counts them here."""

    number: int
    name: str
    said: Said


class Chat:
    """The latest lines, in the order in which they reached this computer."""

    def __init__(self, evening: str, lines: Iterable[Line] = ()) -> None:
        self.lines = deque(lines, maxlen=CHAT_LINES)
        self._evening = bytes.fromhex(evening)
        self._latest = {line.said.person: line.said.number for line in self.lines if line.said.sig}
        self._rates: dict[str, TokenBucket] = {}

    def sign(self, person: SigningKey, kind: str, text: str) -> Said:
        key = person.public.hex()
        # The time keeps numbers rising even if a crash has lost the last few.
        number = max(self._latest.get(key, 0) + 1, time.time_ns() // 10**6)
        said = Said(person=key, number=number, kind=kind, text=text)
        return replace(said, sig=person.sign(_PURPOSE, self._content(said)).hex())

    def hear(self, said: Said, roster: Roster, now: float) -> bool:
        """Whether the line is new and genuine, and so worth passing on."""
        author = next((member for member in roster.members if member.key == said.person), None)
        if not author or author.state == "turned-away" or said.number <= self._latest.get(said.person, 0):
            return False
        if not verify_signature(
            bytes.fromhex(said.person), _PURPOSE, self._content(said), bytes.fromhex(said.sig)
        ):
            return False
        if not self._rates.setdefault(said.person, TokenBucket(1, CHAT_LINES)).take(now):
            return False
        self._latest[said.person] = said.number
        self.add(author.name, said)
        listed = {member.key for member in roster.members}
        self._rates = {key: rate for key, rate in self._rates.items() if key in listed}
        return True

    def add(self, name: str, said: Said) -> None:
        """Show a line without checking it. One with no signature is never passed on."""
        self.lines.append(Line(self.lines[-1].number + 1 if self.lines else 1, name, said))

    def history(self) -> list[Said]:
        return [line.said for line in self.lines if line.said.sig]

    def _content(self, said: Said) -> bytes:
        return self._evening + canonical([said.person, said.number, said.kind, said.text])
