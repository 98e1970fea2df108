"""Real peers on perfect links, with the clock, the cables and the other seats in a test's hands."""

import random
from collections import defaultdict
from itertools import count

from msgspec.structs import replace

from p2p_dubito.core.seat.contact import LocalSeats
from p2p_dubito.core.seat.engine import Engine
from p2p_dubito.core.seat.secrets import SeatSecrets
from p2p_dubito.net import frames
from p2p_dubito.net.mesh.peer import Peer
from p2p_dubito.version import WIRE_VERSION
from tests.simulation import player

TICK = 0.25


def signed_aside(seat, number, body):
    aside = frames.Aside(seat.number, number, body, "")
    return replace(aside, sig=seat.key.sign("aside", seat.charter.game + aside.content).hex())


class Bench:
    """Peers for these seats of a scripted game, which they take up where it stands.

    Each has a computer of its own, but for those in `computer`. Links to `old` seats speak wire version 1.
    """

    def __init__(self, game, seats, *, computer=None, old=()):
        self.now = 0.0
        self.peers = {}
        self.sent = defaultdict(list)  # frames, by the seat without a peer that they went to
        self.stored = []
        self.journals = {seat: list(game.messages) for seat in seats}
        self._game, self._computer, self._old = game, computer, set(old)
        self._everybody = set(range(len(game.secrets)))
        self._unplugged = set()  # pairs of seats
        self._rng, self._numbers = random.Random(0), count(1)
        for seat in seats:
            self._start(seat, 0)
        for seat, peer in self.peers.items():
            for other in self._everybody - {seat}:
                peer.connect(other, self._version(seat, other))

    @property
    def states(self):
        return [peer.engine.ledger.head.state for peer in self.peers.values()]

    @property
    def situations(self):
        return [peer.engine.situation() for peer in self.peers.values()]

    def situation(self, seat):
        return self.peers[seat].engine.situation()

    def post(self, seat, *messages):
        """From their author to one peer."""
        for message in messages:
            self.peers[seat].receive(message.seat, frames.encode(frames.Posts([message])), self.now)

    def say(self, author, bodies):
        """An aside by a seat without a peer. `bodies` has one for each seat told, and all share a number."""
        number = next(self._numbers)
        for seat, body in bodies.items():
            aside = signed_aside(self._game.seats[author], number, body)
            self.peers[seat].receive(author, frames.encode(aside), self.now)

    def unplug(self, *seats):
        """Cut them off from the rest, and let both ends know."""
        for one in seats:
            for other in self._everybody - set(seats):
                self._unplugged.add(frozenset((one, other)))
                for end, link in ((one, other), (other, one)):
                    if end in self.peers:
                        self.peers[end].disconnect(link, self.now)

    def plug(self, *seats, to=None):
        for one in seats:
            for other in (self._everybody if to is None else set(to)) - {one}:
                if (pair := frozenset((one, other))) in self._unplugged:
                    self._unplugged.remove(pair)
                    for end, link in ((one, other), (other, one)):
                        if end in self.peers:
                            self.peers[end].connect(link, self._version(one, other))

    def kill(self, seat):
        self.unplug(seat)
        del self.peers[seat]

    def revive(self, seat):
        """Start it again from its journal, still unplugged."""
        self._start(seat, next(self._numbers))

    def run(self, seconds, *, apart=(), playing=False):
        """Frames to or from a seat that is `apart` are lost, though its links seem to stand."""
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            while sum(self._turn(seat, apart, playing) for seat in self.peers):
                pass

    def _version(self, *ends):
        return WIRE_VERSION if self._old.isdisjoint(ends) else 1

    def _start(self, seat, run):
        def store(messages, durable):
            self.stored += messages
            self.journals[seat] += messages

        charter, shares = self._game.charter, self._computer and seat in self._computer.seats
        own = SeatSecrets(charter, self._game.secrets[seat], self._rng.randbytes)
        engine = Engine(charter, own, store, self.now, self._game.ledger.verdicts)
        engine.local = self._computer if shares else LocalSeats(frozenset([seat]), frozenset([seat]))
        for message in self.journals[seat]:
            engine.restore(message)
        self.peers[seat] = Peer(engine, self.now, run=run, wary=run > 0)

    def _turn(self, seat, apart, playing):
        peer = self.peers[seat]
        signed = peer.advance(self.now)
        if playing:
            peer.engine.intent = player.choose(peer.engine.situation(), peer.engine.intent, self._rng)
        outbox, peer.outbox = peer.outbox, []
        peer.asides.clear()
        for link, data in outbox:
            if link not in self.peers:
                self.sent[link].append(data)
            elif link not in apart and seat not in apart and frozenset((seat, link)) not in self._unplugged:
                self.peers[link].receive(seat, data, self.now)
        return signed or bool(outbox)
