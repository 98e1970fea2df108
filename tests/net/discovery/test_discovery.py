from ipaddress import ip_address
from itertools import pairwise

import pytest
import trio
import trio.testing
from zeroconf import ServiceInfo

from p2p_dubito.app.computer import open_computer
from p2p_dubito.app.options import Options
from p2p_dubito.errors import DubitoError
from p2p_dubito.net.channel.interfaces import LocalAddress, remoteness
from p2p_dubito.net.channel.transport import MAX_ADDRESSES, Address, MemoryNetwork, TcpNetwork
from p2p_dubito.net.discovery import mdns
from p2p_dubito.net.discovery.discovery import open_discovery
from p2p_dubito.net.discovery.mdns import SERVICE, Announcement, read_announcement, write_announcement
from p2p_dubito.net.discovery.nearby import LAST_RETRY, LOBBY_REFRESH, MAX_PROBES, MAX_RETRIES, TableWatch
from tests.support.tables import EchoTable, WithBlackHoles

KEY = bytes(range(32))


def announced(table):
    return Announcement(table.key.hex(), table.key, bool(table.game), tuple(table.addresses))


def listed(watch):
    return [found.info.table for found in watch.tables()]


def local(device, ip):
    return LocalAddress(ip_address(ip), 24, device, 1)


async def test_a_table_comes_and_goes_on_the_loopback(nursery):
    table = await EchoTable().open(nursery, TcpNetwork("127.0.0.1"))
    with trio.fail_after(60):
        async with open_discovery("127.0.0.1") as host, open_discovery("127.0.0.1") as guest:
            guest.browse()
            guest.browse()
            async with host.advertise(table.listener, KEY, None, computer=table.key):
                while table.key not in [found.key for found in guest.tables()]:
                    await guest.tables_changed()
                assert guest.seat_addresses(table.key) == table.addresses
                assert guest.seat_addresses(KEY) == table.addresses
            while table.key in [found.key for found in guest.tables()]:
                await guest.tables_changed()
            assert guest.seat_addresses(table.key) == []


async def test_a_computer_probes_no_tables_while_it_sits_at_one(nursery):
    table = await EchoTable().open(nursery, TcpNetwork("127.0.0.1"))

    async def until_listed():
        while table.key not in [found.key for found in computer.tables()]:
            await computer.tables_changed()

    with trio.fail_after(60):
        async with (
            open_discovery("127.0.0.1") as host,
            host.advertise(table.listener, KEY, None, computer=table.key),
            open_computer(Options(interface="127.0.0.1")) as computer,
        ):
            await computer.browse()
            await until_listed()
            screen = await computer.practice(seats=3)
            await trio.testing.wait_all_tasks_blocked()
            assert computer.tables() == []
            await screen.leave()
            await until_listed()


async def test_an_error_leaves_discovery_as_it_was_raised():
    with pytest.raises(DubitoError, match="plain"):
        async with open_discovery("127.0.0.1"):
            raise DubitoError("plain")


async def test_a_running_game_is_listed_once_while_any_seat_answers(autojump_clock, nursery):
    network = MemoryNetwork()
    watch = TableWatch(nursery, network, lambda: None)
    async with trio.open_nursery() as doomed:
        first = await EchoTable("A game", game="ab").open(doomed, network)
        second = await EchoTable("A game", game="ab").open(nursery, network)
        lobby = await EchoTable("Lobby").open(nursery, network)
        watch.follow([announced(table) for table in (first, second, lobby)])
        await trio.sleep(1)
        assert listed(watch) == ["Lobby", "A game"]
        doomed.cancel_scope.cancel()
    await trio.sleep(10)
    assert [found.key for found in watch.tables()] == [lobby.key, second.key]


async def test_listings_stay_fresh_and_only_changes_are_signalled(autojump_clock, nursery):
    network, changes = MemoryNetwork(), []
    watch = TableWatch(nursery, network, lambda: changes.append(listed(watch)))
    table = await EchoTable("Old").open(nursery, network)
    watch.follow([announced(table)])
    await trio.sleep(5.5)
    table.name = "New"
    await trio.sleep(LOBBY_REFRESH)
    watch.follow([])
    probes = table.probes
    await trio.sleep(60)
    assert (changes, table.probes) == ([["Old"], ["New"], []], probes)


async def test_a_record_that_points_at_another_table_lists_nothing(autojump_clock, nursery):
    network = MemoryNetwork()
    watch = TableWatch(nursery, network, lambda: None)
    table = await EchoTable().open(nursery, network)
    watch.follow([announced(table)._replace(key=KEY)])
    await trio.sleep(1)
    assert ["somebody else" in str(outcome) for outcome in watch.outcomes.values()] == [True]
    assert watch.tables() == []


async def test_a_crowd_of_dead_records_is_probed_within_bounds(autojump_clock, nursery):
    network = WithBlackHoles()
    watch = TableWatch(nursery, network, lambda: None)
    dead = [Announcement(str(number), KEY, False, (Address("hole", 1),)) for number in range(100)]
    watch.follow(dead)
    await trio.sleep(10 * LAST_RETRY)
    watch.follow([*dead, announced(await EchoTable("Alive").open(nursery, network))])
    await trio.sleep(0.01)
    assert listed(watch) == ["Alive"]
    assert network.most_swallowed == MAX_PROBES + MAX_RETRIES


def test_records_carry_no_names_and_never_collide():
    addresses = (Address("10.0.0.7", 4000), Address("fd00::7", 4000))
    first, second = (write_announcement(addresses, KEY, game) for game in (None, "ab" * 32))
    assert first.name != second.name and first.name.isascii() and len(first.name.split(".")[0]) == 23
    assert read_announcement(first) == (first.name, KEY, False, addresses, None)
    assert read_announcement(second).playing


@pytest.mark.parametrize(("text", "computer"), [("ab" * 32, b"\xab" * 32), ("ab", None), (None, None)])
def test_the_computers_key_is_optional(text, computer):
    properties = {"key": KEY.hex(), "computer": text}
    info = ServiceInfo(SERVICE, f"x.{SERVICE}", 1, properties=properties, parsed_addresses=["10.0.0.7"])
    assert read_announcement(info).computer == computer


@pytest.mark.parametrize(
    "change",
    [
        {"properties": {}},
        {"properties": {"key": None}},
        {"properties": {"key": "ab"}},
        {"properties": {"key": b"\xff" * 64}},
        {"port": 0},
        {"parsed_addresses": ["0.0.0.0", "224.0.0.251", "::"]},
    ],
)
def test_a_senseless_record_is_ignored(change):
    fields = {"port": 1, "properties": {"key": KEY.hex()}, "parsed_addresses": ["10.0.0.7"]}
    assert read_announcement(ServiceInfo(SERVICE, f"x.{SERVICE}", **fields))
    assert read_announcement(ServiceInfo(SERVICE, f"x.{SERVICE}", **fields | change)) is None


def test_a_record_yields_a_bounded_number_of_addresses():
    info = write_announcement([Address(f"10.0.0.{number}", 1) for number in range(200)], KEY, None)
    assert len(read_announcement(info).addresses) == MAX_ADDRESSES


def test_a_neighbour_is_dialled_first_and_our_own_docker_bridge_last():
    ours = [local("wlan0", "192.168.1.5"), local("docker0", "172.17.0.1")]
    hosts = ["192.168.1.9", "10.8.0.2", "fd00::9", "fe80::9", "172.17.0.1"]
    assert all(remoteness(better, ours) < remoteness(worse, ours) for better, worse in pairwise(hosts))


@pytest.mark.parametrize(("platform", "versions"), [("linux", [4, 6, 4]), ("darwin", [4, 4])])
def test_multicast_uses_one_address_a_device_and_family(monkeypatch, platform, versions):
    ours = [local("en0", ip) for ip in ("10.0.0.7", "10.0.0.8", "fd00::7", "fe80::7")]
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", platform)
        chosen = mdns.multicast_addresses([*ours, local("lo", "127.0.0.1"), local("lo", "::1")])
    assert [address.ip.version for address in chosen] == versions
