"""The hard bot. It weighs each choice by its estimated chance of going on to win."""

import math
import random
from collections.abc import Iterable, Iterator

from p2p_dubito.bots.baselines import Bot
from p2p_dubito.bots.masks import Style
from p2p_dubito.bots.memory import Memory
from p2p_dubito.bots.odds import attention, of_rank, outlook, spare_cards, usefulness
from p2p_dubito.rules.board import Claim
from p2p_dubito.rules.cards import JOKER, rank_of
from p2p_dubito.rules.moves import Play
from p2p_dubito.rules.view import SeatView

# A hand's burden is about the number of turns that it will take to shed.
_PER_CARD = 0.15
_DUE_DISCOUNT = 0.6  # for a rank that is about to come round
_PER_ROUND_WAITED = 0.5
_LEAST_BURDEN = 2.0
_RIVAL_PER_RANK = 0.8
_STEEPNESS = 2.0  # how sharply the lighter hand is favoured
_SLIPS_THROUGH = 0.45  # the chance of shedding one more card by a bluff, on the way to a true last play
_NOBODY_WINS_FIRST = 0.9  # in one round
_SHED_FREELY = 2  # cards, by a player who may choose any rank
_FULL_ATTENTION = 80  # plays
_WHIM = 0.02  # close choices go either way, so that the bot cannot be read

Tally = list[float]  # cards by rank, with jokers last; fractions stand for cards that a pile may hold


class Hard(Bot):
    def __init__(self, rng: random.Random, style: Style | None = None) -> None:
        super().__init__(rng, style)
        self._memory: Memory | None = None

    def lay(self, view: SeatView) -> Play:
        position = _Position(view, self._recall(view))
        return max(position.plays(), key=lambda play: position.after_play(play) * self._whim())

    def doubt(self, view: SeatView) -> bool:
        board, claim = view.board, view.board.claim
        assert claim is not None
        if not board.counts[claim.seat] and not board.places:
            return True
        if self.rng.random() > attention(max(0, board.plays - _FULL_ATTENTION)):
            return False
        position = _Position(view, self._recall(view))
        return position.after_doubt(claim) * self._whim() > position.after_pass(claim)

    def _recall(self, view: SeatView) -> Memory:
        if self._memory is None or not self._memory.leads_to(view):
            self._memory = Memory(view)
        self._memory.read(view)
        return self._memory

    def _whim(self) -> float:
        return 1 + _WHIM * self.rng.uniform(-1, 1)


class _Position:
    """Estimates the chance of winning after each thing that may happen next."""

    def __init__(self, view: SeatView, memory: Memory) -> None:
        self.view, self.memory = view, memory
        self.board = board = view.board
        self.rules, self.ranks = board.rules, board.rules.pack.ranks
        self.rivals = board.after(view.seat)
        self.seats = len(self.rivals) + 1
        self.calm = round(1 - (board.doubts + 2) / (board.plays + 10), 1)
        self.hand = self._tally(view.hand)
        self.pile = memory.expected_pile()
        self.pile_size = board.pile_size
        self.strengths = {seat: self._rival_strength(board.counts[seat]) for seat in self.rivals}
        self.field = sum(self.strengths.values())

    def plays(self) -> Iterator[Play]:
        """The plays worth weighing: all of a rank, topped up with jokers or with spare cards."""
        hand, most = self.view.hand, self.rules.set_size
        jokers, allowed = of_rank(hand, JOKER), self.board.ranks_allowed
        for rank in allowed:
            true = of_rank(hand, rank)
            if true:
                yield Play(true, rank)
            elif len(allowed) == len(self.ranks):
                continue
            if len(true) < most:
                if jokers:
                    finishing = len(true) + len(jokers) == len(hand) <= most
                    yield Play(hand if finishing else true + jokers[:1], rank)
                spare = spare_cards(self.view, rank, self.calm)
                for extra in range(1, min(len(spare), most - len(true)) + 1):
                    yield Play(true + spare[:extra], rank)
        if len(jokers) == len(hand):
            yield Play(hand, allowed[0])

    def after_play(self, play: Play) -> float:
        count, true = len(play.cards), self.rules.is_true(play.rank, play.cards)
        if count == len(self.view.hand):
            if true:
                return math.inf
            doubted = 0.98
        else:
            doubted = 1 - math.prod(
                1 - self.memory.doubt_chance(seat, play.rank, count) for seat in self.rivals
            )
        left = [held - laid for held, laid in zip(self.hand, self._tally(play.cards), strict=True)]
        if true:
            field = sum(self._field_if_takes(seat, self.pile_size + count) for seat in self.rivals)
            if_doubted = self._on_turn(left, play.rank, field / len(self.rivals))
        else:
            if_doubted = self._burdened(play.rank, self.seats // 2 + 1, self.field)
        return doubted * if_doubted + (1 - doubted) * self._waiting(left, play.rank, self.seats, self.field)

    def after_pass(self, claim: Claim) -> float:
        return self._waiting(self.hand, claim.rank, self._plays_away(claim.seat), self.field)

    def after_doubt(self, claim: Claim) -> float:
        truth = self.memory.open_truth()
        if_right = self._on_turn(self.hand, claim.rank, self._field_if_takes(claim.seat, self.pile_size))
        # A true claimant plays again at once, which hurts most when they are nearly out.
        left = self.board.counts[claim.seat]
        shed = min(left, _SHED_FREELY if self.rules.after_doubt == "any" else 1)
        field = self._field_if_takes(claim.seat, -shed)
        if_wrong = self._burdened(claim.rank, self._plays_away(claim.seat) + 1, field)
        return truth * if_wrong + (1 - truth) * if_right

    def _plays_away(self, claimant: int) -> int:
        return len(self.rivals) - self.rivals.index(claimant)

    def _burdened(self, doubted: str, plays: int, field: float) -> float:
        """We take the pile."""
        hand = [held + taken for held, taken in zip(self.hand, self.pile, strict=True)]
        return self._waiting(hand, self.rules.rank_after_doubt(doubted), plays, field)

    def _on_turn(self, hand: Tally, doubted: str, field: float) -> float:
        """We have won a doubt, and play at once."""
        allowed = self.rules.ranks_after(self.rules.rank_after_doubt(doubted))
        rank = max(allowed, key=lambda rank: hand[self.ranks.index(rank)])
        left = hand.copy()
        left[self.ranks.index(rank)] = 0
        return self._waiting(left, rank, self.seats, field) if any(left[:-1]) else 1.0

    def _waiting(self, hand: Tally, last: str | None, plays: int, field: float) -> float:
        """Our turn comes `plays` plays after a claim of `last`, against rivals of total strength `field`."""
        cards = sum(hand)
        if not cards:
            return 1.0
        useful = usefulness(self.rules, last, plays, self.seats, self.calm)
        burden = sum(
            min(held, 1) * (1 - _DUE_DISCOUNT * soon)
            for held, soon in zip(hand[:-1], useful, strict=True)
            if held
        )
        burden += _PER_CARD * (cards - 4 * hand[-1]) + _PER_ROUND_WAITED * plays / self.seats
        strength = _strength(max(0, burden))
        finish = self._finish_chance(hand, last, plays) if cards <= 2 * self.rules.set_size else 0
        return finish + (1 - finish) * strength / (strength + field)

    def _finish_chance(self, hand: Tally, last: str | None, plays: int) -> float:
        """The chance of the best plan to end on a true play within three turns."""
        unplayed = {at: held for at, held in enumerate(hand[:-1]) if held}
        best = 0.0
        for turn in range(3):
            due = outlook(self.rules, last, plays + turn * self.seats, self.calm)
            cards = sum(unplayed.values())
            endings = [(due[at], cards - held) for at, held in unplayed.items()]
            if hand[-1]:
                endings.append((1.0, cards))
            idle_turns = turn - (sum(hand) - cards)  # with nothing true to play, so a bluff is forced
            for chance, to_bluff in endings:
                if turn or not to_bluff:
                    bluffs = max(to_bluff, idle_turns)
                    best = max(best, chance * _NOBODY_WINS_FIRST ** (turn + 1) * _SLIPS_THROUGH**bluffs)
            unplayed = {at: held * (1 - due[at]) for at, held in unplayed.items()}
        return best

    def _field_if_takes(self, seat: int, cards: int) -> float:
        return self.field - self.strengths[seat] + self._rival_strength(self.board.counts[seat] + cards)

    def _rival_strength(self, cards: int) -> float:
        ranks = len(self.ranks) * (1 - math.exp(-cards / len(self.ranks)))
        return _strength(_RIVAL_PER_RANK * ranks + _PER_CARD * cards)

    def _tally(self, cards: Iterable[str]) -> Tally:
        held = [rank_of(card) for card in cards]
        return [held.count(rank) for rank in (*self.ranks, JOKER)]


def _strength(burden: float) -> float:
    return math.pow(burden + _LEAST_BURDEN, -_STEEPNESS)
