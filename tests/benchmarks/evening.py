"""Fifty games at one table of real processes. What each holds must not grow from game to game."""

import statistics
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from threading import Thread

import psutil

from tests.benchmarks import commands

BOT = ["--bot", "--bot-level", "easy", "--pause", 0, "--interface", "127.0.0.1"]
TABLE = ["--players", 4, "--bots", 1, "--deck", "italian", "--doubt-time", 0]
SAMPLE_SECONDS = 0.05


def measure(figures, folder, quick):
    """A host with a bot beside it, and two guests. The first tenth of the games only warms them up."""
    games = 10 if quick else 50
    tenth = games // 10
    for samples in _play(folder, games):
        for name, first in (("early", tenth), ("late", games - tenth)):
            taken = [sample for played in range(first, first + tenth) for sample in samples[played]]
            for what, values in zip(("mb", "threads", "files"), zip(*taken, strict=True), strict=True):
                figures.add(f"evening_{what}_{name}", statistics.median(values))


def _play(folder, games):
    """Each process's samples, by the number of games that it had finished."""
    homes = [folder / name for name in ("Ada", "Bea", "Ciro")]
    with ExitStack() as running:

        def start(home, *words):
            words += (*BOT, "--games", games, "--name", home.name)
            return running.enter_context(commands.started(home, *commands.DUBITO, *words))

        host = start(homes[0], "host", *TABLE)
        address = commands.join_address(host)
        peers = [host, *(start(home, "join", address) for home in homes[1:])]
        for peer in peers:
            Thread(target=peer.stdout.read, daemon=True).start()  # a full pipe would stop the game
        samples = [defaultdict(list) for _ in peers]
        while any(peer.poll() is None for peer in peers):
            for peer, home, own in zip(peers, homes, samples, strict=True):
                with suppress(psutil.Error):
                    own[_played(home)].append(_sample(peer))
            time.sleep(SAMPLE_SECONDS)
        assert [(peer.returncode, _played(home)) for peer, home in zip(peers, homes, strict=True)] == [
            (0, games)
        ] * len(peers)
    return samples


def _played(home):
    return len(list(home.glob("games/*.jsonl")))


def _sample(peer):
    process = psutil.Process(peer.pid)
    files = process.num_handles() if psutil.WINDOWS else process.num_fds()
    return commands.megabytes(peer), process.num_threads(), files
