"""A quick batch of faulty games, and proof that the simulator notices a broken rule."""

import os
import subprocess
import sys

import pytest

from p2p_dubito.core.referee import votes
from p2p_dubito.core.seat import ballots, contact, deadlines, roll_call
from p2p_dubito.core.seat.breaks import Pause
from p2p_dubito.net.mesh import sync
from p2p_dubito.net.mesh.peer import Peer
from p2p_dubito.storage.journal import Journal
from tests.simulation.batch import main
from tests.simulation.oracle import Violation
from tests.simulation.world import simulate

BATCH = [*range(20), 3404]  # in the last, a seat comes back speaking an older wire
SEARCH = range(200)  # a broken rule shows within the first few


@pytest.mark.parametrize("seed", BATCH)
def test_a_faulty_game_keeps_every_promise(seed):
    assert simulate(seed).counts["messages signed by honest seats"] > 0


@pytest.mark.parametrize("only", ["plot_to_evict", "two_faced_breaks", "shared_outage", "lone_computer"])
def test_so_does_a_game_with_one_kind_of_fault(only):
    assert set(simulate(0, only=only).faults) == {only.replace("_", " ")}


def test_a_seed_replays_exactly_in_another_process():
    lines = []
    simulate(0, lines.append)
    command = [sys.executable, "-m", "tests.tools.simulate", "--games", "1", "--seed", "0", "--trace"]
    settings = os.environ | {"PYTHONHASHSEED": "1"}
    printed = subprocess.run(command, env=settings, capture_output=True, text=True, check=True).stdout
    assert any("FAULT" in line for line in lines)
    assert printed.splitlines()[: len(lines) + 2] == [*lines, "", "Faults injected"]


def broken_promise(only=None, first=0):
    with pytest.raises(Violation) as caught:
        for seed in SEARCH[first:]:
            simulate(seed, only=only)
    return caught.value.promise


def test_it_notices_a_seat_that_sends_before_it_has_synced(monkeypatch):
    store = Journal.store
    monkeypatch.setattr(Journal, "store", lambda journal, messages, durable: store(journal, messages, False))
    assert broken_promise() == "signs once"


def test_it_notices_a_vote_that_needs_no_majority(monkeypatch):
    for module in (votes, roll_call, ballots, contact):
        monkeypatch.setattr(module, "is_majority", lambda terms, members: True)
    assert broken_promise("partition") in ("no minority plays on", "no fork")


def test_it_notices_a_seat_that_will_not_join_a_majority(monkeypatch):
    motion = ballots.OpenBallots.majority_motion

    def only_to_blame(self, *, latest_only=False):
        return motion(self, latest_only=True) if latest_only else None

    monkeypatch.setattr(ballots.OpenBallots, "majority_motion", only_to_blame)
    assert broken_promise("plot_to_evict") == "an honest seat is kept"


def test_it_notices_clocks_that_run_through_a_shared_outage(monkeypatch):
    restart = deadlines.Deadlines.restart

    def only_for_a_new_step(self, now):
        if getattr(self, "restarted_for", None) is not self.step:
            self.restarted_for = self.step
            restart(self, now)

    monkeypatch.setattr(deadlines.Deadlines, "restart", only_for_a_new_step)
    assert broken_promise("shared_outage") == "an honest seat is kept"


def test_it_notices_a_computer_that_goes_on_alone_by_the_clock(monkeypatch):
    monkeypatch.setattr(contact.Contact, "_is_alone", lambda self, reached: False)
    assert broken_promise("lone_computer") == "an honest seat is kept"


def test_it_notices_a_pause_that_is_not_passed_on(monkeypatch):
    spread = Peer._spread

    def unless_anothers_pause(peer, aside, source):
        if source is None or not isinstance(aside.meaning, Pause):
            spread(peer, aside, source)

    monkeypatch.setattr(Peer, "_spread", unless_anothers_pause)
    assert broken_promise("two_faced_breaks", first=10) in ("an honest seat is kept", "all screens agree")


def test_the_command_names_the_seed_of_a_game_that_never_ends(monkeypatch, capsys):
    monkeypatch.setattr(sync, "lacking", lambda ledger, theirs: None)
    assert main(["--games", "1", "--seed", "6"]) == 1
    printed = capsys.readouterr().out
    assert "FAILED the game ends" in printed and "--games 1 --seed 6 --trace" in printed
