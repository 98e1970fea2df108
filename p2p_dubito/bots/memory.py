"""The hard bot's reading of a game, kept up to date from a seat's history."""

from collections import Counter
from typing import NamedTuple

from p2p_dubito.bots.counting import OUT, PILE, Whereabouts
from p2p_dubito.bots.guesses import guess_doubt, guess_truth, is_short
from p2p_dubito.bots.habits import Guess, Habits
from p2p_dubito.bots.odds import tally_of
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.view import SeatView

_REWRITABLE = 64  # how far back from its end a history may change
_STUDIED = 100  # events. A bot that joins a long game only skims the earlier ones, to answer in time.


class _Laid(NamedTuple):
    """A play, with our guess that it is true or, if it is our own, that it will be doubted."""

    play: ev.Played
    guess: Guess


class Memory:
    """The count of the cards and the players' records, as of the last play that was resolved."""

    def __init__(self, view: SeatView) -> None:
        self.me, self.rules = view.seat, view.board.rules
        self._ranks = self.rules.pack.ranks
        self.doubts = 0
        self._plays = self._jumps = 0
        self._previous_rank: str | None = None
        self._open: _Laid | None = None
        self._pile: list[_Laid] = []
        self._last_opened = 0  # the number of the play, which has been learnt from already
        self._claimed = [0] * len(self._ranks)  # what the table believes the pile to hold
        self.shown = [0] * len(self._ranks)  # what the table believes us to have taken, and not yet played
        self.discarded: set[str] = set()
        self._own_plays = Counter[tuple[int, str, int]]()  # by our hand's size, the rank and the count
        self._turns = Counter[tuple[int, int]]()  # by seat, and the size of its hand
        self.habits = Habits(len(view.board.order))
        self._playing = list(view.board.order)
        self._read = view.history[: _first_to_study(view.history)]
        self.cards = self._skim(self._read)

    def leads_to(self, view: SeatView) -> bool:
        """Whether the view's history carries on from what has been read."""
        tail = slice(max(0, len(self._read) - _REWRITABLE), len(self._read))
        return view.seat == self.me and view.history[tail] == self._read[tail]

    def read(self, view: SeatView) -> None:
        for event in view.history[len(self._read) :]:
            self._note(event)
        self._read = view.history

    @property
    def open_truth(self) -> float:
        """The chance that another seat's open claim is true."""
        assert self._open is not None
        return self._open.guess.chance

    @property
    def calm(self) -> float:
        """The share of plays after which the turn and the rank simply move on, to one decimal."""
        return round(1 - (self._jumps + 2) / (self._plays + 10), 1)

    def repeats(self, rank: str, count: int) -> int:
        """How often we have made this claim from a hand of the present size."""
        return self._own_plays[self.cards.sizes[self.me], rank, count]

    def turns_at_this_size(self, seat: int) -> int:
        """How often the seat has played from a hand as large as before its open claim, that one included."""
        return self._turns[seat, self.cards.sizes[seat]]

    def cards_if_accepted(self) -> Whereabouts:
        """The count, should the open play go undoubted. The next player must choose before knowing."""
        if self._open is None:
            return self.cards
        cards = self.cards.copy()
        self._put_on_pile(cards, self._open)
        return cards

    def doubt_chance(self, cards: Whereabouts, rank: int, count: int, *, free: bool, pile: int) -> Guess:
        """That somebody doubts this claim of ours, made on a pile of that size. `free`: of any rank."""
        return guess_doubt(
            self.rules,
            cards,
            self.habits,
            seat=self.me,
            rank=rank,
            count=count,
            shown=self.shown[rank],
            free=free,
            pile=pile,
            doubts=self.doubts,
            rivals=len(self._playing) - 1,
        )

    def _skim(self, events: tuple[ev.Event, ...]) -> Whereabouts:
        """Follow only our own hand and the size of the others, through events that leave no pile."""
        dealt = events[0]
        assert isinstance(dealt, ev.Dealt) and dealt.hand is not None
        gained, laid, sizes = list(dealt.hand), list[str](), [dealt.each] * len(dealt.order)
        for event in events:
            if isinstance(event, ev.Played):
                self._plays += 1
                sizes[event.seat] -= event.count
                laid += event.cards or ()
            elif isinstance(event, ev.Took):
                sizes[event.seat] += event.count
                gained += event.cards or ()
            elif isinstance(event, ev.Opened):
                self._note_doubt(event)
            elif isinstance(event, ev.Discarded):
                sizes[event.seat] -= self.rules.set_size
                self.discarded.add(event.rank)
            elif isinstance(event, ev.Finished | ev.Removed):
                sizes[event.seat] = 0
                self._playing = [seat for seat in self._playing if seat != event.seat]
        hand = tally_of(self.rules, (Counter(gained) - Counter(laid)).elements())
        for rank in self.discarded:
            hand[self._ranks.index(rank)] = 0
        cards = Whereabouts(self.rules, self.me, hand, sizes)
        for rank in self.discarded:
            cards.traced[OUT][self._ranks.index(rank)] = self.rules.set_size
        return cards

    def _note(self, event: ev.Event) -> None:
        match event:
            case ev.Played():
                self._accept()
                self._lay(event)
            case ev.Opened():
                self._turn_over(event)
            case ev.Took():
                self._hand_over(event)
            case ev.Discarded():
                self._accept()
                self.discarded.add(event.rank)
                cards = [event.rank + suit for suit in self.rules.pack.suits] * self.rules.decks
                self.cards.move_seen(tally_of(self.rules, cards), event.seat, OUT)
            case ev.Finished():
                self._accept()
                self._playing.remove(event.seat)
            case ev.Removed():
                self._remove(event.seat)
            case ev.PileLost():
                self.cards.move_unseen(PILE, OUT, self.cards.sizes[PILE])
                self._clear_pile()

    def _lay(self, play: ev.Played) -> None:
        rank, free = self._ranks.index(play.rank), self._previous_rank is None
        if play.seat == self.me:
            self._own_plays[self.cards.sizes[self.me], play.rank, play.count] += 1
            guess = self.doubt_chance(self.cards, rank, play.count, free=free, pile=self.cards.sizes[PILE])
        else:
            gone = play.rank in self.discarded
            guess = guess_truth(self.rules, self.cards, self.habits, self.me, play, free=free, gone=gone)
        self._open, self._previous_rank = _Laid(play, guess), play.rank
        self._turns[play.seat, self.cards.sizes[play.seat]] += 1
        self._plays += 1

    def _accept(self) -> None:
        if self._open is not None:
            self._note_answer(self._open, doubter=None, believed=True)
            self._put_on_pile(self.cards, self._open)
            self._open = None

    def _put_on_pile(self, cards: Whereabouts, laid: _Laid, opened: tuple[str, ...] | None = None) -> None:
        play, rank = laid.play, self._ranks.index(laid.play.rank)
        if seen := opened or play.cards:
            cards.move_seen(tally_of(self.rules, seen), play.seat, PILE)
        else:
            cards.move_claimed(play.seat, rank, play.count, laid.guess.chance)
        if play.seat != self.me:
            cards.note_claim(play.seat, rank)

    def _note_answer(self, laid: _Laid, doubter: int | None, believed: bool) -> None:
        play, rank = laid.play, self._ranks.index(laid.play.rank)
        self._pile.append(laid)
        if believed:
            self._claimed[rank] += play.count
        if doubter != self.me:
            self.habits.note_answer(doubter is not None)
        if play.seat == self.me:
            self.shown[rank] = 0
            if play.count < self.cards.sizes[self.me]:  # everybody doubts a last play
                short = is_short(self.cards, self.me, rank, play.count)
                self.habits.doubting_us[short].note(laid.guess, doubter is not None)

    def _turn_over(self, opened: ev.Opened) -> None:
        assert self._open is not None
        laid, self._open = self._open, None
        self._note_answer(laid, opened.doubter, believed=opened.truthful)
        self._put_on_pile(self.cards, laid, opened.cards)
        self._learn(laid, opened.truthful)
        self._last_opened = laid.play.number
        self._note_doubt(opened)

    def _note_doubt(self, opened: ev.Opened) -> None:
        self.doubts += 1
        self._previous_rank = self.rules.rank_after_doubt(opened.rank)
        # A bluff that the next player catches leaves the turn and the rank where they would have gone anyway.
        by_next = (
            self._playing[(self._playing.index(opened.claimant) + 1) % len(self._playing)] == opened.doubter
        )
        self._jumps += opened.truthful or not by_next or self._previous_rank is None

    def _learn(self, laid: _Laid, truthful: bool) -> None:
        if laid.play.seat != self.me:
            self.habits.truthful[laid.play.seat][laid.play.count > 1].note(laid.guess, truthful)

    def _hand_over(self, took: ev.Took) -> None:
        if took.cards is None:
            self.cards.move_unseen(PILE, took.seat, took.count)
        else:
            # The taker sees what every play in the pile really was.
            start = 0
            for laid in self._pile:
                play = laid.play
                if play.number != self._last_opened:
                    self._learn(laid, self.rules.is_true(play.rank, took.cards[start : start + play.count]))
                start += play.count
            self.cards.move_seen(tally_of(self.rules, took.cards), PILE, self.me)
            self.shown = [shown + claimed for shown, claimed in zip(self.shown, self._claimed, strict=True)]
        self._clear_pile()

    def _clear_pile(self) -> None:
        self._pile, self._claimed = [], [0] * len(self._ranks)

    def _remove(self, seat: int) -> None:
        if seat in self._playing:
            self._playing.remove(seat)
        if self._open and self._open.play.seat == seat:
            self._open = None
        self.cards.move_unseen(seat, OUT, self.cards.sizes[seat])
        self.cards.move_unseen(PILE, OUT, sum(play.count for play, _ in self._pile if play.seat == seat))
        self._pile = [laid for laid in self._pile if laid.play.seat != seat]


def _first_to_study(history: tuple[ev.Event, ...]) -> int:
    """The latest point, `_STUDIED` events back or more, at which there was no pile."""
    earlier = range(len(history) - _STUDIED, 1, -1)
    return next((at for at in earlier if isinstance(history[at - 1], ev.Took)), 1)
