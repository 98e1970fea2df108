"""What a player is warned of, and in which words."""

import pytest

from p2p_dubito.core.settings import Settings
from p2p_dubito.i18n import Language, language_codes
from p2p_dubito.net.lobby import cautions as c
from p2p_dubito.net.lobby.start_check import READING_TIME, SettingsWatch
from p2p_dubito.rules.house import Rules
from p2p_dubito.ui.words.cautions import tell_caution
from tests.support.views import table_view


@pytest.mark.parametrize(
    ("computers", "planned", "seats", "all_but_one"),
    [
        ("aab", None, (0, 1), True),
        ("abbb", None, (1, 2, 3), True),
        ("aaabc", None, (0, 1, 2), False),
        ("aa", 3, (0, 1), True),
        ("aaa", 5, (0, 1, 2), False),
    ],
)
def test_a_computer_with_a_majority_is_found(computers, planned, seats, all_but_one):
    found = c.one_computer(computers, planned)
    assert (found.seats, found.all_but_one) == (seats, all_but_one)


@pytest.mark.parametrize(
    ("computers", "planned"),
    [("a", None), ("ab", None), ("abc", None), ("aabc", None), ("aabb", 4), ("aab", 4), ("aaaa", 4)],
)
def test_half_of_the_seats_or_all_of_them_is_no_caution(computers, planned):
    assert c.one_computer(computers, planned) is None


def test_seats_share_a_computer_if_they_listen_on_the_same_hosts():
    bridge = "172.17.0.1:9"
    book = [("10.0.0.1:1", bridge), ("127.0.0.1:2", bridge, "10.0.0.1:2"), ("10.0.0.2:1", bridge), (), ()]
    labels = c.computers_by_address(book)
    assert labels[0] == labels[1] and len(set(labels)) == 4
    assert c.computers_by_address([("127.0.0.1:1",), ("127.0.0.1:2",), ("[::1]:3",)]) is None


@pytest.mark.parametrize(
    ("times", "troubles"),
    [
        ({}, []),
        ({"doubt_ms": 1000, "turn_ms": 5000, "grace_ms": 15_000}, []),
        ({"doubt_ms": 999, "turn_ms": 1, "grace_ms": 1000}, ["doubt-short", "turn-short", "grace-short"]),
        ({"doubt_ms": 3_600_000}, ["doubt-long"]),
    ],
)
def test_times_that_no_person_could_play_under(times, troubles):
    assert [time.trouble for time in c.hard_times(Settings(**times))] == troubles


def test_a_harmless_last_change_does_not_hide_the_one_before_it():
    first, harsh, harmless = Settings(), Settings(grace_ms=1000), Settings(grace_ms=1000, spectators=False)
    watch = SettingsWatch(first)
    watch.see(first, 10)
    assert watch.before is None and watch.read_at < 0
    watch.see(harsh, 20)
    watch.see(harmless, 21)
    assert (watch.before, watch.read_at) == (first, 21 + READING_TIME)
    watch.see(first, 22)
    assert watch.before == harmless


@pytest.mark.parametrize(
    ("caution", "words"),
    [
        (
            c.OneComputer((0, 1, 3), 4),
            "3 of the 4 seats: Anna, Ben and Dino. That is a majority, and",
        ),
        (c.OneComputer((0, 1, 3), 5, guessed=True), "If the bots are the host's"),
        (c.HardTime("doubt-short", 0), "doubt time is 0 seconds"),
        (c.HardTime("doubt-long", 600_000), "doubt time is 10 minutes"),
        (c.HardTime("turn-short", 1), "turn time is 0.001 seconds"),
        (c.HardTime("grace-short", 1000), "only 1 second for"),
        (c.MisleadingNames((1, 2)), '"Ben" in seat 2 and "Carla" in seat 3'),
        (c.ChangedRules(Settings(rules=Rules(jokers="wild"))), "Before: 54 French cards; Jokers"),
        (c.ChangedRules(Settings(doubt_ms=9000), starting=True), "Leave now"),
    ],
)
def test_every_caution_has_its_sentence_in_every_language(caution, words):
    told = {code: tell_caution(Language(code), caution, table_view()) for code in language_codes()}
    assert words in told["en"] and len(set(told.values())) == len(told)
