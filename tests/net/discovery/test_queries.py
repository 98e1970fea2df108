"""How often, and with what, the network is asked for tables (RFC 6762 sections 5.2 and 7.1)."""

from itertools import pairwise

import pytest
import trio
import zeroconf
from zeroconf import DNSIncoming

from p2p_dubito.net.channel.interfaces import find_interface
from p2p_dubito.net.channel.transport import Address
from p2p_dubito.net.discovery import mdns, queries


class Counter:
    """Notes when it is told to ask."""

    def __init__(self):
        self.times, self.unicast, self.expiring = [], [], False

    def ask(self, unicast):
        self.times.append(trio.current_time())
        self.unicast.append(unicast)

    def needs_refreshing(self):
        return self.expiring

    def pauses(self):
        return [later - earlier for earlier, later in pairwise(self.times)]


@pytest.fixture
def schedule(autojump_clock, nursery):
    schedule = queries.QuerySchedule()
    schedule.querier = Counter()
    nursery.start_soon(schedule.run)
    return schedule


async def test_an_idle_front_door_asks_ever_more_seldom(autojump_clock, schedule):
    schedule.browse()
    await trio.sleep(4 * 3600)
    assert schedule.querier.pauses() == [2**n for n in range(12)] + [3600] * 2
    assert schedule.querier.unicast[0] and not any(schedule.querier.unicast[2:])


@pytest.mark.parametrize("cause", ["browse", "network_changed"])
async def test_looking_again_or_a_new_network_starts_over(autojump_clock, schedule, cause):
    schedule.browse()
    await trio.sleep(1000)
    getattr(schedule, cause)()
    await trio.sleep(4)
    assert schedule.querier.times[-3:] == [1000, 1001, 1003]


async def test_a_table_is_asked_for_before_it_is_forgotten_but_only_while_browsing(autojump_clock, schedule):
    schedule.querier.expiring = True
    schedule.network_changed()
    await trio.sleep(100)
    assert schedule.querier.times == []
    schedule.browse()
    await trio.sleep(1000)
    assert max(schedule.querier.pauses()) <= queries.REFRESH_PAUSE + queries.FIRST_PAUSE


async def test_seeking_a_seat_slows_down_and_ends_with_the_need(autojump_clock, schedule):
    for _ in range(120):
        schedule.seek()
        await trio.sleep(0.25)
    await trio.sleep(1000)
    assert schedule.querier.pauses() == [2, 4, 8, 8, 8]
    schedule.seek()
    await trio.sleep(0.1)
    assert schedule.querier.times[-1] == 1030


def test_a_query_lists_the_tables_that_need_not_answer(monkeypatch):
    responder, sent = mdns.Mdns([find_interface("127.0.0.1")], lambda: None), []
    info = mdns.write_announcement([Address("127.0.0.1", 9)], bytes(32), None)
    try:
        [packet] = responder._zeroconf.generate_service_broadcast(info, None).packets()
        cache = zeroconf.DNSCache()  # apart from the one in which the tables of other tests appear
        cache.async_add_records(DNSIncoming(packet).answers())
        began = zeroconf.current_time_millis()
        with monkeypatch.context() as patch:
            patch.setattr(responder._zeroconf, "cache", cache)
            patch.setattr(responder._zeroconf, "send", sent.append)
            seen = []
            for age in (1, 70, 100):
                patch.setattr(zeroconf, "current_time_millis", lambda age=age: began + 1000 * age)
                responder.ask(unicast=False)
                known = [record.alias for record in DNSIncoming(sent[-1].packets()[0]).answers()]
                seen.append((info.name in known, responder.needs_refreshing()))
    finally:
        responder.close()
    assert seen == [(True, False), (False, False), (False, True)]
