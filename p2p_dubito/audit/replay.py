"""A game told again event by event, with every disclosed hand face up. Seats are numbers."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from p2p_dubito.audit.reading import Chain
from p2p_dubito.core.perspective import Perspective
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.house import Rules


class Frame(Struct, frozen=True, kw_only=True):
    """An event, and the table once its step has closed. Lists are by seat; None is not disclosed."""

    line: int  # where its step begins in the transcript
    event: ev.Event
    bluff: bool | None  # for a play whose cards are known
    hands: tuple[tuple[str, ...] | None, ...]
    counts: tuple[int, ...]
    pile: int
    turn: int


class Conduct(Struct, frozen=True, kw_only=True):
    """How one player played. Only a disclosed key shows how many `bluffs` they tried."""

    seat: int
    name: str
    plays: int
    bluffs: int | None
    caught: int
    doubts: int
    doubts_right: int


class Replay(Struct, frozen=True, kw_only=True):
    """`names` is by seat, and `players` in turn order. The first frame is the deal."""

    rules: Rules
    names: tuple[str, ...]
    players: tuple[Conduct, ...]
    frames: tuple[Frame, ...]


def replay(chain: Chain) -> Replay | None:
    """None if the cards were never dealt."""
    if chain.state.board is None:
        return None
    frames, names = tuple(_frames(chain)), chain.charter.names
    disclosed = dict(chain.state.disclosed)
    counted: Counter[tuple[str, int]] = Counter()
    for frame in frames:
        match frame.event:
            case ev.Played(seat=seat):
                counted["plays", seat] += 1
                counted["bluffs", seat] += bool(frame.bluff)
            case ev.Opened(claimant=claimant, doubter=doubter, truthful=truthful):
                counted["doubts", doubter] += 1
                counted["right", doubter] += not truthful
                counted["caught", claimant] += not truthful
    players = tuple(
        Conduct(
            seat=seat,
            name=names[seat],
            plays=counted["plays", seat],
            bluffs=counted["bluffs", seat] if seat in disclosed else None,
            caught=counted["caught", seat],
            doubts=counted["doubts", seat],
            doubts_right=counted["right", seat],
        )
        for seat in chain.state.order
    )
    return Replay(rules=chain.state.rules, names=names, players=players, frames=frames)


def _frames(chain: Chain) -> Iterator[Frame]:
    rules, secrets = chain.state.rules, dict(chain.state.disclosed)
    perspective = Perspective(rules, secrets)
    for _, lines, state in chain.steps:
        if (board := state.board) is None or not state.events:
            continue
        seats = range(len(board.counts))
        hands = tuple(perspective.hand(state, seat) if seat in secrets else None for seat in seats)
        for event in perspective.events(state, None):
            bluff = None
            if isinstance(event, ev.Played) and event.cards is not None:
                bluff = not rules.is_true(event.rank, event.cards)
            yield Frame(
                line=lines[0].number,
                event=event,
                bluff=bluff,
                hands=hands,
                counts=board.counts,
                pile=board.pile_size,
                turn=board.turn,
            )
