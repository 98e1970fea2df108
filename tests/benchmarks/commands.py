"""The real command, from its start to its answer, and what it costs while it waits."""

import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
DUBITO = [sys.executable, "-m", "p2p_dubito"]
PATIENCE = 300


@contextmanager
def started(home, *command):
    env = os.environ | {"DUBITO_HOME": str(home), "DUBITO_LANG": "en"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(list(map(str, command)), cwd=ROOT, env=env, **pipes) as process:
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def to_exit(home, *words, program=DUBITO):
    began = time.monotonic()
    with started(home, *program, *words) as process:
        process.communicate()
        assert process.returncode == 0
        return 1e3 * (time.monotonic() - began)


def to_hand(home, *words, program=DUBITO):
    began = time.monotonic()
    with started(home, *program, *words) as process:
        _wait_for(process, "Your hand")
        return 1e3 * (time.monotonic() - began)


def megabytes(process):
    return psutil.Process(process.pid).memory_info().rss / 1e6


def join_address(host):
    return _wait_for(host, "dubito join 127.0.0.1").split()[-1]


def measure(figures, folder, quick, other=None):
    """`other` is another installation's command. The two take turns, since the machine's speed drifts."""
    programs = {"": DUBITO} | ({"other_": [other]} if other else {})
    for program in programs.values():
        to_hand(folder / "warm-up", "practice", program=program)
    for name, rounds, timed, words in (
        ("help_ms", 15, to_exit, ["--help"]),
        ("practice_to_hand_ms", 9, to_hand, ["practice"]),
        ("practice13_to_hand_ms", 3, to_hand, ["practice", "--players", 13]),
    ):
        for round_ in range(rounds // 3 if quick else rounds):
            for prefix, program in programs.items():
                figures.add(prefix + name, timed(folder / f"{prefix}{name}{round_}", *words, program=program))
            if other:
                ratio = figures.samples[name][-1] / figures.samples[f"other_{name}"][-1]
                figures.add(name.removesuffix("_ms") + "_ratio", ratio)
    _measure_waiting(figures, folder, programs, 2 if quick else 20)


def measure_past_games(figures, folder, quick):
    """A thousand copies of one stored game, each under another table's name and so another game id."""
    data = next((ROOT / "tests" / "fixtures" / "home-1" / "games").iterdir()).read_bytes()
    (folder / "games").mkdir()
    for number in range(1000):
        renamed = data.replace(b'"table":"', b'"table":"%d ' % number, 1)
        (folder / "games" / f"{number}_0.jsonl").write_bytes(renamed)
    for _ in range(3 if quick else 15):
        figures.add("games1000_ms", to_exit(folder, "games"))
        figures.add("games0_ms", to_exit(folder / "empty", "games"))


def _measure_waiting(figures, folder, programs, seconds):
    """A table of each program, at which nobody moves."""
    with ExitStack() as running:
        peers = [
            (prefix, screen, peer)
            for prefix, program in programs.items()
            for screen, peer in _deal_four(running, folder / f"{prefix}waiting", program)
        ]
        time.sleep(2)
        before = [_cpu_seconds(peer) for *_, peer in peers]
        time.sleep(seconds)
        for (prefix, screen, peer), used in zip(peers, before, strict=True):
            figures.add(f"{prefix}waiting_cpu_percent", 100 * (_cpu_seconds(peer) - used) / seconds)
            figures.add(f"{prefix}waiting_mb", megabytes(peer))
            figures.add(f"{prefix}waiting_{screen}_mb", megabytes(peer))


def _deal_four(running, home, program):
    """Two players in the terminal, and two that serve the page."""

    def start(screen, *words):
        words += ("--ui", screen, "--no-open", "--interface", "127.0.0.1")
        return screen, running.enter_context(started(home, *program, *words))

    peers = [start("terminal", "host", "--players", 4)]
    address = join_address(host := peers[0][1])
    peers += [start(screen, "join", address) for screen in ("terminal", "web", "web")]
    _wait_for(host, "Your hand")
    return peers


def _cpu_seconds(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def _wait_for(process, text):
    return next(line for line in process.stdout if text in line)
