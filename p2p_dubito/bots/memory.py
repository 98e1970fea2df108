"""The hard bot's reading of a game, kept up to date from a seat's history."""

from typing import NamedTuple

from p2p_dubito.bots.counting import OUT, PILE, Whereabouts
from p2p_dubito.bots.habits import Habits, band_of, usual_truth
from p2p_dubito.bots.odds import at_least, count_odds, deck_size, joker_count
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.cards import JOKER
from p2p_dubito.rules.view import SeatView

_REWRITABLE = 64  # how far back from its end a history may change


class _Laid(NamedTuple):
    play: ev.Played
    usual_truth: float


class Memory:
    """The open play is not yet counted: `cards` shows the hands as they were before it."""

    def __init__(self, view: SeatView) -> None:
        self.me, self.rules = view.seat, view.board.rules
        dealt = view.history[0]
        assert isinstance(dealt, ev.Dealt) and dealt.hand is not None
        self.cards = Whereabouts(self.rules, self.me, dealt.hand, len(dealt.order))
        self._habits = [Habits() for _ in dealt.order]
        self._playing = list(dealt.order)
        self._open: _Laid | None = None
        self._pile: list[_Laid] = []
        self._answered = False
        self._last_opened = 0  # the number of the play, which has been learnt from already
        self._previous_rank: str | None = None
        self._read = view.history[:1]

    def leads_to(self, view: SeatView) -> bool:
        """Whether the view's history carries on from what has been read."""
        tail = slice(max(0, len(self._read) - _REWRITABLE), len(self._read))
        return view.seat == self.me and view.history[tail] == self._read[tail]

    def read(self, view: SeatView) -> None:
        for event in view.history[len(self._read) :]:
            self._note(event)
        self._read = view.history

    def open_truth(self) -> float:
        """The chance that the open claim is true."""
        assert self._open is not None
        play, usual = self._open
        return self._habits[play.seat].truth(usual, play.count)

    def expected_pile(self) -> list[float]:
        """The pile's cards by rank, with the open play taken at its word."""
        pile = self.cards.expected(PILE)
        if self._open:
            pile[self.rules.pack.ranks.index(self._open.play.rank)] += self._open.play.count
        return pile

    def doubt_chance(self, seat: int, rank: str, count: int) -> float:
        """The chance that `seat` would doubt this claim from us."""
        return self._habits[seat].doubt_chance(self._bands(seat, self.me, rank, count))

    def _bands(self, seat: int, claimant: int, rank: str, count: int) -> dict[int, float]:
        """How plausible a claim may look from `seat`."""
        sizes, fitting = self.cards.sizes, self.rules.set_size + joker_count(self.rules)
        unseen = deck_size(self.rules) - sizes[seat]
        holding = count_odds(self.cards.chances(seat, rank) + self.cards.chances(seat, JOKER))
        bands: dict[int, float] = {}
        for held, chance in enumerate(holding):
            band = band_of(at_least(count, sizes[claimant], fitting - held, unseen))
            bands[band] = bands.get(band, 0.0) + chance
        return bands

    def _note(self, event: ev.Event) -> None:
        match event:
            case ev.Played():
                self._accept()
                self._lay(event)
            case ev.Doubted():
                self._note_answers(event.doubter)
            case ev.Opened():
                self._turn_over(event)
            case ev.Took():
                self._hand_over(event)
            case ev.Discarded():
                self._accept()
                self.cards.move_seen([event.rank + "?"] * self.rules.set_size, event.seat, OUT)
            case ev.Finished():
                self._accept()
                self._playing.remove(event.seat)
            case ev.Removed():
                self._remove(event.seat)
            case ev.PileLost():
                self.cards.move_unseen(PILE, OUT, self.cards.sizes[PILE])
                self._pile.clear()

    def _lay(self, play: ev.Played) -> None:
        holding = count_odds(self.cards.chances(play.seat, play.rank))
        wild = 1 - count_odds(self.cards.chances(play.seat, JOKER))[0]
        choices = len(self.rules.ranks_after(self._previous_rank))
        self._open = _Laid(play, usual_truth(holding, play.count, wild, choices))
        self._answered, self._previous_rank = False, play.rank

    def _note_answers(self, doubter: int | None) -> None:
        """Seats nearer than the doubter passed. Of those beyond, nothing is known."""
        if self._open is None or self._answered:
            return
        self._answered, play = True, self._open.play
        if play.count == self.cards.sizes[play.seat]:
            return  # everybody doubts a last play
        at = self._playing.index(play.seat)
        for seat in self._playing[at + 1 :] + self._playing[:at]:
            if seat != self.me:
                bands = self._bands(seat, play.seat, play.rank, play.count)
                self._habits[seat].note_answer(bands, seat == doubter)
            if seat == doubter:
                break

    def _accept(self) -> None:
        if self._open is None:
            return
        self._note_answers(None)
        play = self._open.play
        if play.cards is None:
            self.cards.move_claimed(play.seat, play.rank, play.count, self.open_truth())
            self.cards.balance()
        else:
            self.cards.move_seen(play.cards, self.me, PILE)
        self._pile.append(self._open)
        self._open = None

    def _turn_over(self, opened: ev.Opened) -> None:
        assert self._open is not None
        self._habits[opened.claimant].note_play(self._open.usual_truth, len(opened.cards), opened.truthful)
        self.cards.move_seen(opened.cards, opened.claimant, PILE)
        if opened.claimant != self.me:
            self.cards.doubt_holding(opened.claimant, opened.rank)
        self._pile.append(self._open)
        self._last_opened = self._open.play.number
        self._open, self._previous_rank = None, self.rules.rank_after_doubt(opened.rank)

    def _hand_over(self, took: ev.Took) -> None:
        if took.cards is None:
            self.cards.move_unseen(PILE, took.seat, took.count)
        else:
            # The taker sees what every play in the pile really was.
            start = 0
            for play, usual in self._pile:
                if play.number != self._last_opened:
                    truthful = self.rules.is_true(play.rank, took.cards[start : start + play.count])
                    self._habits[play.seat].note_play(usual, play.count, truthful)
                start += play.count
            self.cards.move_seen(took.cards, PILE, self.me)
        self._pile.clear()
        self.cards.balance()

    def _remove(self, seat: int) -> None:
        if seat in self._playing:
            self._playing.remove(seat)
        if self._open and self._open.play.seat == seat:
            self._open = None
        self.cards.move_unseen(seat, OUT, self.cards.sizes[seat])
        self.cards.move_unseen(PILE, OUT, sum(play.count for play, _ in self._pile if play.seat == seat))
        self._pile = [laid for laid in self._pile if laid.play.seat != seat]
