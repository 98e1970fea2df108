"""Encrypted connections whose two ends have proved their seat keys: the end that dials."""

import errno
import logging
import os
from collections.abc import Mapping, Sequence

import trio

from p2p_dubito.crypto.signing import SigningKey
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.logs import short_key
from p2p_dubito.net.channel import handshake
from p2p_dubito.net.channel.channel import Channel, LinkClosed
from p2p_dubito.net.channel.code_proof import SECONDS_PER_HOST_GUESS, CodeProof, WrongCode
from p2p_dubito.net.channel.handshake import (
    HANDSHAKE_TIME,
    MAX_HANDSHAKE_FRAME,
    BadHandshake,
    HandshakeStatus,
    WrongVersion,
)
from p2p_dubito.net.channel.listing import MAX_LISTING, BadListing, Nearby, parse_listing
from p2p_dubito.net.channel.race import first_to_open
from p2p_dubito.net.channel.tls import open_as_client
from p2p_dubito.net.channel.transport import MAX_ADDRESSES, Address, Network, remote_host
from p2p_dubito.text import tidy
from p2p_dubito.version import OLDEST_WIRE_VERSION, WIRE_VERSION

DIAL_TIME = 5.0
MAX_DIALLED = 3 * MAX_ADDRESSES

_CODE_REFUSALS = {
    HandshakeStatus.NO_CODE: Phrase("error.code.none"),
    HandshakeStatus.TOO_MANY_GUESSES: Phrase("error.code.guesses", seconds=f"{SECONDS_PER_HOST_GUESS:.0f}"),
    HandshakeStatus.WRONG_CODE: Phrase("error.code.wrong"),
}
_FAILURES = (
    BadHandshake,
    BadListing,
    LinkClosed,
    OSError,
    trio.TooSlowError,
    trio.BrokenResourceError,
    trio.ClosedResourceError,
)

_log = logging.getLogger(__name__)


class Unreachable(DubitoError):
    """`reasons` holds what went wrong at each address."""

    def __init__(self, reasons: Mapping[Address, object]) -> None:
        self.reasons = reasons
        self.tried = [
            Phrase("error.unreachable.at", address=tidy(str(address), 80), why=why)
            for address, why in reasons.items()
        ]
        super().__init__(Phrase("error.unreachable", tried=self.tried or Phrase("error.unreachable.nowhere")))


class _Answer(trio.abc.AsyncResource):
    """A connection on which the server has proved its key, and we have proved nothing yet."""

    def __init__(self, channel: Channel, address: Address, binding: bytes) -> None:
        self.channel = channel
        self.address = address
        self.binding = binding

    async def aclose(self) -> None:
        await trio.aclose_forcefully(self.channel)


async def connect(
    network: Network,
    addresses: Sequence[Address],
    key: SigningKey,
    *,
    expect_key: bytes | None = None,
    code: str | None = None,
    version: int = WIRE_VERSION,
) -> Channel:
    """Dial all addresses side by side. Raises Unreachable, WrongCode or WrongVersion.

    Only the first to answer gets our proof, so the server's handler runs once and one guess is spent.
    `version` is the highest version of the wire to speak.
    """
    answer = await _first_answer(network, addresses, key.public, expect_key, version)
    channel = answer.channel
    try:
        with trio.fail_after(HANDSHAKE_TIME):
            signature = key.sign(handshake.CLIENT_PURPOSE, answer.binding)
            if code is None:
                await channel.send(signature)
            else:
                await _prove_code(channel, signature, CodeProof("client", code, answer.binding))
            await _await_consent(channel, with_code=False)
    except BaseException as error:
        await answer.aclose()
        if isinstance(error, WrongCode):
            _log.info("%s refused our code: %s", answer.address, error)
        if isinstance(error, _FAILURES):
            _log.info("The handshake with %s failed: %s", answer.address, _in_words(error))
            raise Unreachable({answer.address: _in_words(error)}) from error
        raise
    _log.info(
        "Connected to %s, key %s, wire version %d",
        answer.address,
        short_key(channel.peer_key),
        channel.version,
    )
    return channel


async def probe(network: Network, addresses: Sequence[Address], *, expect_key: bytes | None = None) -> Nearby:
    """Ask a table to describe itself. Raises Unreachable or WrongVersion."""
    async with await _first_answer(network, addresses, b"", expect_key, WIRE_VERSION) as answer:
        try:
            with trio.fail_after(HANDSHAKE_TIME):
                info = parse_listing(await answer.channel.receive(MAX_LISTING))
        except _FAILURES as error:
            raise Unreachable({answer.address: _in_words(error)}) from error
    return Nearby(info, tuple(dict.fromkeys([answer.address, *addresses])), answer.channel.peer_key)


async def _first_answer(
    network: Network, addresses: Sequence[Address], our_key: bytes, expect_key: bytes | None, highest: int
) -> _Answer:
    async def call(address: Address, version: int) -> _Answer:
        hello = handshake.Hello(os.urandom(handshake.NONCE_BYTES), our_key, expect_key or b"", version)
        with trio.fail_after(DIAL_TIME):
            stream = await network.dial(address)
        try:
            with trio.fail_after(HANDSHAKE_TIME):
                return await _challenge(stream, address, hello, fell_back=version < highest)
        except BaseException:
            await trio.aclose_forcefully(stream)
            raise

    async def call_in_any_version(address: Address) -> _Answer:
        try:
            return await call(address, highest)
        except WrongVersion as error:
            if not OLDEST_WIRE_VERSION <= error.theirs < highest:
                raise
            # A server of version 1 hangs up on any other, so it takes a second call.
            return await call(address, error.theirs)

    async def attempt(address: Address) -> _Answer:
        _log.info("%s %s", "Dialling" if our_key else "Probing", address)
        try:
            return await call_in_any_version(address)
        except WrongVersion as error:
            _log.info("%s speaks wire version %d", address, error.theirs)
            raise
        except _FAILURES as error:
            _log.info("Cannot reach %s: %s", address, _in_words(error))
            raise DubitoError(_in_words(error)) from error

    dialled = list(dict.fromkeys(addresses))[:MAX_DIALLED]
    answer, failures = await first_to_open(dialled, attempt)
    if answer:
        return answer
    for failure in failures:
        if isinstance(failure, WrongVersion):
            raise failure
    raise Unreachable(dict(zip(dialled, failures, strict=True)))


async def _challenge(
    stream: trio.abc.Stream, address: Address, hello: handshake.Hello, *, fell_back: bool
) -> _Answer:
    tls, certificate = await open_as_client(stream, hello.version)
    channel = Channel(tls, remote_host(stream), address, hello.version)
    await channel.send(hello.encode())
    proof = handshake.parse_server_proof(await channel.receive(MAX_HANDSHAKE_FRAME))
    if hello.wanted not in (b"", proof.key):
        raise BadHandshake(Phrase("error.call.stranger"))
    binding = handshake.bind(certificate, hello, proof.nonce, proof.key)
    handshake.check_proof(proof.key, handshake.SERVER_PURPOSE, binding, proof.signature)
    if fell_back and handshake.speaks_newer(proof.nonce):
        raise BadHandshake(Phrase("error.call.unproved"))
    channel.own_key, channel.peer_key = hello.key, proof.key
    return _Answer(channel, address, binding)


async def _prove_code(channel: Channel, signature: bytes, proof: CodeProof) -> None:
    await channel.send(signature + await proof.start())
    await channel.send(await proof.finish(await _await_consent(channel, with_code=True)))
    if not proof.is_confirmed_by(await _await_consent(channel, with_code=True)):
        raise WrongCode(Phrase("error.code.unknown"))
    channel.knows_code = True


async def _await_consent(channel: Channel, *, with_code: bool) -> bytes:
    status, payload = handshake.parse_status(await channel.receive(MAX_HANDSHAKE_FRAME))
    if with_code and status in _CODE_REFUSALS:
        raise WrongCode(_CODE_REFUSALS[status])
    if status is not HandshakeStatus.OK:
        raise BadHandshake(Phrase("error.call.full"))
    return payload


def _in_words(error: BaseException) -> Phrase:
    if isinstance(error, BadHandshake | BadListing) and error.phrase:
        return error.phrase
    if isinstance(error, trio.TooSlowError):
        return Phrase("error.call.silent")
    if isinstance(error, trio.socket.gaierror):
        return Phrase("error.call.name")
    if isinstance(error, ConnectionRefusedError):
        return Phrase("error.call.refused")
    if isinstance(error, OSError) and error.errno in (errno.ENETUNREACH, errno.EHOSTUNREACH):
        return Phrase("error.call.route")
    if isinstance(error, OSError) and error.errno:
        return Phrase("text", text=error)
    return Phrase("error.call.hung-up")
