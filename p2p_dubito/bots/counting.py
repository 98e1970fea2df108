"""Card counting: where the cards of each rank probably are, from one seat.

A card is *traced* once there is evidence of where it lies: we laid it, saw it turned over, or heard it
claimed. Evidence is seldom certain, so the traced counts are fractions. The other cards are *untraced*, and
are taken to be spread over the slots that no traced card fills. Suits never matter, so ranks are numbers
here, in the pack's order, with jokers last.
"""

import copy
import math
from collections.abc import Sequence

from p2p_dubito.bots.odds import count_odds, joker_count
from p2p_dubito.rules.house import Rules

# A place is a seat's number or one of these.
PILE, OUT = -2, -1
JOKERS = -1  # their place in a tally

Tally = list[float]
"""How many cards there are of each rank."""

_TINY = 1e-6
_NEGLIGIBLE = 1e-3
# A player nearly always lays all they have of the rank that they claim. These are the chances that they
# held back a traced card, if that rank comes round late or soon, and the same for an untraced card.
_HELD_BACK, _HELD_BACK_FOR_SOON, _HELD_BACK_UNTRACED = 0.4, 0.8, 0.03


class Whereabouts:
    """The size of each place and the cards traced to it. Our own hand is always traced exactly."""

    def __init__(self, rules: Rules, me: int, hand: Tally, sizes: Sequence[int]) -> None:
        """`sizes` gives every hand's, by seat. The pile is empty, and any other cards are out."""
        self._me = me
        self._in_deck = [rules.set_size] * len(rules.pack.ranks) + [joker_count(rules)]
        self._held_back = _HELD_BACK if rules.next_claim == "up" else _HELD_BACK_FOR_SOON
        self.sizes = [*sizes, 0, sum(self._in_deck) - sum(sizes)]
        self.traced = [[0.0] * len(hand) for _ in self.sizes]
        self.traced[me] = list(hand)
        # How likely an untraced slot of each place is to hold each rank, against 1 for any other slot.
        self._room = [[1.0] * len(hand) for _ in self.sizes]

    def copy(self) -> "Whereabouts":
        twin = copy.copy(self)
        twin.sizes = self.sizes.copy()
        twin.traced = [tally.copy() for tally in self.traced]
        twin._room = [room.copy() for room in self._room]
        return twin

    def untraced(self, rank: int) -> float:
        return max(0.0, self._in_deck[rank] - sum([tally[rank] for tally in self.traced]))

    def shares(self, rank: int) -> list[float]:
        """For each place, the chance that it holds a given untraced card of this rank."""
        weights = [slots * room[rank] for slots, room in zip(self._free_slots(), self._room, strict=True)]
        total = sum(weights) + _TINY
        return [weight / total for weight in weights]

    def holding(self, place: int, rank: int) -> list[float]:
        """The chance that the place holds exactly 0, 1, 2... cards of this rank."""
        share = self.shares(rank)[place]
        untraced = [share * part for part in _as_cards(self.untraced(rank))]
        return count_odds(_as_cards(self.traced[place][rank]) + untraced)

    def expected(self, place: int) -> Tally:
        """What a place holds on average."""
        slots = self._free_slots()
        share = slots[place] / (sum(slots) + _TINY)
        traced = map(sum, zip(*self.traced, strict=True))
        return [
            here + share * (total - anywhere) if anywhere < total else here
            for here, total, anywhere in zip(self.traced[place], self._in_deck, traced, strict=True)
        ]

    def move_seen(self, cards: Tally, source: int, target: int) -> None:
        for rank, count in enumerate(cards):
            if count:
                self.traced[source][rank] = max(0.0, self.traced[source][rank] - count)
                self.traced[target][rank] += count
                self._fit_deck(rank, target, 0 if target == self._me else count)
        self._resize(source, target, round(sum(cards)))

    def move_claimed(self, seat: int, rank: int, count: int, truth: float) -> None:
        """A play goes to the pile unseen, and is true with the chance `truth`."""
        had = self.traced[seat][rank]
        fitting = max(truth * count, min(had, count))
        self.traced[seat][rank] = 0.0
        self._spill(seat, PILE, min(1.0, (count - fitting) / max(1.0, self.sizes[seat] - fitting)))
        self.traced[seat][rank] = max(0.0, had - count)
        self.traced[PILE][rank] += fitting
        self._resize(seat, PILE, count)
        self._fit_deck(rank, PILE, 0)

    def move_unseen(self, source: int, target: int, count: int) -> None:
        """Move cards taken at random, which is usually all of them."""
        if count:
            slots, share = self._free_slots(), count / self.sizes[source]
            old, new = slots[target], slots[source] * share + _TINY
            self._room[target] = [(room * old + new) / (old + new) for room in self._room[target]]
            self._spill(source, target, share)
            self._resize(source, target, count)

    def note_claim(self, seat: int, rank: int) -> None:
        """True or not, a claim suggests that the seat has no more of that rank."""
        self.traced[seat][rank] *= self._held_back
        self._room[seat][rank] *= _HELD_BACK_UNTRACED

    def _free_slots(self) -> list[float]:
        return [max(0.0, size - sum(tally)) for size, tally in zip(self.sizes, self.traced, strict=True)]

    def _spill(self, source: int, target: int, share: float) -> None:
        before, after = self.traced[source], self.traced[target]
        self.traced[target] = [there + here * share for here, there in zip(before, after, strict=True)]
        self.traced[source] = [here * (1 - share) for here in before]

    def _fit_deck(self, rank: int, place: int, seen: float) -> None:
        """If more of a rank is traced than exists, believe less of all but our hand and the `seen` cards."""
        others = [tally for at, tally in enumerate(self.traced) if at != self._me]
        believed = sum([tally[rank] for tally in others]) - seen
        possible = max(0.0, self._in_deck[rank] - self.traced[self._me][rank] - seen)
        if believed > possible + _TINY:
            self.traced[place][rank] -= seen
            for tally in others:
                tally[rank] *= possible / believed
            self.traced[place][rank] += seen

    def _resize(self, source: int, target: int, count: int) -> None:
        self.sizes[source] -= count
        self.sizes[target] += count
        # More is traced to the source than it still holds, so some of the evidence was wrong.
        if (traced := sum(self.traced[source])) > self.sizes[source] + _TINY:
            self.traced[source] = [each * self.sizes[source] / traced for each in self.traced[source]]


def _as_cards(count: float) -> list[float]:
    """Read 2.4 cards as two certain ones, and a third with the chance 0.4."""
    part, whole = math.modf(count)
    return [1.0] * int(whole) + ([part] if part > _NEGLIGIBLE else [])
