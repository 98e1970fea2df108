"""Real peers on perfect links, with the clock and the other seats in a test's hands."""

import random

from p2p_dubito.core.contact import LocalSeats
from p2p_dubito.core.engine import Engine
from p2p_dubito.core.seat import Seat
from p2p_dubito.net import frames
from p2p_dubito.net.peer import Peer
from tests.simulation import player

TICK = 0.25


class Bench:
    """Peers for these seats of a scripted game, which they take up where it stands."""

    def __init__(self, game, seats):
        self.now = 0.0
        self.peers = {}
        self.sent = dict.fromkeys(range(len(game.secrets)), 0)  # bytes, by the seat that they went to
        self.stored = []
        self._rng = random.Random(0)
        for seat in seats:
            own = Seat(game.charter, game.secrets[seat], self._rng.randbytes)
            engine = Engine(game.charter, own, lambda messages, durable: self.stored.extend(messages), 0)
            for message in game.messages:
                engine.restore(message)
            engine.local = LocalSeats(frozenset([seat]), frozenset())
            self.peers[seat] = Peer(engine, 0)
            for other in self.sent.keys() - {seat}:
                self.peers[seat].connect(other)

    @property
    def states(self):
        return [peer.engine.ledger.head.state for peer in self.peers.values()]

    def post(self, seat, *messages):
        """From their author to one peer."""
        for message in messages:
            self.peers[seat].receive(message.seat, frames.encode(frames.Posts([message])), self.now)

    def run(self, seconds, *, apart=(), playing=False):
        """Frames to or from a seat that is `apart` are lost."""
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            while sum(self._turn(seat, apart, playing) for seat in self.peers):
                pass

    def _turn(self, seat, apart, playing):
        peer = self.peers[seat]
        signed = peer.advance(self.now)
        if playing:
            peer.engine.intent = player.choose(peer.engine.situation(), peer.engine.intent, self._rng)
        outbox, peer.outbox = peer.outbox, []
        peer.asides.clear()
        for link, data in outbox:
            self.sent[link] += len(data)
            if link in self.peers and link not in apart and seat not in apart:
                self.peers[link].receive(seat, data, self.now)
        return signed or bool(outbox)
