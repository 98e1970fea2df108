"""Typed plays, doubts and passes, carried out at the table."""

from p2p_dubito.app.screen import Screen
from p2p_dubito.rules.cards import JOKER, rank_of
from p2p_dubito.rules.moves import IllegalMove
from p2p_dubito.ui.terminal import summary
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.terminal.typed_cards import CardReader, Named, NotACard, pick
from p2p_dubito.ui.words.narration import card_name, rank_name


class Moves:
    """Turns typed lines into moves. Each method raises DubitoError, and then has changed nothing."""

    def __init__(self, terminal: Terminal, screen: Screen) -> None:
        self._terminal = terminal
        self._screen = screen
        self._unclaimed: tuple[int, list[str]] | None = None  # cards that await a rank, and since which event

    def names_cards(self, line: str) -> bool:
        return self._reader().names_cards(line)

    def play(self, line: str) -> None:
        view, reader = self._screen.view, self._reader()
        if self._unclaimed and (rank := reader.rank(line.removeprefix("as ").lstrip("= "))):
            asked_at, cards = self._unclaimed
            if asked_at != len(view.events):
                self._unclaimed = None
                raise self._terminal.error("terminal.claim.stale")
            self._put_down(cards, rank)
            return
        try:
            named, rank = reader.read(line, view.ranks)
        except NotACard as error:
            raise self._terminal.error("terminal.not-a-card", word=error.word[:20]) from None
        self._check_turn()
        cards, missing = pick(named, view.hand)
        if missing:
            raise self._terminal.error(self._shortage(missing, cards), card=self._name(missing))
        if rank := rank or self._evident_rank(cards):
            self._put_down(cards, rank)
        elif len(cards) > (most := view.settings.rules.set_size):
            raise IllegalMove("card-count", count=len(cards), most=most)
        else:
            self._unclaimed = (len(view.events), cards)
            key = "terminal.claim.any" if summary.any_rank(view) else "terminal.claim.which"
            self._terminal.tell(key, "bold", ranks=summary.ranks_due(self._terminal, view))

    def discard(self, word: str) -> None:
        view = self._screen.view
        self._check_turn()
        rank = self._reader().rank(word) if word else view.sets[0] if len(view.sets) == 1 else None
        if rank is None:
            raise (
                IllegalMove("no-sets")
                if view.settings.rules.sets == "keep"
                else self._terminal.error("terminal.set.which")
            )
        self._screen.discard_set(rank)

    def doubt(self, target: int | None, name: str) -> None:
        """Doubt the play that was aimed at. A name aims at that player's open play instead."""
        view = self._screen.view
        if name and view.claim:
            if not view.players[view.claim.seat].name.casefold().startswith(name.casefold()):
                raise self._terminal.error(
                    "terminal.doubt.not-theirs", name=view.players[view.claim.seat].name
                )
            target = target and view.claim.number
        self._screen.doubt(self._aimed(target))

    def let_pass(self, target: int | None) -> None:
        if self._screen.view.can_play:
            raise IllegalMove("must-play")
        self._screen.let_pass(self._aimed(target))

    def _aimed(self, target: int | None) -> int:
        view = self._screen.view
        self._check_playing()
        if view.claim is None:
            raise (
                self._terminal.error("terminal.doubt.nothing") if target is None else IllegalMove("too-late")
            )
        if view.claim.seat == view.me:
            raise IllegalMove("own-play" if target is None else "too-late")
        if view.can_doubt and target != view.claim.number:
            raise self._terminal.error("terminal.doubt.moved-on", name=view.players[view.claim.seat].name)
        return view.claim.number

    def _put_down(self, cards: list[str], rank: str) -> None:
        self._screen.play(cards, rank)
        self._unclaimed = None

    def _evident_rank(self, cards: list[str]) -> str | None:
        allowed = self._screen.view.ranks
        ranks = set(allowed) if len(allowed) == 1 else {rank_of(card) for card in cards} - {JOKER}
        return ranks.pop() if len(ranks) == 1 and ranks <= set(allowed) else None

    def _check_playing(self) -> None:
        view = self._screen.view
        if view.me is None:
            raise self._terminal.error("terminal.only-watching")
        if view.stage != "playing":
            raise self._terminal.error("terminal.no-game")

    def _check_turn(self) -> None:
        self._check_playing()
        if not self._screen.view.can_play:
            raise (
                self._terminal.error("terminal.chosen.already")
                if self._screen.view.chosen
                else IllegalMove("out-of-turn")
            )

    def _shortage(self, missing: Named, picked: list[str]) -> str:
        some = any(rank_of(card) == missing.rank and card.endswith(missing.suit) for card in picked)
        return "terminal.not-held.enough" if some else "terminal.not-held"

    def _name(self, named: Named) -> str:
        words, rules = self._terminal.words, self._screen.view.settings.rules
        return (
            card_name(words, rules, named.rank + named.suit)
            if named.suit
            else rank_name(words, rules, named.rank)
        )

    def _reader(self) -> CardReader:
        return CardReader(self._terminal.words, self._screen.view.settings.rules)
