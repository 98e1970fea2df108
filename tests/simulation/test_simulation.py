"""A quick batch of faulty games, and proof that the simulator notices a broken rule."""

import os
import subprocess
import sys

import pytest

from p2p_dubito.core.referee import votes
from p2p_dubito.core.seat import ballots, contact, roll_call
from p2p_dubito.net.mesh import sync
from p2p_dubito.storage.journal import Journal
from tests.simulation.batch import main
from tests.simulation.oracle import Violation
from tests.simulation.world import simulate

BATCH = range(20)
SEARCH = range(200)  # a broken rule shows within the first few


@pytest.mark.parametrize("seed", BATCH)
def test_a_faulty_game_keeps_every_promise(seed):
    assert simulate(seed).counts["messages signed by honest seats"] > 0


def test_a_seed_replays_exactly_in_another_process():
    lines = []
    simulate(2, lines.append)
    command = [sys.executable, "-m", "tests.tools.simulate", "--games", "1", "--seed", "2", "--trace"]
    settings = os.environ | {"PYTHONHASHSEED": "1"}
    printed = subprocess.run(command, env=settings, capture_output=True, text=True, check=True).stdout
    assert any("FAULT" in line for line in lines)
    assert printed.splitlines()[: len(lines) + 2] == [*lines, "", "Faults injected"]


def broken_promise():
    with pytest.raises(Violation) as caught:
        for seed in SEARCH:
            simulate(seed)
    return caught.value.promise


def test_it_notices_a_seat_that_sends_before_it_has_synced(monkeypatch):
    store = Journal.store
    monkeypatch.setattr(Journal, "store", lambda journal, messages, durable: store(journal, messages, False))
    assert broken_promise() == "signs once"


def test_it_notices_a_vote_that_needs_no_majority(monkeypatch):
    for module in (votes, roll_call, ballots, contact):
        monkeypatch.setattr(module, "is_majority", lambda terms, members: True)
    assert broken_promise() in ("no minority plays on", "no fork")


def test_the_command_names_the_seed_of_a_game_that_never_ends(monkeypatch, capsys):
    monkeypatch.setattr(sync, "lacking", lambda ledger, theirs: None)
    assert main(["--games", "2", "--seed", "5"]) == 1
    printed = capsys.readouterr().out
    assert "FAILED the game ends" in printed and "--games 1 --seed 5 --trace" in printed
