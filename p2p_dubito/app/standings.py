"""The evening's standings: a pure fold over the games' own records, never over anybody's word."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import pairwise
from typing import Generic, Literal, TypeVar

from msgspec import Struct

from p2p_dubito.audit.damage import Damage
from p2p_dubito.audit.reading import read
from p2p_dubito.core.chain.ledger import Ledger
from p2p_dubito.core.charter import Charter
from p2p_dubito.core.referee.evidence import Evidence
from p2p_dubito.core.state import State
from p2p_dubito.rules import events as ev

Identity = TypeVar("Identity", bound=Hashable)


class SeatRecord(Struct, frozen=True, kw_only=True):
    """What one seat did in one game. Going once it has a place, or once the game is decided, is not noted."""

    bluffs_caught: int = 0  # its own bluffs that were found out
    good_doubts: int = 0
    walked_out: bool = False
    voted_out: bool = False


class GameRecord(Struct, frozen=True, kw_only=True):
    """What a closed game adds to the standings.

    Evidence stops each peer wherever it happens to be, so honest copies of such a game can differ in
    length. Unless the result was countersigned first, the seats' records are therefore empty.
    """

    game: str  # its id, in hexadecimal
    charter: Charter
    outcome: ev.Outcome | Literal["cheating"]
    winner: int | None  # a countersigned win stands after cheating, unless the winner is the cheat
    seats: tuple[SeatRecord, ...]

    @property
    def weight(self) -> tuple[bool, bool]:
        """Of two copies of a game, the heavier counts.

        After a game, a loser can sign nonsense for an early step, and so make a copy that ends there in
        proof against them. That must not wipe out the result that everybody countersigned.
        """
        return self.outcome != "cheating", self.winner is not None

    @staticmethod
    def read(transcript: bytes) -> "GameRecord | None":
        """Repeat every check of the referee, which takes about as long as an audit.

        None if the transcript is damaged, or the game never closed.
        """
        chain, finding = read(transcript)
        if chain is None or isinstance(finding, Damage):
            return None
        states = [State.first(chain.charter), *(step.after for step in chain.steps)]
        return _record(states, finding.evidence if finding else None)

    @staticmethod
    def of(ledger: Ledger) -> "GameRecord | None":
        """What `read` would make of this ledger's transcript, without checking it all again.

        If the evidence lies on a dropped branch, that is its `evidence_transcript`: the other never closes.
        """
        return _record([node.state for node in ledger.path], ledger.evidence)


class Standing(Struct, Generic[Identity], frozen=True, kw_only=True):
    """One row of the standings. `games` are those in which this player was dealt in."""

    identity: Identity
    name: str
    bot: bool
    games: int
    wins: int
    bluffs_caught: int
    good_doubts: int
    walked_out: int
    place: int  # 1, 1, 3: shared by those with as many wins and as many good doubts


def standings(
    records: Iterable[GameRecord], who: Callable[[GameRecord, int], Identity]
) -> tuple[Standing[Identity], ...]:
    """A row for each player, best first. `who` tells which player held a seat of a game.

    A row takes its name from the last record that has the player. Nothing else depends on the order of the
    records, and a game that is given twice counts once.
    """
    seated: dict[Identity, list[tuple[GameRecord, int]]] = {}
    for record in _each_game_once(records):
        for seat in range(len(record.seats)):
            seated.setdefault(who(record, seat), []).append((record, seat))
    scores = {identity: _score(games) for identity, games in seated.items()}

    def order(identity: Identity) -> tuple[int, int, tuple[str, int]]:
        # Identities need not be sortable, and names change, but a seat in a game is one player's alone.
        wins, good_doubts = scores[identity]
        return -wins, -good_doubts, min((record.game, seat) for record, seat in seated[identity])

    return tuple(
        _row(identity, seated[identity], 1 + sum(score > scores[identity] for score in scores.values()))
        for identity in sorted(seated, key=order)
    )


def _each_game_once(records: Iterable[GameRecord]) -> Iterable[GameRecord]:
    """Of two copies, the heavier. After that, any rule will do that ignores their order."""
    chosen: dict[str, GameRecord] = {}
    for record in records:
        copies = (record, chosen.get(record.game, record))
        chosen[record.game] = max(copies, key=lambda copy: (copy.weight, repr(copy)))
    return chosen.values()


def _score(games: Sequence[tuple[GameRecord, int]]) -> tuple[int, int]:
    wins = sum(record.winner == seat for record, seat in games)
    return wins, sum(record.seats[seat].good_doubts for record, seat in games)


def _row(identity: Identity, games: Sequence[tuple[GameRecord, int]], place: int) -> Standing[Identity]:
    latest, latest_seat = games[-1]
    player, (wins, good_doubts) = latest.charter.players[latest_seat], _score(games)
    return Standing(
        identity=identity,
        name=player.name,
        bot=player.bot,
        games=sum(record.outcome != "void" for record, _ in games),
        wins=wins,
        bluffs_caught=sum(record.seats[seat].bluffs_caught for record, seat in games),
        good_doubts=good_doubts,
        walked_out=sum(record.seats[seat].walked_out for record, seat in games),
        place=place,
    )


def _record(states: Sequence[State], evidence: Evidence | None) -> GameRecord | None:
    last = states[-1]
    if evidence is None and last.phase != "end":
        return None
    places = last.board.places if last.board and last.countersigned else ()
    return GameRecord(
        game=last.charter.game.hex(),
        charter=last.charter,
        outcome="cheating" if evidence or last.outcome is None else last.outcome,
        winner=places[0] if places and not (evidence and evidence.culprit == places[0]) else None,
        seats=_seat_records(states if last.countersigned else states[:1]),
    )


def _seat_records(states: Sequence[State]) -> tuple[SeatRecord, ...]:
    caught, doubted = Counter[int](), Counter[int]()
    left: dict[int, bool] = {}
    for before, after in pairwise(states):
        placed = before.board.places if before.board else ()
        for event in after.events:
            if isinstance(event, ev.Opened) and not event.truthful:
                caught[event.claimant] += 1
                doubted[event.doubter] += 1
            elif isinstance(event, ev.Removed) and not before.outcome and event.seat not in placed:
                left[event.seat] = event.left
    return tuple(
        SeatRecord(
            bluffs_caught=caught[seat],
            good_doubts=doubted[seat],
            walked_out=left.get(seat) is True,
            voted_out=left.get(seat) is False,
        )
        for seat in range(len(states[0].charter.players))
    )
