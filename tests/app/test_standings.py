"""The standings follow from the games' own records, in whatever order those come."""

import random
from itertools import permutations

import pytest
from msgspec.structs import replace

from p2p_dubito.app.standings import GameRecord, SeatRecord, standings
from p2p_dubito.cheats.game import make_charter, table
from p2p_dubito.core.chain.transcript import evidence_transcript
from tests.support.endings import caught_cheating, cheating_on_a_dropped_branch, without, won


def record_of(game):
    record = GameRecord.of(game.ledger)
    assert GameRecord.read(game.transcript()) == record
    return record


def test_a_caught_bluff_counts_for_both_and_a_wrong_doubt_for_neither():
    game = table(players=4)
    liar, doubter, *_ = game.order
    game.move(game.bluff()).answer(doubter)
    game.move(game.truth()).answer(next(seat for seat in game.order if seat != game.turn))
    record = record_of(game.run())
    assert (record.game, record.charter) == (game.charter.game.hex(), game.charter)
    assert (record.outcome, record.winner) == ("won", game.state.dealt_board.places[0])
    expected = {liar: SeatRecord(bluffs_caught=1), doubter: SeatRecord(good_doubts=1)}
    assert record.seats == tuple(expected.get(seat, SeatRecord()) for seat in range(4))


@pytest.mark.parametrize(
    ("how", "outcome", "seat"),
    [
        ({"leaving": [1]}, "won", SeatRecord(walked_out=True)),
        ({"silent": [1]}, "won", SeatRecord(voted_out=True)),
        ({"leaving": [1], "players": 3}, "abandoned", SeatRecord(walked_out=True)),
        ({"leaving": [1], "until": "shuffle"}, "void", SeatRecord(walked_out=True)),
        ({"leaving": [1], "until": "close"}, "won", SeatRecord()),
    ],
)
def test_walking_out_is_told_from_being_voted_out_and_from_going_home_afterwards(how, outcome, seat):
    record = record_of(without(**how))
    assert (record.outcome, record.seats[1]) == (outcome, seat)


@pytest.mark.parametrize("phase", ["agree", "play", "close", "disclose"])
def test_a_game_that_never_closed_has_no_record(phase):
    assert record_of(table(phase, players=4)) is None


def test_a_transcript_that_was_tampered_with_has_no_record():
    game = won()
    data, winner = game.transcript(), game.state.dealt_board.places[0]
    stolen = data.replace(b'"winner":%d' % winner, b'"winner":%d' % ((winner + 1) % 4))
    lines = data.splitlines(keepends=True)
    for bad in (stolen, b"".join(lines[:20] + lines[21:]), data + b"more\n", b"", b"\xff"):
        assert GameRecord.read(bad) is None


def test_peers_that_evidence_stopped_at_different_steps_keep_one_record():
    behind = table(players=4)
    ahead = behind.fork()
    ahead.move(ahead.bluff()).answer(ahead.order[1])
    record = record_of(caught_cheating(ahead, 2))
    assert record == record_of(caught_cheating(behind, 2))
    assert (record.outcome, record.winner) == ("cheating", None)


def test_cheating_after_the_countersigning_costs_only_the_cheat_a_win():
    winner = won().state.dealt_board.places[0]
    for cheat, kept in ((winner, None), ((winner + 1) % 4, winner)):
        record = record_of(caught_cheating(table("disclose", players=4), cheat))
        assert (record.outcome, record.winner) == ("cheating", kept)


def test_evidence_in_a_file_of_its_own_gives_the_ledgers_record():
    ledger = cheating_on_a_dropped_branch().ledger
    assert GameRecord.of(ledger) == GameRecord.read(evidence_transcript(ledger))
    assert GameRecord.of(ledger).outcome == "cheating"


def made_up(seed, names, winner, outcome="won", **seats):
    charter, _ = make_charter(random.Random(seed), len(names), names=names)
    records = tuple(seats.get(name, SeatRecord()) for name in names)
    return GameRecord(game=charter.game.hex(), charter=charter, outcome=outcome, winner=winner, seats=records)


def by_initial(record, seat):
    return frozenset(record.charter.names[seat][0])  # hashable, but with no order


EVENING = [
    made_up(1, ["Ada", "Bea", "Ciro"], 0, Bea=SeatRecord(bluffs_caught=2), Ciro=SeatRecord(good_doubts=2)),
    made_up(2, ["Bea", "Ada", "Ciro", "Dino"], 0, Dino=SeatRecord(walked_out=True)),
    made_up(3, ["Ada", "Bea", "Elio"], None, "void", Elio=SeatRecord(voted_out=True)),
    made_up(4, ["Ciro", "Bea", "Ada 2"], None, "draw", Bea=SeatRecord(bluffs_caught=1)),
]


def test_the_rows_add_up_and_equals_share_a_place():
    rows = standings(EVENING, by_initial)
    assert [row.place for row in rows] == [1, 1, 3, 4, 4]
    told = {r.name: (r.place, r.games, r.wins, r.bluffs_caught, r.good_doubts, r.walked_out) for r in rows}
    assert told == {
        "Ada 2": (1, 3, 1, 0, 0, 0),
        "Bea": (1, 3, 1, 3, 0, 0),
        "Ciro": (3, 3, 0, 0, 2, 0),
        "Dino": (4, 1, 0, 0, 0, 1),
        "Elio": (4, 0, 0, 0, 0, 0),
    }
    assert standings([], by_initial) == ()


def test_neither_the_order_of_the_records_nor_a_second_copy_changes_a_row():
    erased = made_up(1, ["Ada", "Bea", "Ciro"], None, "cheating")
    expected = [replace(row, name="") for row in standings(EVENING, by_initial)]
    for records in permutations([*EVENING, EVENING[1], erased]):
        assert [replace(row, name="") for row in standings(records, by_initial)] == expected
