"""Looking for the reason why players cannot find or reach each other."""

from collections.abc import AsyncIterator
from typing import Literal, NamedTuple

import trio

from p2p_dubito.errors import DubitoError
from p2p_dubito.net import mdns
from p2p_dubito.net.channel import Unreachable, WrongVersion, probe
from p2p_dubito.net.discovery import open_discovery
from p2p_dubito.net.interfaces import LocalAddress, usable_addresses
from p2p_dubito.net.listing import Nearby
from p2p_dubito.net.nearby import Outcome
from p2p_dubito.net.transport import MAX_ADDRESSES, Address, TcpNetwork
from p2p_dubito.text import tidy

_BY_ADDRESS = "use `dubito join HOST:PORT` with the address on the host's screen."
_NOT_REACHED = (
    "Check that the table is still open at that address, that both computers are on one network, and that "
    "the host's firewall lets in TCP on that port. Or let somebody else host: one player who can only dial "
    "out can still play."
)


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "problem"]
    tried: str
    found: str
    advice: str = ""


async def examine(interface: str | None, target: Address | None) -> AsyncIterator[Finding]:
    """Yield each finding as soon as it is known."""
    network = TcpNetwork(interface)
    addresses = usable_addresses(network.only)
    yield _judge_addresses(addresses, chosen=network.only is not None)
    yield await _try_listening(network)
    for finding in await _try_multicast(addresses) + await _look_for_tables(interface):
        yield finding
    if target:
        outcome: Outcome
        try:
            outcome = await probe(network, [target])
        except (Unreachable, WrongVersion) as error:
            outcome = error
        yield _judge_table(f"Calling {target}", outcome)


def _judge_addresses(addresses: list[LocalAddress], *, chosen: bool) -> Finding:
    tried = "Listing this computer's addresses"
    found = ", ".join(f"{local.ip} ({tidy(local.device)})" for local in addresses[:MAX_ADDRESSES]) or "none"
    if len(addresses) > MAX_ADDRESSES:
        found += f" and {len(addresses) - MAX_ADDRESSES} more"
    if not addresses or addresses[0].ip.is_loopback:
        step = "Leave out --interface" if chosen else "Connect to the Wi-Fi or plug in a cable"
        advice = f"Only players on this computer can join. {step} to play with others."
        return Finding("note" if chosen else "problem", tried, found, advice)
    if addresses[0].virtual:
        advice = "That looks like a VPN or a container. If your friends are not on it, connect to the LAN."
        return Finding("note", tried, found, advice)
    return Finding("ok", tried, found)


async def _try_listening(network: TcpNetwork) -> Finding:
    tried = "Opening a TCP port"
    try:
        async with await network.listen() as listener:
            return Finding("ok", tried, f"a table here would be at {listener.addresses()[0].host}")
    except DubitoError as error:
        return Finding("problem", tried, "it failed", str(error))


async def _try_multicast(addresses: list[LocalAddress]) -> list[Finding]:
    devices: dict[str, list[LocalAddress]] = {}
    for local in mdns.outward_addresses(addresses):
        devices.setdefault(local.device, []).append(local)
    heard: dict[str, bool] = {}
    refusals: list[mdns.NoMdns] = []

    async def listen_on(device: str) -> None:
        try:
            heard[device] = await trio.to_thread.run_sync(mdns.hears_itself, devices[device])
        except mdns.NoMdns as error:
            refusals.append(error)

    async with trio.open_nursery() as nursery:
        for device in devices:
            nursery.start_soon(listen_on, device)
    if refusals:
        advice = (
            "Close the other mDNS program, or let it share (Avahi: disallow-other-stacks=no). "
            f"Until then, {_BY_ADDRESS}"
        )
        return [Finding("problem", "Opening the mDNS port", str(refusals[0]), advice)]
    return [_judge_echo(device, heard[device], any(heard.values())) for device in devices]


def _judge_echo(device: str, heard: bool, any_heard: bool) -> Finding:
    tried = f"Sending multicast on {tidy(device)}"
    if heard:
        return Finding("ok", tried, "it came back")
    advice = f"If that device is connected, allow UDP port 5353 in this computer's firewall, or {_BY_ADDRESS}"
    return Finding("note" if any_heard else "problem", tried, "it did not come back", advice)


async def _look_for_tables(interface: str | None) -> list[Finding]:
    async with open_discovery(interface) as discovery:
        await discovery.look()
        failures = [outcome for outcome in discovery.outcomes().values() if not isinstance(outcome, Nearby)]
        outcomes: list[Outcome] = [*discovery.tables(), *failures]
    advice = (
        "If a table is open, check that both computers are on one network. Guest Wi-Fi and VPNs often "
        f"drop multicast: there, {_BY_ADDRESS} `dubito doctor HOST:PORT` tests that address."
    )
    findings = [_judge_table("Calling an announced table", outcome) for outcome in outcomes]
    return findings or [Finding("note", "Asking for tables by mDNS", "none is announced", advice)]


def _judge_table(tried: str, outcome: Outcome) -> Finding:
    if isinstance(outcome, WrongVersion):
        return Finding("problem", tried, "it speaks another version", str(outcome))
    if isinstance(outcome, Unreachable):
        found = ", ".join(f"{address} ({why})" for address, why in outcome.reasons.items())
        return Finding("problem", tried, f"cannot reach {found}", _NOT_REACHED)
    info, address = outcome.info, outcome.addresses[0]
    if info.game:
        return Finding("ok", tried, f"'{info.table}' answers at {address}, and its game has started")
    code = " --code PHRASE" if info.private else ""
    return Finding(
        "ok", tried, f"'{info.table}' answers", f"To sit down: dubito join {address.for_shell()}{code}"
    )
