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


def to_exit(home, *words):
    began = time.monotonic()
    with started(home, *DUBITO, *words) as process:
        process.communicate()
        assert process.returncode == 0
        return 1e3 * (time.monotonic() - began)


def to_hand(home, *words):
    began = time.monotonic()
    with started(home, *DUBITO, *words) as process:
        _wait_for(process, "Your hand")
        return 1e3 * (time.monotonic() - began)


def megabytes(process):
    return psutil.Process(process.pid).memory_info().rss / 1e6


def measure(figures, folder, quick):
    for _ in range(3 if quick else 15):
        figures.add("help_ms", to_exit(folder, "--help"))
        figures.add("practice_to_hand_ms", to_hand(folder, "practice"))
    _measure_waiting(figures, folder, 2 if quick else 30)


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


def _measure_waiting(figures, home, seconds):
    """Four dealt players, of whom nobody moves: two in the terminal, and two that serve the page."""
    with ExitStack() as running:

        def start(*words):
            return running.enter_context(started(home, *DUBITO, *words, "--interface", "127.0.0.1"))

        host = start("host", "--players", 4)
        address = _wait_for(host, "dubito join 127.0.0.1").split()[-1]
        web = ["--ui", "web", "--no-open"]
        peers = [host, start("join", address), start("join", address, *web), start("join", address, *web)]
        _wait_for(host, "Your hand")
        time.sleep(2)
        before = list(map(_cpu_seconds, peers))
        time.sleep(seconds)
        for peer, used in zip(peers, before, strict=True):
            figures.add("waiting_cpu_percent", 100 * (_cpu_seconds(peer) - used) / seconds)
            figures.add("waiting_mb", megabytes(peer))


def _cpu_seconds(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def _wait_for(process, text):
    return next(line for line in process.stdout if text in line)
