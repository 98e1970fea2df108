"""Card counting: where each card probably is, from one seat."""

from collections import Counter
from collections.abc import Iterable, Sequence

from p2p_dubito.bots.odds import joker_count
from p2p_dubito.rules.cards import JOKER, rank_of
from p2p_dubito.rules.house import Rules

# A place is a seat's number or one of these.
PILE, OUT = -2, -1
_TRACE = 1e-6  # keeps a place possible for a card that was wrongly ruled out of it


class Whereabouts:
    """A chance for each card in each place. Cards of one rank are interchangeable, as suits never matter."""

    def __init__(self, rules: Rules, me: int, hand: Sequence[str], seats: int) -> None:
        size, ranks = rules.set_size, rules.pack.ranks
        self._me = me
        self._rows = {rank: range(at * size, (at + 1) * size) for at, rank in enumerate(ranks)}
        self._rows[JOKER] = range(len(ranks) * size, len(ranks) * size + joker_count(rules))
        total = self._rows[JOKER].stop
        self.sizes = [*[len(hand)] * seats, 0, total - seats * len(hand)]
        unseen = total - len(hand)
        self._chances = [[count / unseen] * total for count in self.sizes]
        self._chances[me] = [0.0] * total
        for rank, count in Counter(map(rank_of, hand)).items():
            for row in self._rows[rank][:count]:
                self._pin(row, me)

    def chances(self, place: int, rank: str) -> list[float]:
        """For each card of this rank, the chance that it is there."""
        rows = self._rows[rank]
        return self._chances[place][rows.start : rows.stop]

    def expected(self, place: int) -> list[float]:
        """How many cards of each rank are there on average, with jokers last."""
        return [sum(self.chances(place, rank)) for rank in self._rows]

    def move_seen(self, cards: Sequence[str], source: int, target: int) -> None:
        for rank, count in Counter(map(rank_of, cards)).items():
            for row in self._likeliest(self._rows[rank], source)[:count]:
                self._pin(row, target)
        self._resize(source, target, len(cards))

    def move_unseen(self, source: int, target: int, count: int, share: float | None = None) -> None:
        """Move cards taken at random. `share` overrides each card's chance of being among them."""
        if share is None:
            share = count / max(1, self.sizes[source])
        before, after = self._chances[source], self._chances[target]
        self._chances[target] = [there + here * share for here, there in zip(before, after, strict=True)]
        self._chances[source] = [here * (1 - share) for here in before]
        self._resize(source, target, count)

    def move_claimed(self, seat: int, rank: str, count: int, truth: float) -> None:
        """A play goes to the pile unseen, and is true with the chance `truth`."""
        self.doubt_holding(seat, rank, keep=count)
        rows = self._likeliest(self._rows[rank], seat)[:count]
        rows = [row for row in rows if self._chances[seat][row]]
        for row in rows:
            # Who bluffs seldom holds the rank.
            self._chances[seat][row] *= 0.2
            scale = (1 - truth) / sum(place[row] for place in self._chances)
            for place in self._chances:
                place[row] *= scale
            self._chances[PILE][row] += truth
        others = count - truth * len(rows)
        self.move_unseen(seat, PILE, count, others / max(others, self.sizes[seat] - truth * len(rows), 1))

    def doubt_holding(self, seat: int, rank: str, keep: int = 0) -> None:
        """A player puts down all they have of the rank they claim, so any more are likely elsewhere."""
        for row in self._likeliest(self._rows[rank], seat)[keep:]:
            self._chances[seat][row] *= 0.1

    def balance(self) -> None:
        """Nudge the chances towards every place holding its size and every card being somewhere."""
        scaled = []
        for place, (chances, size) in enumerate(zip(self._chances, self.sizes, strict=True)):
            if place != self._me:
                scale, trace = size / (sum(chances) or 1), _TRACE * size
                chances = [
                    0.0 if mine else chance * scale + trace
                    for chance, mine in zip(chances, self._chances[self._me], strict=True)
                ]
            scaled.append(chances)
        totals = [sum(row) or 1 for row in zip(*scaled, strict=True)]
        self._chances = [[a / b for a, b in zip(place, totals, strict=True)] for place in scaled]

    def _likeliest(self, rows: Iterable[int], place: int) -> list[int]:
        here, mine = self._chances[place], self._chances[self._me]
        return sorted(rows, key=lambda row: (-here[row], mine[row]))

    def _pin(self, row: int, target: int) -> None:
        for place in self._chances:
            place[row] = 0.0
        self._chances[target][row] = 1.0

    def _resize(self, source: int, target: int, count: int) -> None:
        self.sizes[source] -= count
        self.sizes[target] += count
