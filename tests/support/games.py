"""A whole game through the real protocol in one loop: real seats and one ledger, with no network or clock."""

import random

from p2p_dubito.bots.levels import make_bot
from p2p_dubito.bots.strategy import ask_doubt, ask_move
from p2p_dubito.core.charter import Charter, Player
from p2p_dubito.core.ledger import Ledger
from p2p_dubito.core.seat import SECRET_BYTES, Seat, signing_key
from p2p_dubito.core.settings import Settings
from p2p_dubito.core.state import Terms
from p2p_dubito.core.transcript import transcript
from p2p_dubito.rules.view import SeatView

NAMES = ["Ada", "Bea", "Ciro", "Dino", "Elio", "Fede", "Gina", "Ivo", "Lia", "Mino", "Nina", "Olga", "Pia"]


def make_charter(rng, players=4, settings=None):
    """A charter and each seat's secret."""
    secrets = [rng.randbytes(SECRET_BYTES) for _ in range(players)]
    roster = tuple(
        Player(name=name, bot=False, key=signing_key(secret).public.hex(), nonce=rng.randbytes(32).hex())
        for name, secret in zip(NAMES, secrets, strict=False)
    )
    return Charter(table="Kitchen", settings=settings or Settings(), players=roster), secrets


class Game:
    """The same seed gives the same bytes, as long as the moves are the same."""

    def __init__(self, seed=0, players=4, settings=None):
        self.rng = random.Random(seed)
        self.charter, self.secrets = make_charter(self.rng, players, settings)
        self.seats = [Seat(self.charter, secret, self.rng.randbytes) for secret in self.secrets]
        self.ledger = Ledger(self.charter, None)
        self._bots = [make_bot("normal", rng=random.Random(f"{seed}/{seat}")) for seat in range(players)]
        self._histories = [[] for _ in self.seats]
        self._told = 0

    @property
    def state(self):
        return self.ledger.head.state

    def hand(self, seat):
        return self.seats[seat].perspective.hand(self.state, seat)

    def post(self, *messages):
        for message in messages:
            assert self.ledger.add(message) == [message]
            assert self.ledger.evidence is None

    def settle(self):
        """Run the steps that leave nobody a choice."""
        while self.state.phase not in ("play", "answer", "end"):
            self.step()
        return self

    def move(self, move):
        self.post(self.seats[self.state.table.turn].move(self.state, move))
        return self.settle()

    def answer(self, *doubters):
        state = self.state
        self.post(*(self.seats[s].sign(state, "doubt" if s in doubters else "pass") for s in state.speakers))
        return self.settle()

    def remove(self, silent=(), leaving=()):
        """Carry a vote, and resume."""
        state = self.state
        survivors = tuple(seat for seat in state.survivors if seat not in (*silent, *leaving))
        terms = Terms(survivors, tuple(sorted(leaving)))
        self.post(*(self.seats[seat].sign(state, "leave") for seat in leaving))
        self.post(*(self.seats[seat].vote(state, state.epoch + 1, terms) for seat in survivors))
        return self.step()

    def step(self):
        """Close the open step, with bots making any choice."""
        state = self.state
        self.post(*[self.honest(seat) for seat in state.speakers if seat not in self.ledger.head.spoken])
        return self

    def run(self, until="end"):
        while self.state.phase != until:
            self.step()
        return self

    def honest(self, seat):
        """What this seat would say now, signed but not posted."""
        state = self.state
        if state.phase == "play":
            return self.seats[seat].move(state, ask_move(self._bots[seat], self._view(seat)))
        if state.phase == "answer":
            doubts = seat in state.table.active and ask_doubt(self._bots[seat], self._view(seat))
            return self.seats[seat].sign(state, "doubt" if doubts else "pass")
        return self.seats[seat].routine(state)

    def transcript(self):
        return transcript(self.ledger)

    def _view(self, seat):
        for node in self.ledger.path[self._told :]:
            for each, history in zip(self.seats, self._histories, strict=True):
                history += each.perspective.events(node.state, each.number)
        self._told = len(self.ledger.path)
        history = tuple(self._histories[seat])
        return SeatView(seat=seat, hand=self.hand(seat), board=self.state.table, history=history)
