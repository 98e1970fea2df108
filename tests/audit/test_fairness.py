import json
import math
import random
import re
import statistics
from itertools import islice

import pytest

from p2p_dubito import DubitoError, Rules
from p2p_dubito.audit.fairness.deals import Deal, RiggedSeat, fresh_deals
from p2p_dubito.audit.fairness.tails import binomial_tail, chi_squared_tail
from p2p_dubito.audit.fairness.uniformity import alarm_share, conclude, study, threshold
from p2p_dubito.cheats.game import NAMES
from p2p_dubito.cli import fairness
from p2p_dubito.cli.heat_map import heat_map
from p2p_dubito.i18n import Language
from p2p_dubito.storage.home import Home
from p2p_dubito.ui.terminal.layout import unpainted
from tests.support.audits import command, rewound

DECK = Rules().cards()


def ideal_deals(rng, count, deck=DECK, players=5, tamper=lambda rng, cards, order: None):
    deals, each = [], len(deck) // players
    for _ in range(count):
        cards, order = rng.sample(deck, len(deck)), rng.sample(range(players), players)
        tamper(rng, cards, order)
        hands = [cards[seat * each : (seat + 1) * each] for seat in range(players)]
        deals.append(Deal(hands, cards[players * each :], order))
    return deals


def steer(card, place, chance):
    def tamper(rng, cards, order):
        if rng.random() < chance:
            cards.remove(card)
            cards.insert(place, card)

    return tamper


def first_seat_starts(rng, cards, order):
    if rng.random() < 0.3:
        order.sort(key=bool)


def high_cards_first(rng, cards, order):
    cards.sort(key=lambda card: rng.random() - DECK.index(card) / 300)


def only_cut(rng, cards, order):
    cut = rng.randrange(52)
    cards[:] = DECK[cut:] + DECK[:cut]


@pytest.mark.parametrize(
    ("test", "tamper"),
    [
        ("oddest card", steer("AS", 0, 0.25)),
        ("discards", steer("AS", 51, 0.15)),
        ("turn order", first_seat_starts),
        ("card by seat", high_cards_first),
        ("ranks together", only_cut),
    ],
)
def test_a_planted_bias_is_found_by_the_test_meant_for_it(test, tamper):
    found = study(DECK, ideal_deals(random.Random(1), 300, tamper=tamper))
    assert conclude([found]) == "biased"
    assert test in [each.name for each in found.tests if each.p < threshold([found])]


@pytest.mark.parametrize(
    ("deck", "players"),
    [
        (["AC", "AD", "AH", "2C", "2D", "2H", "3C"], 3),
        (["AC", "AD", "2C", "2D", "JOKER", "JOKER", "3C"] * 2, 3),
    ],
)
def test_fair_deals_give_uniform_p_values(deck, players):
    """A small deck makes the dependence between cells large, so that a missing correction shows."""
    rng = random.Random(2)
    studies = [study(deck, ideal_deals(rng, 100, deck, players)) for _ in range(300)]
    assert sum(conclude([each]) == "biased" for each in studies) <= 8
    for tests in zip(*(each.tests for each in studies), strict=True):
        mean = statistics.mean(test.p for test in tests)
        assert mean > 0.45 and (mean < 0.55 or tests[0].name in ("oddest card", "repeated deals")), tests[
            0
        ].name


def test_few_deals_prove_nothing_unless_they_are_blatant():
    deals = ideal_deals(random.Random(3), 12)
    assert conclude([study(DECK, deals)]) == "too-few"
    turned = [
        Deal(deals[0].hands[n:] + deals[0].hands[:n], deals[0].discarded, deals[n].order) for n in range(3)
    ]
    assert conclude([study(DECK, deals[:1] * 3)]) == conclude([study(DECK, turned + deals[1:])]) == "biased"


def among_people(count, tamper, players=4, rng=None):
    """Ada sits in another seat each time. `tamper` is told which."""
    rng, deals = rng or random.Random(8), []
    for number in range(count):
        seat = number % players
        names = [*NAMES[1 : seat + 1], "Ada", *NAMES[seat + 1 : players]]
        (deal,) = ideal_deals(rng, 1, players=players, tamper=tamper(seat))
        deals.append(deal._replace(names=names))
    return study(DECK, deals)


def starts(seat):
    return lambda rng, cards, order: order.sort(key=lambda other: other != seat)


def high_cards_to(seat):
    def tamper(rng, cards, order):
        cards.sort(key=lambda card: rng.random() - DECK.index(card) / 200)
        cards[:] = cards[-13 * seat :] + cards[: -13 * seat]

    return tamper


@pytest.mark.parametrize(
    ("test", "tamper"),
    [
        ("oddest card by person", lambda seat: steer("AS", 13 * seat, 1)),
        ("turn order by person", starts),
        ("card by person", high_cards_to),
    ],
)
def test_a_favoured_person_is_found_while_her_seat_rotates(test, tamper):
    found = among_people(204, tamper)
    failed = {each.name: str(each.statistic) for each in found.tests if each.p < threshold([found])}
    assert test in failed and all("person" in name for name in failed)


def test_counting_by_person_too_raises_no_more_false_alarms():
    rng = random.Random(9)
    studies = [among_people(24, lambda seat: lambda *_: None, rng=rng) for _ in range(300)]
    assert sum(conclude([each]) == "biased" for each in studies) <= 6
    for name in ("oddest card by person", "turn order by person", "card by person"):
        assert sum(test.p < 0.1 for each in studies for test in each.tests if test.name == name) <= 40


def test_the_stated_sensitivity_is_the_alarms_own():
    fair = study(DECK, ideal_deals(random.Random(4), 200))
    hits = round(200 * alarm_share(fair, threshold([fair])))
    for count, verdict in ((hits - 1, False), (hits, True)):
        rng = random.Random(4)
        deals = ideal_deals(rng, count, tamper=steer("AS", 0, 1))
        for place in range(200 - count):
            deals += ideal_deals(rng, 1, tamper=steer("AS", 10 + place % 42, 1))
        found = study(DECK, deals)
        assert (found.tests[1].p < threshold([found])) == verdict


def test_tails_agree_with_tables_and_with_exact_sums():
    for value, freedom, tail in (
        (3.841, 1, 0.05),
        (9.210, 2, 0.01),
        (11.070, 5, 0.05),
        (149.449, 100, 0.001),
    ):
        assert chi_squared_tail(value, freedom) == pytest.approx(tail, rel=1e-3)
    assert (chi_squared_tail(0, 3), chi_squared_tail(1e6, 600)) == (1, 0)
    chances = [math.comb(40, hits) * 0.25**hits * 0.75 ** (40 - hits) for hits in range(41)]
    assert binomial_tail(18, 40, 0.25) == pytest.approx(sum(chances[18:]))
    assert binomial_tail(3, 40, 0.25) == pytest.approx(sum(chances[:4]))


def test_rigged_seats_fix_the_deal_unless_one_seat_is_honest(game):
    rules, entropy = Rules.preset("italian"), random.Random(5).randbytes
    fixed, same = islice(fresh_deals(rules, 3, 0, entropy), 2)
    one, other = islice(fresh_deals(rules, 3, 1, entropy), 2)
    assert fixed == same and one.hands != other.hands
    assert sorted([*one.discarded, *(card for hand in one.hands for card in hand)]) == sorted(rules.cards())
    rigged, state = RiggedSeat(game.charter, game.secrets[0]), rewound(game, "reveal").state
    assert rigged.routine(state).body == {"seed": "00" * 32}


def test_the_heat_map_shows_the_steered_card_with_or_without_colour():
    found = study(DECK, ideal_deals(random.Random(6), 200, tamper=steer("AS", 0, 0.5)))
    plain, coloured = (heat_map(Language("en"), found, 79, colour=colour) for colour in (False, True))
    assert plain[2].startswith("  seat 1") and plain[2].index("#") == plain[1].index("S")
    assert coloured != plain == [unpainted(line).rstrip() for line in coloured]
    assert max(map(len, plain)) <= 79


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_the_command_raises_the_alarm_and_honours_no_color(capsys, monkeypatch, no_colour):
    fixed = ideal_deals(random.Random(7), 1) * 30
    monkeypatch.setattr("p2p_dubito.cli.fairness_report.fresh_deals", lambda *_: iter(fixed))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    for variable, value in (("NO_COLOR", no_colour), ("TERM", "xterm"), ("WT_SESSION", "1")):
        monkeypatch.setenv(variable, value)
    assert command(fairness, "--deals", 30) == 1
    assert not re.search("too seldom|not run", capsys.readouterr().out)
    assert command(fairness, "--deals", 30, "--details") == 1
    text = capsys.readouterr().out
    assert "BIASED" in text and "too seldom" in text and "not run" in text
    assert ("\x1b" in text) == (not no_colour)


def test_the_command_deals_for_real(capsys):
    assert command(fairness, "--deals", 1, "--players", 3, "--rules", "fun", "--json") == 3
    (table,) = json.loads(capsys.readouterr().out)["tables"]
    assert (table["deals"], table["each"], sum(table["seats"]["JOKER"])) == (1, 36, 4)


def test_a_folder_counts_each_disclosed_game_once(game, removals, tmp_path, capsys):
    for name, data in {
        "a": game.transcript(),
        "b": game.transcript(),
        "c": removals.transcript(),
        "d": b"",
    }.items():
        (tmp_path / name).write_bytes(data)
    assert command(fairness, tmp_path, "--json") == 3
    report = json.loads(capsys.readouterr().out)
    assert list(report["skipped"].values()) == [1, 1, 1]
    (table,) = report["tables"]
    assert table["deals"] == 1
    assert {card for card, seats in table["seats"].items() if seats[2]} == set(rewound(game, "play").hand(2))
    assert table["turns"][game.state.order[1]] == [0, 1, 0]
    assert report["played_here"] == 0
    Home().games.mkdir()
    Home().transcript_path(game.charter, 0).write_bytes(game.transcript())
    assert command(fairness, tmp_path) == 3
    text = " ".join(capsys.readouterr().out.split())
    assert "TOO FEW" in text and "This computer played 1 of 1." in text


def test_wrong_calls_say_what_to_do(tmp_path):
    for words in (["--deals", 0], ["--players", 2], ["--honest", 6], [tmp_path / "missing"], [tmp_path]):
        with pytest.raises(DubitoError, match=r"Choose|Give"):
            command(fairness, *words)
    with pytest.raises(DubitoError, match="for new deals"):
        command(fairness, tmp_path, "--players", 4)
