"""Seats that share their verdicts check each message once, and believe nothing that was not checked."""

import gc
import os
import weakref
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from p2p_dubito.cheats.game import StagedGame
from p2p_dubito.core import messages
from p2p_dubito.core.chain.ledger import MAX_PARKED, Ledger
from p2p_dubito.core.chain.transcript import messages_in, transcript
from p2p_dubito.core.referee import judge
from p2p_dubito.core.referee.verdicts import Verdicts
from p2p_dubito.core.refusals import Refusal
from p2p_dubito.core.seat.engine import Engine
from p2p_dubito.core.seat.secrets import SeatSecrets


@pytest.fixture(scope="module")
def game():
    return StagedGame(players=3).run("play")


def ledgers(game, count=2):
    verdicts = Verdicts(game.charter)
    return [Ledger(game.charter, None, verdicts) for _ in range(count)]


def follow(ledger, game, until=None):
    """Each ledger reads copies of its own, as it would from its links."""
    for message in messages_in(game.transcript()):
        if message.kind == until:
            return message
        ledger.add(message)
    return None


def test_many_threads_check_each_signature_and_proof_once(game, monkeypatch):
    calls = []
    for module, name in ((judge, "check"), (messages, "verify_signature")):
        real = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda *args, name=name, real=real: calls.append(name) or real(*args)
        )
    sharing = ledgers(game, 8)
    with ThreadPoolExecutor(len(sharing)) as threads:
        list(threads.map(lambda ledger: follow(ledger, game), sharing))
    assert Counter(calls) == {"check": len(game.messages), "verify_signature": len(game.messages)}
    assert {transcript(ledger) for ledger in sharing} == {game.transcript()}
    assert len({id(ledger.head.state) for ledger in sharing}) == 1
    assert len({id(ledger.head.messages[0]) for ledger in sharing}) == 1


def test_a_known_message_under_a_false_signature_is_ignored(game):
    first, second = ledgers(game)
    real = game.messages[0]
    forged = replace(real, sig=game.messages[1].sig)
    assert first.add(forged) == second.add(forged) == []
    assert first.add(real) == [real]
    assert second.add(forged) == []
    assert second.add(real) == [real]


def test_a_known_signature_covers_no_other_message(game):
    first, second = ledgers(game)
    first.add(real := game.messages[0])
    assert second.add(replace(real, kind="leave")) == second.add(replace(real, seat=1)) == []


def test_a_good_proof_does_not_vouch_for_a_bad_one_in_its_place(game):
    first, *others = ledgers(game, 3)
    follow(first, game)
    for ledger in others:
        good = follow(ledger, game, until="shuffle")
        bad = replace(good, body=good.body | {"cards": good.body["cards"][::-1]})
        ledger.add(bad.signed(game.seats[good.seat].key, game.charter.game))
        assert ledger.evidence.code == "bad-shuffle"


def test_a_verdict_holds_for_one_state_only(game):
    verdicts, (earlier, later) = Verdicts(game.charter), game.ledger.path[:2]
    verdicts.check(earlier.state, later.messages[0])
    with pytest.raises(Refusal):
        verdicts.check(later.state, later.messages[0])


def test_a_step_that_closes_in_two_ways_gives_two_states():
    doubted, passed = (StagedGame(players=3).run("answer") for _ in range(2))
    doubted.doubt(doubted.order[1])
    passed.step()
    first, second = ledgers(doubted)
    follow(first, doubted)
    follow(second, passed)
    assert (first.head.state.phase, second.head.state.phase) == ("open", "play")


def test_another_games_verdicts_are_refused(game):
    with pytest.raises(AssertionError):
        Ledger(game.charter, None, Verdicts(StagedGame(seed=1).charter))


def test_a_seats_own_faulty_message_still_meets_the_referee_and_is_not_sent(game):
    (neighbour,), stored = ledgers(game, 1), []
    follow(neighbour, game)
    seat = SeatSecrets(game.charter, game.secrets[0], os.urandom)
    engine = Engine(game.charter, seat, lambda kept, durable: stored.extend(kept), 0, neighbour.verdicts)
    follow(engine.ledger, game, until="shuffle")
    honest = seat._shuffle
    seat._shuffle = lambda state: replace(body := honest(state), cards=body.cards[::-1])
    engine.review(0, range(3))
    with pytest.raises(AssertionError, match="the referee refused this seat's own shuffle"):
        engine.act(0)
    assert stored == []


def test_a_flood_of_signed_messages_is_not_remembered(game):
    (ledger,), alive = ledgers(game, 1), []
    for step in range(1, 4 * MAX_PARKED):
        orphan = replace(game.messages[0], step=step, parent="ab" * 32)
        ledger.add(signed := orphan.signed(game.seats[0].key, game.charter.game))
        alive.append(weakref.ref(signed))
    assert sum(each() is not None for each in alive) == MAX_PARKED


def test_everything_goes_with_the_game(game):
    (ledger,) = ledgers(game, 1)
    follow(ledger, game)
    held = weakref.ref(ledger.verdicts), weakref.ref(ledger.head.messages[0])
    del ledger
    gc.collect()
    assert [each() for each in held] == [None, None]
