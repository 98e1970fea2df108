"""Whole games between real processes, on networks that fail them."""

import sys

import pytest

from tests.support.namespaces import Host, Lan
from tests.support.players import BOT, SHORT_GAME, Player, finish, game_under_way

HOST = ("host", "--players", 3, *SHORT_GAME, *BOT)


@pytest.mark.long
def test_a_partition_that_breaks_the_links_heals(tmp_path):
    with Lan(4) as lan:
        players = game_under_way(lan, tmp_path)
        lan.partition(lan.hosts[:2], lan.hosts[2:])
        players[-1].play_on()
        players[0].wait_for("Dino has lost the connection")
        players[-1].wait_for("Ada has lost the connection")
        lan.heal()
        assert finish(*players)["removed"] == []


@pytest.mark.long
def test_messages_get_round_a_cut_between_two_players(tmp_path):
    with Lan(3) as lan:
        players = game_under_way(lan, tmp_path)
        lan.partition(lan.hosts[1:2], lan.hosts[2:])
        assert finish(*players)["removed"] == []


@pytest.mark.long
def test_a_tenth_of_all_packets_is_lost(tmp_path):
    with Lan(3) as lan:
        lan.lose(10)
        assert finish(*game_under_way(lan, tmp_path))["removed"] == []


def test_players_whose_firewalls_only_let_them_dial_out_still_play(tmp_path):
    with Lan(3) as lan:
        for host in lan.hosts[1:]:  # so these two never have a link of their own
            host.refuse_calls()
        assert finish(*game_under_way(lan, tmp_path))["removed"] == []


def test_link_local_ipv6_is_enough(tmp_path):
    with Lan(3) as lan:
        for host in lan.hosts:
            host.shell("ip -4 address flush dev eth0")
            host.use_ipv6()
        assert finish(*game_under_way(lan, tmp_path))["removed"] == []


@pytest.mark.parametrize(
    ("trouble", "words"), [(Host.block_multicast, "Multicast is blocked"), (Host.hold_mdns_port, "port 5353")]
)
def test_without_mdns_the_host_says_so_and_shows_a_line_that_works(tmp_path, trouble, words):
    with Lan(2) as lan:
        here, there = lan.hosts
        trouble(here)
        host = Player(here, tmp_path, "Ada", *HOST, "--bots", 1)
        host.wait_for(words)
        finish(host, Player(there, tmp_path, "Bea", "join", host.address(), *BOT))


def test_garbage_a_huge_frame_a_drip_and_idle_connections_cannot_stop_a_game(tmp_path):
    with Lan(2) as lan:
        here, there = lan.hosts
        host = Player(here, tmp_path, "Ada", *HOST)
        guests = [
            Player(here, tmp_path, "Bea", "join", host.address(), *BOT),
            Player(here, tmp_path, "Ciro", "join", host.address()),
        ]
        guests[1].hold()
        stranger = there.start(sys.executable, "-m", "tests.support.nuisance", host.address())
        assert stranger.stdout.readline() == "ready\n", stranger.stderr.read()
        # A player who returns must get through the crowd too.
        guests[0].kill()
        assert finish(host, guests[0].resume(*BOT), guests[1])["removed"] == []
