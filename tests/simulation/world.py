"""One faulty game, all of it drawn from one seed."""

import random
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from p2p_dubito.core.referee.verdicts import Verdicts
from p2p_dubito.core.seat.contact import LocalSeats
from p2p_dubito.core.settings import Settings
from p2p_dubito.net.channel.kept_alive import SILENCE_TIME
from p2p_dubito.rules.house import OPTIONS, ImpossibleRules, Rules
from tests.simulation.clock import Clock
from tests.simulation.deals import TABLES, remembering_shuffles
from tests.simulation.ending import check_transcripts, due_to_finish
from tests.simulation.faults import Faults
from tests.simulation.host import SPECTATOR, Host
from tests.simulation.liar import TRICKS, Liar, Twin
from tests.simulation.network import Network
from tests.simulation.oracle import Oracle, require
from tests.support.games import make_charter

LONGEST_GAME = 3600.0


class Outcome(NamedTuple):
    ending: str
    faults: Counter
    counts: Counter


def simulate(seed, tell=None, only=None):
    """Raises Violation. `tell` gets a line for each event. `only` names the one fault or trick to use."""
    with tempfile.TemporaryDirectory() as folder, remembering_shuffles():
        return World(seed, Path(folder), tell, only).run()


class World:
    def __init__(self, seed, folder, tell=None, only=None):
        self.only = only
        self.rng, self.clock, self.folder = random.Random(seed), Clock(), folder
        self.counts, self._injected = Counter(), Counter()
        self._tell = tell
        table = random.Random(f"table {seed % TABLES}")
        seats, settings = table.randint(3, 6), _settings(table)
        self.charter, self.secrets = make_charter(table, seats, settings)
        self.verdicts = Verdicts(self.charter)
        self.grace = settings.grace_ms / 1000
        self.network, self.faults, self.oracle = Network(self), Faults(self), Oracle(self)
        self.hosts = []
        self.seat_everybody(seats)
        self.liars = [host for host in self.hosts if not host.honest]
        self.log(f"{seats} seats, liars {self.liars}, {settings}")

    def seat_everybody(self, seats):
        rng = self.rng
        liars = rng.sample(
            range(seats), int(self.only in TRICKS) if self.only else rng.choice([0, 1, (seats - 1) // 2])
        )
        for seat in range(seats):
            if seat not in liars:
                self.hosts.append(Host(self, seat))
            elif seat == liars[0] and not self.only and rng.random() < 0.15:
                self._seat_twins(seat, [other for other in range(seats) if other != seat])
            else:
                self.hosts.append(Liar(self, seat))
        honest = [host for host in self.hosts if host.honest]
        if rng.random() < 0.2 or self.only == "lone_computer":
            local = rng.sample(honest, seats // 2 + 1)
            people = [host.seat for host in local[: rng.randrange(2)]]
            for host in local:
                host.local = LocalSeats(frozenset(each.seat for each in local), frozenset(people))
        elif rng.random() < 0.1:
            rng.choice(honest).old_to = set(range(SPECTATOR + 1))
        if rng.random() < 0.2:
            self.hosts.append(Host(self, SPECTATOR))

    def _seat_twins(self, seat, others):
        self.rng.shuffle(others)
        sides = others[::2], others[1::2]
        for side in sides:
            self.hosts.append(Twin(self, seat, side))
        self.record("twin_peers", self.hosts[-1])
        self.faults.troubled.update(others)
        if self.rng.random() < 0.7:
            self.clock.after(0, self._keep_apart, *sides)

    def _keep_apart(self, one, other):
        pairs = [(a, b) for a in self.hosts for b in self.hosts if a.seat in one and b.seat in other]
        self.network.cut(pairs, self.faults.lasting(self.grace * self.rng.uniform(1, 6)))

    def record(self, fault, host):
        self._injected[fault.replace("_", " ")] += 1
        self.log(f"FAULT {fault}: {host}")

    def log(self, line):
        if self._tell:
            self._tell(f"{self.clock.now:8.3f} {line}")

    def run(self):
        try:
            for host in self.hosts:
                host.start()
            self.network.keep_dialling()
            self.faults.strike_soon(self.rng.uniform(0, 2))
            while self._goes_on():
                self.clock.run_for(1)
        finally:
            for host in self.hosts:
                host.stop()
        self.oracle.check_nothing_undone()
        ending = check_transcripts([host for host in self.hosts if host.honest], self.oracle)
        self.counts["messages signed by honest seats"] = sum(map(len, self.oracle.signed.values()))
        self.counts["votes carried"] = sum(
            node.state.phase == "resume" for node in self.oracle.nodes.values()
        )
        return Outcome(ending, self._injected, +self.counts)

    def _goes_on(self):
        now, settings = self.clock.now, self.charter.settings
        if now <= self.faults.calm_at:
            return True
        hosts = [host for host in self.hosts if host.honest and host.peer]
        if all(host.situation.over for host in hosts):
            return False
        step = self.grace + (settings.doubt_ms + settings.turn_ms) / 1000
        still = now - max(self.faults.calm_at, self.oracle.moved_at)
        if not (due := due_to_finish(hosts)):
            return still < 2 * step + 5  # long enough for a minority to try to go on
        if now > self.faults.calm_at + SILENCE_TIME:
            self.oracle.check_screens(
                [host for host in due if not host.old_to and host.seat in host.situation.state.survivors]
            )
        heads = {host: host.ledger.head.state.position for host in due}
        require(still < 10 * step + 60 and now < LONGEST_GAME, "the game ends", f"stuck at {heads}")
        return True


def _settings(rng):
    while True:
        options = {option: rng.choice(values) for option, values in OPTIONS.items()}
        with suppress(ImpossibleRules):
            return Settings(
                rules=Rules(**options | {"decks": 2 if rng.random() < 0.1 else 1}),
                doubt_ms=rng.choice([0, 300, 1000]),
                grace_ms=rng.choice([4000, 6000, 10_000]),
                turn_ms=rng.choice([0, 0, 2000]),
                disclose=rng.random() < 0.7,
            )
