"""A game told again event by event, with every disclosed hand face up. Seats are numbers."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from p2p_dubito.audit.reading import Chain
from p2p_dubito.core.seat.perspective import Perspective
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.cards import rank_of
from p2p_dubito.rules.house import Rules


class Frame(Struct, frozen=True, kw_only=True):
    """An event, and the table just after it. Lists are by seat, and None is not disclosed.

    The hands, the pile and `out` always add up to the deck.
    """

    line: int  # where its step begins in the transcript
    event: ev.Event
    bluff: bool | None  # for a play whose cards are known
    hands: tuple[tuple[str, ...] | None, ...]
    counts: tuple[int, ...]
    pile: int
    pile_cards: tuple[str | None, ...]  # oldest first
    out: int  # cards left over at the deal, discarded in sets, or gone with a player
    turn: int  # once the step has closed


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
    perspective, cards = Perspective(rules, secrets), None
    for _, lines, state in chain.steps:
        if (board := state.board) is None:
            continue
        if cards is None:
            dealt = enumerate(board.counts)
            cards = _Cards([list(perspective.hand(state, seat)) or [None] * count for seat, count in dealt])
        for event in perspective.events(state, None):
            cards.follow(event, rules)
            known = event.cards if isinstance(event, ev.Played) else None
            counts = tuple(map(len, cards.hands))
            yield Frame(
                line=lines[0].number,
                event=event,
                bluff=not rules.is_true(event.rank, known)
                if isinstance(event, ev.Played) and known
                else None,
                hands=tuple(
                    rules.sorted(filter(None, hand)) if seat in secrets else None
                    for seat, hand in enumerate(cards.hands)
                ),
                counts=counts,
                pile=len(cards.pile),
                pile_cards=tuple(card for _, card in cards.pile),
                out=len(rules.cards()) - sum(counts) - len(cards.pile),
                turn=board.turn,
            )


class _Cards:
    """Where the cards are, moved one event at a time. None stands for a card that is not disclosed.

    The referee's states will not do, since one step can hold several events: a bluff is turned over and its
    pile picked up at once, and a picture of the first must not show the second.
    """

    def __init__(self, hands: list[list[str | None]]) -> None:
        self.hands = hands
        self.pile: list[tuple[int, str | None]] = []  # each card with the seat that played it
        self._over = False

    def follow(self, event: ev.Event, rules: Rules) -> None:
        match event:
            case ev.Played(seat=seat):
                for card in event.cards or (None,) * event.count:
                    self.hands[seat].remove(card)
                    self.pile.append((seat, card))
            case ev.Opened(claimant=claimant, cards=cards):
                self.pile[-len(cards) :] = [(claimant, card) for card in cards]
            case ev.Took(seat=seat):
                self.hands[seat] += event.cards or (None,) * event.count
                self.pile = []
            case ev.Discarded(seat=seat, rank=rank):
                hand = self.hands[seat]
                hidden = None in hand
                hand[:] = hand[rules.set_size :] if hidden else [c for c in hand if c and rank_of(c) != rank]
            case ev.Removed(seat=seat) if not self._over:
                self.hands[seat] = []
                self.pile = [(player, card) for player, card in self.pile if player != seat]
            case ev.PileLost():
                self.pile = []
            case ev.Ended():
                self._over = True
