"""What an audit found."""

from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from p2p_dubito.audit.replay import Replay
from p2p_dubito.core.settings import Settings
from p2p_dubito.i18n import Phrase
from p2p_dubito.rules.events import Outcome

Verdict = Literal["valid", "cheating", "unfinished", "damaged"]

EXIT_CODES: dict[Verdict, int] = {"valid": 0, "cheating": 1, "unfinished": 3, "damaged": 4}
_NOT_IN_JSON = ("replay", "removals", "bots", "seats")


class Removal(Struct, frozen=True, kw_only=True):
    """A player who left or was voted out, and when."""

    name: str
    left: bool
    when: Literal["deal", "game", "end"]  # "end" is once somebody has won, or the game is over
    plays: int  # how many had been made
    voters: tuple[str, ...]


class AuditReport(Struct, frozen=True, kw_only=True, dict=True):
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

    # What follows is for screens, and is not in the JSON.
    replay: Replay | None = None  # None before the deal, and for a damaged file
    removals: tuple[Removal, ...] = ()
    seats: tuple[str, ...] = ()  # the players by seat
    bots: tuple[str, ...] = ()

    @property
    def why(self) -> Phrase | None:
        """`reason`, for any language. It is no field, so that a report stays plain data for msgspec."""
        return self.__dict__.get("why")

    def changed(self, *, why: Phrase | None = None, **fields: object) -> "AuditReport":
        """A copy with these fields, and with this reason if one is given."""
        why = why or self.why
        report = msgspec.structs.replace(self, **fields, reason=str(why) if why else self.reason)
        report.__dict__["why"] = why
        return report

    def as_dict(self) -> dict[str, Any]:
        """The fields that `dubito audit --json` prints about the file itself."""
        fields = {name: getattr(self, name) for name in self.__struct_fields__ if name not in _NOT_IN_JSON}
        return dict(msgspec.to_builtins(fields))
