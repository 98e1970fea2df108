"""This machine's own IP addresses, ranked by how likely a friend on the LAN is to reach them."""

import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_interface, ip_network
from typing import NamedTuple

from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.text import tidy

# Unix device names, then words in Windows adapter descriptions.
_VIRTUAL = re.compile(
    r"^(docker|br-|veth|virbr|vnet|vmnet|vmenet|vbox|lx[cd]|incus|podman|cni|cali|flannel|tun|tap|utun|wg|zt|ppp"
    r"|ipsec|awdl|llw|anpi|bridge\d{3})|virtual|vmware|hyper-v|vpn|tunnel|wireguard|tailscale|zerotier",
    re.IGNORECASE,
)
_PHYSICAL = re.compile(r"^(en|eth|wl)|ethernet|wi-?fi|wireless", re.IGNORECASE)
_HOME_NETWORKS = ip_network("192.168.0.0/16")


class LocalAddress(NamedTuple):
    ip: IPv4Address | IPv6Address
    prefix: int
    device: str
    device_index: int

    @property
    def virtual(self) -> bool:
        """Whether it belongs to a container, a virtual machine or a VPN."""
        return bool(_VIRTUAL.search(self.device))

    @property
    def zone(self) -> int:
        """The scope id that a socket needs beside this address."""
        return self.device_index if needs_zone(self.ip) else 0

    def is_neighbour(self, other: IPv4Address | IPv6Address) -> bool:
        return other in ip_interface((self.ip, self.prefix)).network


def needs_zone(ip: IPv4Address | IPv6Address) -> bool:
    return ip.version == 6 and ip.is_link_local


def local_addresses() -> list[LocalAddress]:
    """The addresses of this moment, best first. No route is looked up and nothing is sent."""
    import ifaddr  # starts a subprocess on import, which a game without a network should not pay for

    try:
        adapters = list(ifaddr.get_adapters())
    except OSError:
        return []
    found = (
        LocalAddress(
            ip_address(entry.ip if isinstance(entry.ip, str) else entry.ip[0]),
            entry.network_prefix,
            adapter.nice_name,
            adapter.index or 0,
        )
        for adapter in adapters
        for entry in adapter.ips
    )
    return sorted(found, key=_rank)


def usable_addresses(only: LocalAddress | None) -> list[LocalAddress]:
    """The addresses worth playing on: `only` if given, else all but the clutter of virtual devices."""
    found = local_addresses()
    if only:
        return [local for local in found if local.ip == only.ip][:1]
    # macOS gives its loopback device fe80::1, which leads nowhere.
    return [local for local in found if not (local.zone and (local.virtual or local.device == "lo0"))]


def find_interface(text: str) -> LocalAddress:
    """The local address that a person named with --interface."""
    found = local_addresses()
    host, _, zone = text.strip("[]").partition("%")
    try:
        wanted = ip_address(host)
    except ValueError:
        wanted = None
    for local in found:
        if local.ip == wanted and zone in ("", local.device, str(local.device_index)):
            return local
    choices = [f"{local.ip} ({tidy(local.device)})" for local in found] or Phrase("none")
    raise DubitoError(Phrase("error.interface", address=tidy(text, 64), choices=choices))


def remoteness(host: str, ours: Sequence[LocalAddress]) -> tuple[int, ...]:
    """Sorts a peer's addresses, the likeliest to lead to it first."""
    ip = ip_address(host)
    return (
        any(local.ip == ip and local.virtual for local in ours),  # every computer has the same docker0
        ip.is_link_local,
        not any(local.is_neighbour(ip) for local in ours),
        ip.version,
    )


def _rank(local: LocalAddress) -> tuple[int, ...]:
    ip = local.ip
    return (
        ip.is_loopback,
        local.virtual,
        ip.is_link_local,
        ip.version,
        local.virtual or not _PHYSICAL.search(local.device),
        ip not in _HOME_NETWORKS,
    )
