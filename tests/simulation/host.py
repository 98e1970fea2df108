"""One computer at the table: a production peer and its journal, driven as the mesh and the worker do."""

import math

from msgspec.structs import replace

from p2p_dubito.app.participant import GOODBYE_TIME, restore
from p2p_dubito.core.chain.transcript import evidence_transcript, transcript
from p2p_dubito.core.seat.contact import LocalSeats
from p2p_dubito.net.channel.kept_alive import SILENCE_TIME
from p2p_dubito.net.frames import BadFrame
from p2p_dubito.rules.house import MAX_PLAYERS
from tests.simulation import player
from tests.simulation.deals import Dealer
from tests.simulation.disk import Disk
from tests.simulation.oracle import require
from tests.simulation.wire_1 import is_of_wire_1

SPECTATOR = MAX_PLAYERS
BUSY_TIME = 0.02  # frames that arrive meanwhile are taken in one turn
THINKING_TIME = 0.5


class Crash(Exception):
    pass


class Host:
    """`seat` is also the id of the links to it."""

    honest = True

    def __init__(self, world, seat):
        self.world, self.seat = world, seat
        self.peer = None  # while the process runs
        self.situation = None
        self.saved = None  # the situation and the transcript when the game ended here
        self.gone = False  # for good
        self.asleep_until = self.idle_until = 0.0
        self.links = {}
        self.local = LocalSeats(frozenset([seat]), frozenset())
        self.old_to = set()  # the seats to which it speaks wire version 1
        self._clock, self._rng = world.clock, world.rng
        self._dealer = Dealer(world.rng)
        self._jobs = []
        self._turn_at = math.inf
        self._thinking = self._attending = False
        self._fuse = None
        self._disk = None
        if seat != SPECTATOR:
            path = world.folder / f"{len(world.hosts)}.jsonl"
            self._disk = Disk(path, world.charter, world.secrets[seat], self._at_risk)

    def __repr__(self):
        return "the spectator" if self.seat == SPECTATOR else f"seat {self.seat}"

    @property
    def ledger(self):
        return self.peer.engine.ledger

    @property
    def awake(self):
        return self.peer is not None and self._clock.now >= self.asleep_until

    def answers(self, other):
        return self.awake and other.seat != self.seat

    def dials(self, other):
        return not self.situation.over and other.seat in self.situation.state.members

    def start(self):
        if self.gone or self.peer:
            return
        journal = self._disk.open() if self._disk else None
        if journal:
            self.world.counts["torn journals"] += journal.torn
            for message in journal.messages:
                if message.seat == self.seat:
                    self.world.oracle.note_signed(self, message)
        self.peer = restore(self.world.charter, journal, self._clock.now, self.world.verdicts)
        if journal:
            self._dealer.equip(self.peer.engine.seat)
        self.peer.engine.local = self.local
        act = self.peer.engine.act
        self.peer.engine.act = lambda now: self._signed(act(now))
        self.peer.review(self._clock.now)
        self.situation = self.peer.engine.situation()
        self._wake(self._clock.now)

    def stop(self, *, power_cut=False):
        if self.peer is None:
            return
        self.peer, self._jobs, self._fuse, self._turn_at = None, [], None, math.inf
        self.drop_links()
        self.links = {}
        if self._disk:
            self._disk.close()
            if power_cut and self._disk.lose_power(self._rng):
                self.world.counts["journals that lost their end"] += 1

    def vanish(self):
        self.gone = True
        self.stop()

    def crash_after(self, writes, on_crash):
        """Counts writes to the journal, syncs and frames sent."""
        self._fuse = [writes, on_crash]

    def defuse(self):
        self._fuse = None

    def leave(self):
        if self.peer:
            self.submit(lambda: self._intend(replace(self.peer.engine.intent, leave=True)))

    def do(self, action, *arguments):
        """One of the peer's breaks."""
        if self.peer:
            self.submit(lambda: getattr(self.peer, action)(*arguments, self._clock.now))

    def drop_links(self):
        for link in self.links.values():
            self.world.network.drop(link)

    def link(self, link):
        seat = link.other(self).seat
        self.links[seat] = link
        self.submit(lambda: self.peer.connect(seat, link.version))

    def unlink(self, link):
        seat = link.other(self).seat
        if self.links.get(seat) is link:
            del self.links[seat]
            self.submit(lambda: self.peer.disconnect(seat, self._clock.now))

    def receive(self, link, data):
        self.submit(lambda: self._take(link, data))

    def submit(self, job):
        self._jobs.append(job)
        if self._turn_at > self._clock.now + BUSY_TIME:
            self._wake(self._clock.now + self._rng.uniform(0, BUSY_TIME))

    def send(self, seat, data):
        if link := self.links.get(seat):
            self._at_risk()
            if link.version == 1:
                require(is_of_wire_1(data), "nothing new on an old link", f"{self} sent {data[:100]}")
            self.world.network.send(self, link, data)

    def _take(self, link, data):
        sender = link.other(self)
        if sender.seat not in self.peer._neighbours:
            return
        try:
            self.peer.receive(sender.seat, data, self._clock.now)
        except BadFrame:
            self.world.oracle.note_bad_frame(sender)
            self.world.network.drop(link)

    def _wake(self, time):
        time = max(time, self.asleep_until)
        if time < self._turn_at:
            self._turn_at = time
            self._clock.at(time, self._turn, time)

    def _turn(self, time):
        if time != self._turn_at:
            return
        self._turn_at = math.inf
        if not self.awake:
            self._wake(self.asleep_until)
            return
        try:
            again = self._work()
        except Crash as crash:
            crash.args[0]()
            return
        self._look()
        self._wake(self._clock.now + self._rng.uniform(0, BUSY_TIME) if again else self.peer.wake_at)

    def _work(self):
        jobs, self._jobs = self._jobs, []
        for job in jobs:
            job()
        again = self.peer.advance(self._clock.now)
        outbox, self.peer.outbox = self.peer.outbox, []
        self.peer.asides.clear()
        for seat, data in outbox:
            self.send(seat, data)
        return again

    def _signed(self, messages):
        for message in messages:
            if message.seat == self.seat:
                self.world.oracle.note_signed(self, message)
                self.world.faults.tempt(self, message)
        return messages

    def _look(self):
        self.situation = self.peer.engine.situation()
        self.world.oracle.watch(self)
        if self.situation.over and self.saved is None:
            self.saved = self.situation, evidence_transcript(self.ledger) or transcript(self.ledger)
            if self.situation.left and self.honest:
                self._clock.after(self._rng.uniform(0, GOODBYE_TIME), self.vanish)
        if not self._attending and self._needs_attention:
            self._attending = True
            self._clock.at(
                max(self._clock.now, self.world.faults.break_until) + self._rng.uniform(0, 3), self._attend
            )
        # Nobody chooses cards while their screen says that the game is paused.
        choosing = self.situation.breaks.pause is None and player.has_a_choice(
            self.situation, self.peer.engine.intent
        )
        if choosing and not self._thinking:
            self._thinking = True
            ready = max(self.idle_until, self._clock.now + self._rng.uniform(0, THINKING_TIME))
            self._clock.at(ready, self._decide)

    @property
    def _needs_attention(self):
        situation = self.situation
        person = self.honest and situation.me is not None and not situation.over
        return person and bool(situation.breaks.pause or (situation.wait and situation.wait.asks))

    def _attend(self):
        """The person ends a pause once the break is over, and goes on alone once the faults are."""
        self._attending = False
        if self.peer and self._clock.now >= self.world.faults.break_until:
            self.do("resume")
            if self._clock.now > self.world.faults.calm_at + 2 * SILENCE_TIME:
                self.submit(self.peer.go_on_alone)

    def _decide(self):
        self._thinking = False
        if self.peer:
            intent = player.choose(self.situation, self.peer.engine.intent, self._rng)
            self.submit(lambda: self._intend(replace(intent, leave=self.peer.engine.intent.leave)))

    def _intend(self, intent):
        self.peer.engine.intent = intent

    def _at_risk(self):
        if self._fuse:
            self._fuse[0] -= 1
            if self._fuse[0] < 0:
                raise Crash(self._fuse[1])
