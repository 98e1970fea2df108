"""The games of a home folder: each once, with how it ended, grouped by evening."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from p2p_dubito.core.charter import Charter
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.rules.events import Outcome
from p2p_dubito.storage.glance import Departure, Glance, glance, read_charter

EVENING_GAP = 3 * 3600  # the most seconds between two games of an evening, where no nonce tells

PastOutcome = Outcome | Departure | Literal["cheating", "unfinished", "damaged"]


class PastGame(Struct, frozen=True, kw_only=True):
    """One game, as it ended for this user. After `left` or `removed`, the winner may be unknown."""

    charter: Charter
    seat: int | None  # this user's; None if they watched
    when: float  # when its file was last written, which is when it ended
    outcome: PastOutcome
    winner: int | None
    culprit: int | None
    transcript: Path | None  # None for a game that a crash left with only its journal
    resumable: bool


class OwnRecord(NamedTuple):
    """Of the games in which this user had a seat. Those that nobody won are in `games` alone."""

    games: int
    won: int
    lost: int
    left: int
    removed: int


Evening = tuple[PastGame, ...]
"""Newest first."""


class _Copy(NamedTuple):
    """One file of a game."""

    path: Path
    charter: Charter
    seat: int | None
    when: float
    kind: Literal["transcript", "evidence", "journal"]
    says: Glance


def read_past_games(folder: Path, journals: Iterable[Path] = ()) -> list[PastGame]:
    """Newest first. `journals` are those of this user's own seats. A file that is no game is skipped."""
    try:
        transcripts = [path for path in folder.iterdir() if path.suffix in (".jsonl", ".evidence")]
    except FileNotFoundError:
        transcripts = []
    except OSError as error:
        raise DubitoError(Phrase("error.home.unreadable", folder=folder, cause=error)) from None
    copies: dict[bytes, list[_Copy]] = defaultdict(list)
    for paths, is_journal in ((transcripts, False), (journals, True)):
        for path in sorted(paths):
            with suppress(OSError):
                if path.is_file() and (copy := _read_copy(path, is_journal)):
                    copies[copy.charter.game].append(copy)
    return sorted(map(_one_game, copies.values()), key=lambda game: game.when, reverse=True)


def own_record(games: Iterable[PastGame]) -> OwnRecord:
    seated = [game for game in games if game.seat is not None]
    outcomes = Counter(game.outcome for game in seated)
    decided = [game for game in seated if game.winner is not None and game.outcome not in ("left", "removed")]
    won = sum(game.winner == game.seat for game in decided)
    return OwnRecord(len(seated), won, len(decided) - won, outcomes["left"], outcomes["removed"])


def by_evening(games: Sequence[PastGame]) -> list[Evening]:
    """Group games that are given newest first, and keep that order.

    A player keeps one nonce for a whole evening, so this user's own nonce ties its games together, and
    the others' nonces attach a game that the user only watched. Older releases drew a nonce for each game:
    games that no nonce ties are grouped by the table's name and the time.
    """
    evening_of = {
        player.nonce: own for game in games if (own := _own_nonce(game)) for player in game.charter.players
    }
    tied: dict[str, list[PastGame]] = defaultdict(list)
    for game in games:
        nonces = [player.nonce for player in game.charter.players]
        shared = (evening_of[nonce] for nonce in nonces if nonce in evening_of)
        tied[_own_nonce(game) or next(shared, nonces[0])].append(game)
    evenings: list[list[PastGame]] = []
    loose: dict[str, list[PastGame]] = {}  # by table, the evening that an earlier game may still join
    for group in tied.values():
        game = group[0]
        later = loose.get(game.charter.name) if len(group) == 1 else None
        if later and later[-1].when - game.when <= EVENING_GAP:
            later.append(game)
            continue
        evenings.append(group)
        if len(group) == 1:
            loose[game.charter.name] = group
    return [tuple(evening) for evening in evenings]


def _own_nonce(game: PastGame) -> str | None:
    return None if game.seat is None else game.charter.players[game.seat].nonce


def _read_copy(path: Path, is_journal: bool) -> _Copy | None:
    """A file is named FINGERPRINT_SEAT.jsonl. Evidence from a dropped branch adds .evidence to that."""
    if not (charter := read_charter(path)) or not charter.players:
        return None
    name = path.stem.removesuffix(".jsonl")
    seat = {str(seat): seat for seat in range(len(charter.players))}.get(name.rpartition("_")[2])
    if is_journal:
        return _Copy(path, charter, seat, path.stat().st_mtime, "journal", Glance())
    kind: Literal["transcript", "evidence"] = "transcript" if name == path.stem else "evidence"
    return _Copy(path, charter, seat, path.stat().st_mtime, kind, glance(path, charter, seat))


def _one_game(copies: Sequence[_Copy]) -> PastGame:
    """A user who left and watched on has two transcripts: one knows their seat, the other the result."""
    best = max(
        copies,
        key=lambda copy: (copy.kind == "transcript", bool(copy.says.outcome), not copy.says.damaged),
    )
    journal = next((copy for copy in copies if copy.kind == "journal"), None)
    seat = next((copy.seat for copy in (journal or best, *copies) if copy.seat is not None), None)
    says = best.says
    if seat != best.seat and best.kind == "transcript":
        with suppress(OSError):
            says = glance(best.path, best.charter, seat)
    culprit = next((copy.says.culprit for copy in (best, *copies) if copy.says.culprit is not None), None)
    return PastGame(
        charter=best.charter,
        seat=seat,
        when=max(copy.when for copy in copies),
        outcome=_outcome(says, cheated=culprit is not None, gave_up=seat is not None and journal is None),
        winner=says.places[0] if says.places and says.places[0] != says.culprit else None,
        culprit=culprit,
        transcript=None if best.kind == "journal" else best.path,
        resumable=journal is not None,
    )


def _outcome(says: Glance, *, cheated: bool, gave_up: bool) -> PastOutcome:
    if says.departure:
        return says.departure
    if says.culprit is not None or (cheated and not says.outcome):
        return "cheating"
    if says.outcome:
        return says.outcome
    if says.damaged:
        return "damaged"
    # A seat saves no step that it did not see close, so its own leaving shows only in the journal being gone.
    return "left" if gave_up else "unfinished"
