"""Short games whose moves are fixed here, so that their bytes do not change when the bots do."""

from copy import deepcopy
from functools import cache

from msgspec.structs import replace

from p2p_dubito.core.settings import Settings
from p2p_dubito.core.state import Terms
from p2p_dubito.rules.cards import JOKER, rank_of
from p2p_dubito.rules.house import Rules
from p2p_dubito.rules.moves import Play
from tests.support.games import Game

ITALIAN = Rules.preset("italian")


class Scripted(Game):
    """Left alone, the first in turn order plays all it may, the others one card, and nobody doubts."""

    @property
    def turn(self):
        return self.state.table.turn

    @property
    def order(self):
        return self.state.order

    @property
    def messages(self):
        """Those of every closed step."""
        return [message for node in self.ledger.path for message in node.messages]

    def honest(self, seat):
        state = self.state
        if state.phase == "answer":
            return self.say(seat, "pass")
        if state.phase == "play":
            count = state.rules.set_size if seat == state.table.active[0] else 1
            return self.seats[seat].move(state, Play(self.hand(seat)[:count], state.table.ranks_allowed[0]))
        return super().honest(seat)

    def holding(self, rank):
        return [card for card in self.hand(self.turn) if rank_of(card) == rank]

    def truth(self, count=1):
        return next(
            Play(self.holding(rank)[:count], rank)
            for rank in self.state.table.ranks_allowed
            if len(self.holding(rank)) >= count
        )

    def bluff(self, count=1):
        rank = self.state.table.ranks_allowed[0]
        return Play(
            [card for card in self.hand(self.turn) if rank_of(card) not in (rank, JOKER)][:count], rank
        )

    def doubt(self, *doubters):
        """Close the Answer step and no more."""
        self.post(*(self.say(seat, "doubt") for seat in doubters))
        return self.step()

    def gather_set(self):
        """All three play what they have of one rank, and the first doubts in vain. Returns the rank."""
        held = [[rank_of(card) for card in self.hand(seat)] for seat in self.order]
        rank = next(
            rank
            for rank in self.state.rules.pack.ranks
            if all(rank in ranks for ranks in held)
            and sum(ranks.count(rank) for ranks in held) == self.state.rules.set_size
        )
        for doubters in ((), (), self.order[:1]):
            self.move(Play(self.holding(rank), rank)).answer(*doubters)
        self.step().answer()
        return rank

    def say(self, seat, kind):
        """A message with an empty body, signed but not posted."""
        return self.seats[seat].sign(self.state, kind)

    def vote(self, seat, survivors, leavers=(), epoch=None):
        terms = Terms(tuple(survivors), tuple(leavers))
        return self.seats[seat].vote(self.state, self.state.epoch + 1 if epoch is None else epoch, terms)

    def resigned(self, message, **envelope):
        """The message with other fields, really signed by the seat that it then names."""
        changed = replace(message, **envelope)
        return changed.signed(self.seats[changed.seat].key, self.charter.game)

    def forged(self, message, **body):
        return self.resigned(message, body=message.body | body)

    def card_secret(self, seat):
        return self.seats[seat]._card_secret

    def fork(self):
        """A game that goes on from here by itself."""
        shared = [self.charter, *self.messages, *(seat.key for seat in self.seats)]
        shared += [node.state for node in self.ledger.nodes.values()]
        return deepcopy(self, {id(each): each for each in shared})


def table(until="play", players=3, rules=ITALIAN, seed=0, **settings):
    """A game that has reached a phase. Each is played once, and every caller gets a fork."""
    return _played(until, players, Settings(rules=rules, **settings), seed).fork()


@cache
def _played(until, players, settings, seed):
    return Scripted(seed, players, settings).run(until)
