"""What is known about a game besides its transcript, by the computer on which somebody asks about it."""

from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from p2p_dubito.audit.damage import Damage
from p2p_dubito.audit.luck import OwnGame
from p2p_dubito.audit.reading import Reading

Agreement = Literal["own", "same", "shorter", "longer", "parts", "conflicts", "altered", "unreadable"]
"""How a file stands to the copy that this computer kept. "unreadable" is said of the kept one."""


class Conviction(NamedTuple):
    """Proof of cheating in a file other than the one audited. `aside` is on a branch that was dropped."""

    name: str
    path: str | None
    aside: bool


class Asker(Struct, frozen=True, kw_only=True):
    """As it stands, a stranger. A caller fills in only what it knows, and the answer claims no more."""

    presence: Literal["played", "watched", "absent"] = "absent"  # of this computer
    seat: int | None = None  # the asker's own
    expected: bool = False  # the game is the one whose fingerprint the asker gave
    misnamed: str | None = None  # the file bears the name of this other game, which this computer kept

    agreement: Agreement | None = None  # None if there was no copy to compare with
    kept: str | None = None  # where that copy is, for a reader who can go and audit it
    convicted: Conviction | None = None
    left: bool = False  # the asker can no longer go back to the game, so a copy that stops early was given up

    shared: tuple[int, ...] | None = None  # the other seats on this computer; None if that is not known
    lender: str | None = None  # on a phone: whose computer carried the seat, and does this check
    earlier: tuple[OwnGame, ...] = ()  # the asker's games before this one, oldest first

    @property
    def vouches(self) -> bool:
        """Whether there is a reason to believe that the game happened, and as the file tells it."""
        doubtful = self.agreement in ("parts", "conflicts", "altered") or bool(
            self.convicted and not self.convicted.aside
        )
        return (self.presence != "absent" or self.expected) and not doubtful

    def without_paths(self) -> "Asker":
        """For a reader who may be on another machine."""
        return replace(self, kept=None, convicted=self.convicted and self.convicted._replace(path=None))


def agreement(given: Reading, kept: Reading) -> Agreement:
    """For two copies of one game in which no messages conflict."""
    if given.chain is None or isinstance(given.finding, Damage):
        return "altered"
    if kept.chain is None or isinstance(kept.finding, Damage):
        return "unreadable"
    ours, theirs = kept.chain.passed, given.chain.passed
    # A seat can sign one message in two ways, so different bytes are not yet different messages.
    if any(a.packed != b.packed and a.message.id != b.message.id for a, b in zip(ours, theirs, strict=False)):
        return "parts"
    return "same" if len(ours) == len(theirs) else "shorter" if len(theirs) < len(ours) else "longer"
