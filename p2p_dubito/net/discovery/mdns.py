"""Seats as mDNS records. zeroconf runs a thread of its own, and every call here may block."""

import errno
import os
import re
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple

import zeroconf
from zeroconf import (  # type: ignore[attr-defined]
    DNSOutgoing,
    DNSPointer,
    DNSQuestion,
    DNSService,
    DNSText,
    RecordUpdate,
    ServiceInfo,
    Zeroconf,
)

from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.channel.interfaces import LocalAddress
from p2p_dubito.net.channel.transport import MAX_ADDRESSES, Address

SERVICE = "_dubito._tcp.local."
MAX_ANNOUNCEMENTS = 128
MAX_INTERFACES = 16  # Linux lets one socket join 20 multicast groups
ECHO_TIME = 1.5

_LABEL = "dubito-"
_ECHO_TRIES = 3
_REFRESH_AT = 0.8  # of a record's life (RFC 6762 section 5.2)
_KEY = re.compile(b"[0-9a-f]{64}")
_QUERY, _RESPONSE = 0x0000, 0x8400
_PTR, _TXT, _SRV = 12, 16, 33
_INTERNET, _UNICAST_REPLY = 1, 0x8000
# zeroconf raises RuntimeError for an address that has just gone.
_FAILURES = (OSError, RuntimeError, zeroconf.Error)


class Announcement(NamedTuple):
    """What somebody says about a seat. Nothing in it is proved."""

    name: str
    key: bytes
    playing: bool
    addresses: tuple[Address, ...]
    computer: bytes | None = None  # a key that stays the same from game to game


class NoMdns(DubitoError):
    """This computer can neither announce a table nor hear of one."""

    def __init__(self, error: Exception) -> None:
        # Windows reports a port that is held exclusively as forbidden.
        taken = isinstance(error, OSError) and error.errno in (errno.EADDRINUSE, errno.EACCES)
        super().__init__(Phrase("network.port-held") if taken else Phrase("network.no-mdns", why=error))


class Mdns:
    """One responder and its cache. `on_news` is called in zeroconf's thread."""

    def __init__(self, addresses: Sequence[LocalAddress], on_news: Callable[[], None]) -> None:
        self._zeroconf = _open(addresses)
        self._zeroconf.add_listener(
            _RecordListener(lambda name: name.endswith(SERVICE) or name.startswith(_LABEL), on_news), None
        )

    def move_to(self, addresses: Sequence[LocalAddress]) -> None:
        with suppress(*_FAILURES):
            self._zeroconf.update_interfaces(_interfaces(addresses), _ip_version(addresses))

    def announce(self, info: ServiceInfo) -> None:
        # The name is random, so the second and a half of probing for a conflict would be wasted.
        with suppress(*_FAILURES):
            self._zeroconf.register_service(info, cooperating_responders=True)

    def repeat(self, info: ServiceInfo) -> None:
        with suppress(*_FAILURES):
            self._zeroconf.send(self._zeroconf.generate_service_broadcast(info, None))

    def withdraw(self, info: ServiceInfo) -> None:
        with suppress(*_FAILURES):
            self._zeroconf.unregister_service(info)

    def ask(self, *, unicast: bool) -> None:
        """Ask every seat to speak up, but for those that we know well (RFC 6762 section 7.1)."""
        query, now = DNSOutgoing(_QUERY), zeroconf.current_time_millis()
        # A unicast reply comes at once, but reaches only one of this computer's programs.
        if unicast:
            query.add_question(DNSQuestion(SERVICE, _PTR, _INTERNET | _UNICAST_REPLY))
        query.add_question(DNSQuestion(SERVICE, _PTR, _INTERNET))
        # The pointer outlives the records that come with it, so it is their age that counts.
        known = {each.key for each in self._services() if not each.is_stale(now) and self._resolve(each.key)}
        for pointer in self._zeroconf.cache.get_all_by_details(SERVICE, _PTR, _INTERNET):
            if isinstance(pointer, DNSPointer) and pointer.alias_key in known and not pointer.is_stale(now):
                query.add_answer_at_time(pointer, now)
        self._zeroconf.send(query)

    def needs_refreshing(self) -> bool:
        """Whether some seat will soon be forgotten unless it is asked to speak."""
        now = zeroconf.current_time_millis()
        return any(now - each.created > 1000 * each.ttl * _REFRESH_AT for each in self._services())

    def announcements(self) -> list[Announcement]:
        """The seats in the cache, the most recently heard first."""
        names = dict.fromkeys(record.key for record in self._services())
        return [found for name in names if (found := self._resolve(name))]

    def _services(self) -> list[DNSService]:
        cache, now = self._zeroconf.cache, zeroconf.current_time_millis()
        services = [
            record
            for name in cache.names()
            if name.endswith(SERVICE)
            for record in cache.get_all_by_details(name, _SRV, _INTERNET)
            if isinstance(record, DNSService) and not record.is_expired(now)
        ]
        return sorted(services, key=lambda record: record.created, reverse=True)[:MAX_ANNOUNCEMENTS]

    def _resolve(self, name: str) -> Announcement | None:
        try:
            info = ServiceInfo(SERVICE, name)
            info.load_from_cache(self._zeroconf)
        except _FAILURES:
            return None
        return read_announcement(info)

    def close(self) -> None:
        with suppress(*_FAILURES):
            self._zeroconf.close()


def write_announcement(
    addresses: Sequence[Address], key: bytes, game: str | None, computer: bytes | None = None
) -> ServiceInfo:
    """Records under a name never used before, so that no cache can mix them with older ones."""
    label = _fresh_label()
    text = {"key": key.hex(), "game": game, "computer": computer.hex() if computer else None}
    return ServiceInfo(
        SERVICE,
        f"{label}.{SERVICE}",
        addresses[0].port,
        properties={name: value for name, value in text.items() if value},
        server=f"{label}.local.",
        parsed_addresses=[address.host for address in addresses],
    )


def read_announcement(info: ServiceInfo) -> Announcement | None:
    key, computer = (_read_key(info.properties.get(name)) for name in (b"key", b"computer"))
    hosts = sorted(
        host
        for host in set(info.parsed_addresses())
        if not (ip_address(host).is_multicast or ip_address(host).is_unspecified)
    )
    if not (key and hosts and info.port):
        return None
    addresses = tuple(Address(host, info.port) for host in hosts[:MAX_ADDRESSES])
    return Announcement(info.key, key, b"game" in info.properties, addresses, computer)


def _read_key(text: bytes | None) -> bytes | None:
    return bytes.fromhex(text.decode()) if text and _KEY.fullmatch(text) else None


def hears_itself(addresses: Sequence[LocalAddress]) -> bool:
    """Whether multicast from any of these addresses comes back, which a firewall here would prevent."""
    name, heard = f"echo-{_fresh_label()}.local.", threading.Event()
    echo = DNSOutgoing(_RESPONSE)
    echo.add_answer_at_time(DNSText(name, _TXT, _INTERNET, 1, b"\0"), 0)
    with _open(addresses) as responder:
        responder.add_listener(_RecordListener(name.__eq__, heard.set), None)
        for _ in range(_ECHO_TRIES):
            responder.send(echo)
            if heard.wait(ECHO_TIME / _ECHO_TRIES):
                return True
    return False


def multicast_addresses(addresses: Sequence[LocalAddress]) -> list[LocalAddress]:
    """One address of each family on the best devices, and the loopback for players on this computer."""
    first: dict[tuple[str, int], LocalAddress] = {}
    for local in addresses:
        first.setdefault((local.device, local.ip.version), local)
    others = [local for local in first.values() if not local.ip.is_loopback]
    loopback = [local for local in first.values() if local.ip.is_loopback][:1]
    chosen = others[: MAX_INTERFACES - 1] + loopback
    if sys.platform == "darwin" and chosen:  # where one socket cannot join groups of both families
        chosen = [local for local in chosen if local.ip.version == chosen[0].ip.version]
    return chosen


def outward_addresses(addresses: Sequence[LocalAddress]) -> list[LocalAddress]:
    """Those of `multicast_addresses` that face the LAN, or else the best one."""
    chosen = multicast_addresses(addresses)
    return [local for local in chosen if not (local.virtual or local.ip.is_loopback)] or chosen[:1]


class _RecordListener(zeroconf.RecordUpdateListener):
    """Calls `on_news` once for each packet that changes a record that matters."""

    def __init__(self, matters: Callable[[str], bool], on_news: Callable[[], None]) -> None:
        self._matters = matters
        self._on_news = on_news
        self._news = False

    def async_update_records(self, zc: Zeroconf, now: float, records: list[RecordUpdate]) -> None:
        self._news = self._news or any(self._matters(update.new.key) for update in records)

    def async_update_records_complete(self) -> None:
        if self._news:
            self._news = False
            self._on_news()


def _open(addresses: Sequence[LocalAddress]) -> Zeroconf:
    try:
        return Zeroconf(_interfaces(addresses), ip_version=_ip_version(addresses), use_asyncio=False)
    except _FAILURES as error:
        raise NoMdns(error) from error


def _interfaces(addresses: Sequence[LocalAddress]) -> list[str]:
    return [str(local.ip) for local in addresses]


def _ip_version(addresses: Sequence[LocalAddress]) -> zeroconf.IPVersion:
    versions = {local.ip.version for local in addresses}
    if 6 not in versions:
        return zeroconf.IPVersion.V4Only
    return zeroconf.IPVersion.All if 4 in versions else zeroconf.IPVersion.V6Only


def _fresh_label() -> str:
    return _LABEL + os.urandom(8).hex()
