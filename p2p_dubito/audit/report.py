"""What an audit found."""

from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from p2p_dubito.audit.replay import Replay
from p2p_dubito.core.settings import Settings
from p2p_dubito.rules.events import Outcome

Verdict = Literal["valid", "cheating", "unfinished", "damaged"]

EXIT_CODES: dict[Verdict, int] = {"valid": 0, "cheating": 1, "unfinished": 3, "damaged": 4}


class AuditReport(Struct, frozen=True, kw_only=True):
    """The verdict on a transcript, and the game as far as it was proven. Players are given by name."""

    verdict: Verdict
    code: str | None = None  # why it is not valid, in a word
    reason: str | None = None  # the same as a sentence
    culprit: str | None = None  # only under "cheating"
    line: int | None = None  # under "cheating" and "damaged"
    file: str | None = None  # the copy that is reported, when several are compared

    game: str | None = None
    fingerprint: str | None = None
    table: str | None = None
    settings: Settings | None = None
    players: list[str] = field(default_factory=list)  # in turn order, or by seat until that is drawn
    removed: list[str] = field(default_factory=list)

    # Only a countersigned result is given, and none from a damaged file.
    outcome: Outcome | None = None
    winner: str | None = None
    places: list[str] = field(default_factory=list)

    plays: int = 0
    doubts: int = 0
    hands: dict[str, list[str]] = field(default_factory=dict)  # as dealt, where disclosed
    discarded: list[str] = field(default_factory=list)  # known only if every key was disclosed
    discarded_count: int = 0
    checked: dict[str, int] = field(default_factory=dict)  # how many messages of each kind passed
    replay: Replay | None = None  # None before the deal, and for a damaged file

    def as_dict(self) -> dict[str, Any]:
        """What `dubito audit --json` prints: everything but the replay."""
        fields: dict[str, Any] = msgspec.to_builtins(msgspec.structs.replace(self, replay=None))
        del fields["replay"]
        return fields
