"""KeptAliveChannel version 2 ignores what it does not know, and a link of version 1 carries nothing new."""

import json

import msgspec
import pytest

from p2p_dubito.cheats.game import table
from p2p_dubito.net import frames
from p2p_dubito.net.frames import BadFrame, Chat, UnknownFrame
from p2p_dubito.net.mesh.asides import MAX_UNKNOWN_TYPES
from tests.simulation.bench import Bench, signed_aside
from tests.simulation.wire_1 import is_of_wire_1

SENDER, NEW, OLD = 1, 2, 3


@pytest.fixture
def bench():
    bench = Bench(table(players=4), [0], old=[OLD])
    bench.run(1)
    bench.sent.clear()
    return bench


def asides_to(bench, seat):
    bench.run(0.25)
    return [frame["body"] for frame in map(json.loads, bench.sent[seat]) if frame["type"] == "aside"]


def test_an_unknown_frame_is_ignored_but_ends_an_old_link(bench):
    assert bench.peers[0].receive(SENDER, b'{"type":"later","what":[1]}', 1) is False
    with pytest.raises(BadFrame):
        bench.peers[0].receive(OLD, b'{"type":"later"}', 1)


@pytest.mark.parametrize("data", [b'{"type":"posts"}', b'{"type":7}', b"{}", b"[]", b'{"type":"later"'])
def test_a_broken_frame_is_not_taken_for_an_unknown_one(data):
    with pytest.raises(BadFrame) as caught:
        frames.decode(data, frames.IN_GAME)
    assert not isinstance(caught.value, UnknownFrame)


def test_unknown_keys_are_ignored():
    assert frames.decode(b'{"type":"posts","messages":[],"later":{}}', frames.IN_GAME) == frames.Posts([])


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ({"type": "later", "z": [1, "è"], "a": None}, []),
        ({"type": "chat", "text": "ciao", "to": 2}, [Chat("ciao")]),
    ],
)
def test_an_aside_of_a_later_release_is_verified_whole_and_passed_on_to_new_links_only(bench, body, shown):
    aside = signed_aside(table(players=4).seats[SENDER], 1, body)
    forged = msgspec.structs.replace(aside, body=body | {"more": 1})
    with pytest.raises(BadFrame):
        bench.peers[0].receive(SENDER, frames.encode(forged), 1)
    for _ in range(2):
        bench.peers[0].receive(SENDER, frames.encode(aside), 1)
    assert [each.body for each in bench.peers[0].asides] == shown
    assert (asides_to(bench, NEW), asides_to(bench, OLD)) == ([body], [])


def test_unknown_asides_are_limited_in_rate_in_types_and_in_size(bench):
    for _ in range(100):
        bench.say(SENDER, {0: {"type": "later"}})
    assert len(asides_to(bench, NEW)) == 20
    for number in range(100):
        bench.run(0.25)
        bench.say(SENDER, {0: {"type": f"later-{number}"}})
    assert len({body["type"] for body in asides_to(bench, NEW)}) == MAX_UNKNOWN_TYPES
    with pytest.raises(BadFrame):
        bench.say(SENDER, {0: {"type": "later", "text": "x" * frames.MAX_UNKNOWN_BODY}})


def test_an_old_link_carries_only_what_version_1_has():
    game = table(players=4, grace_ms=4000)
    bench = Bench(game, game.order[1:], old=[game.turn])
    peer = bench.peers[game.order[1]]
    peer.set_away(True, 0)
    peer.announce(Chat("ciao"))
    bench.run(10)
    sent = bench.sent[game.turn]
    assert {json.loads(data)["type"] for data in sent} == {"status", "aside", "posts"}
    assert all(map(is_of_wire_1, sent))
