"""Delays at a table of real processes: TLS over loopback, and journals synced to disk."""

import json
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.benchmarks import commands
from tests.benchmarks.player import FIRST_DOUBT
from tests.support.namespaces import Lan

PLAYER = [sys.executable, "-m", "tests.benchmarks.player"]


class Table:
    """Plays a scripted game. With no doubts, it stops at the deal."""

    def __init__(self, home, players, doubts):
        self.notes = defaultdict(list)
        with ExitStack() as running:
            seats = [
                running.enter_context(commands.started(home, *PLAYER, "take_seat", seat, players, doubts))
                for seat in range(players)
            ]
            port, *_ = [_read(seat, "ready")[-1]["number"] for seat in seats]
            for seat in seats[1:]:
                print(port, file=seat.stdin, flush=True)
            with ThreadPoolExecutor(players) as readers:
                for notes in readers.map(_read, seats, ["over" if doubts else "Dealt"] * players):
                    for note in notes:
                        self.notes[note["what"], note["number"]].append(note)
            self.megabytes = [commands.megabytes(seat) for seat in seats]

    def delay(self, cause, effect):
        """Milliseconds from the first note of the cause to the last peer's note of the effect."""
        return 1e3 * (
            max(each["at"] for each in self.notes[effect]) - min(e["at"] for e in self.notes[cause])
        )

    def delays(self, action, event):
        numbers = sorted(number for what, number in self.notes if what == action)
        return [self.delay((action, number), (event, number)) for number in numbers]

    def cpu(self, note):
        return 1e3 * sum(each["cpu"] for each in self.notes[note])


def measure(figures, folder, quick):
    for round_ in range(2 if quick else 15):
        doubts = 25 if round_ % 5 == 0 else 1
        table = Table(home := folder / f"four-{round_}", 4, doubts)
        figures.add("full_to_cards4_ms", table.delay(("full", 0), ("Dealt", 0)))
        figures.add("deal4_processes_cpu_ms", table.cpu(("Dealt", 0)) - table.cpu(("full", 0)))
        figures.add("play_shown_ms", *table.delays("play", "Played"))
        figures.add("doubt_verdict_ms", *table.delays("doubt", "Opened"))
        figures.add("pile20_ms", table.delay(("doubt", 1), ("playable", FIRST_DOUBT + 1)))
        if doubts > 1:
            _measure_afterwards(figures, table, home, "100", 1 if quick else 3)
    for round_ in range(1 if quick else 5):
        figures.add(
            "full_to_cards10_ms", Table(folder / f"ten-{round_}", 10, 0).delay(("full", 0), ("Dealt", 0))
        )


def measure_long_game(figures, folder, quick):
    table = Table(folder, 4, 250)
    plays = table.delays("play", "Played")
    figures.add("play_shown_first100_ms", *plays[:100])
    figures.add("play_shown_last100_ms", *plays[-100:])
    for name, first in (("first", 6), ("last", 902)):
        figures.add(
            f"play_cpu_{name}100_ms",
            (table.cpu(("Played", first + 100)) - table.cpu(("Played", first))) / 100,
        )
    _measure_afterwards(figures, table, folder, "1000", 1 if quick else 3)


def _measure_afterwards(figures, table, home, plays, rounds):
    figures.add(f"peer{plays}_mb", *table.megabytes)
    for _ in range(rounds):
        figures.add(f"audit{plays}_ms", commands.to_exit(home, "audit", home / "transcript.jsonl"))
        resume = ["resume", home / "half-played.jsonl", "--interface", "127.0.0.1"]
        figures.add(f"resume{plays}_ms", commands.to_hand(home, *resume))


def measure_listing(figures, folder, quick):
    """Between two network namespaces, both for a guest who is waiting and for one who comes later."""
    try:
        for _ in range(1 if quick else 5):
            with Lan(2) as lan:
                host, guest = lan.hosts
                env = {"DUBITO_HOME": folder}
                _read(waiting := guest.start(*PLAYER, "look", env=env), "looking")
                time.sleep(1)
                opened = _read(host.start(*PLAYER, "open_table", env=env), "opening")[-1]["at"]
                figures.add("listed_waiting_ms", 1e3 * (_read(waiting, "listed")[-1]["at"] - opened))
                time.sleep(1 if quick else 3)
                looking, listed = _read(guest.start(*PLAYER, "look", env=env), "listed")
                figures.add("listed_arriving_ms", 1e3 * (listed["at"] - looking["at"]))
    except pytest.skip.Exception as reason:
        figures.skipped["listing"] = str(reason)


def _read(process, last):
    notes = []
    for line in process.stdout:
        notes.append(json.loads(line))
        if notes[-1]["what"] == last:
            return notes
    raise RuntimeError(f"a player stopped before its note {last!r}")
