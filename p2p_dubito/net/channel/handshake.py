"""The bytes that open a connection, with no I/O (SPEC 12)."""

import os
from enum import IntEnum
from typing import NamedTuple

from p2p_dubito.crypto.errors import EncodingError
from p2p_dubito.crypto.hashing import digest
from p2p_dubito.crypto.signing import check_signing_key, verify_signature
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.version import OLDEST_WIRE_VERSION, WIRE_VERSION

_MAGIC = b"DUBITO"
GREETING = _MAGIC + WIRE_VERSION.to_bytes(2, "big")

HANDSHAKE_TIME = 10.0
MAX_HANDSHAKE_FRAME = 256
NONCE_BYTES = 32
SERVER_PURPOSE = "channel server"
CLIENT_PURPOSE = "channel client"

_KEY_BYTES = 32
_NO_KEY = bytes(_KEY_BYTES)
_SIGNATURE_BYTES = 64
_PAKE_BYTES = 33


class BadHandshake(DubitoError):
    """The other end is not Dubito, or has not proved its key."""

    def __init__(self, why: Phrase | None = None) -> None:
        super().__init__(why or Phrase("error.call.not-dubito"))


class WrongVersion(DubitoError):
    """The other end speaks no version of the wire that this one does."""

    def __init__(self, theirs: int) -> None:
        self.theirs = theirs
        key = "error.version.newer" if theirs > WIRE_VERSION else "error.version.older"
        super().__init__(Phrase(key, theirs=theirs, ours=WIRE_VERSION))


class HandshakeStatus(IntEnum):
    """The first byte of each frame that the server sends once it has the client's proof."""

    OK = 0
    FULL = 1
    NO_CODE = 2
    TOO_MANY_GUESSES = 3
    WRONG_CODE = 4


class Hello(NamedTuple):
    """The client's first frame. One listener serves all of a computer's keys, so it names one."""

    nonce: bytes
    key: bytes  # empty in a probe
    wanted: bytes = b""  # empty for whichever the server chooses
    version: int = WIRE_VERSION

    def encode(self) -> bytes:
        if self.version == OLDEST_WIRE_VERSION:
            return self.nonce + self.key
        return self.nonce + (self.key or _NO_KEY) + (self.wanted or _NO_KEY)


class ServerProof(NamedTuple):
    """The listening end's proof that it holds `key`, bound to this connection."""

    nonce: bytes
    key: bytes
    signature: bytes


class ClientProof(NamedTuple):
    """The dialling end's proof of its key, and its part in proving a private table's code."""

    signature: bytes
    pake: bytes  # empty without a code


def greeting(version: int) -> bytes:
    return _MAGIC + version.to_bytes(2, "big")


def server_nonce(version: int) -> bytes:
    """A greeting is not protected, so under an older wire the signed nonce says that we speak a newer one."""
    mark = GREETING if version < WIRE_VERSION else b""
    return mark + os.urandom(NONCE_BYTES - len(mark))


def speaks_newer(nonce: bytes) -> bool:
    return nonce.startswith(_MAGIC)


def parse_greeting(data: bytes) -> int:
    """The other side's protocol version. These eight bytes keep their form in every version."""
    if len(data) != len(GREETING) or not data.startswith(_MAGIC):
        raise BadHandshake
    return int.from_bytes(data[len(_MAGIC) :], "big")


def parse_hello(data: bytes, version: int = WIRE_VERSION) -> Hello:
    nonce, rest = data[:NONCE_BYTES], data[NONCE_BYTES:]
    if version == OLDEST_WIRE_VERSION:
        return Hello(nonce, b"" if len(data) == NONCE_BYTES else _signing_key(rest), b"", version)
    if len(rest) != 2 * _KEY_BYTES:
        raise BadHandshake
    key, wanted = (b"" if each == _NO_KEY else each for each in (rest[:_KEY_BYTES], rest[_KEY_BYTES:]))
    return Hello(nonce, key and _signing_key(key), wanted, version)


def parse_server_proof(data: bytes) -> ServerProof:
    key_end = NONCE_BYTES + _KEY_BYTES
    if len(data) != key_end + _SIGNATURE_BYTES:
        raise BadHandshake
    return ServerProof(data[:NONCE_BYTES], _signing_key(data[NONCE_BYTES:key_end]), data[key_end:])


def parse_client_proof(data: bytes) -> ClientProof:
    if len(data) not in (_SIGNATURE_BYTES, _SIGNATURE_BYTES + _PAKE_BYTES):
        raise BadHandshake
    return ClientProof(data[:_SIGNATURE_BYTES], data[_SIGNATURE_BYTES:])


def parse_status(data: bytes) -> tuple[HandshakeStatus, bytes]:
    if not data or data[0] > max(HandshakeStatus):
        raise BadHandshake
    return HandshakeStatus(data[0]), data[1:]


def bind(certificate: bytes, hello: Hello, server_nonce: bytes, server_key: bytes) -> bytes:
    """A value that two ends share only if nobody stands between them."""
    newer = () if hello.version == OLDEST_WIRE_VERSION else (greeting(hello.version), hello.wanted)
    return digest("channel binding", certificate, hello.nonce, hello.key, server_nonce, server_key, *newer)


def check_proof(key: bytes, purpose: str, binding: bytes, signature: bytes) -> None:
    if not verify_signature(key, purpose, binding, signature):
        raise BadHandshake(Phrase("error.call.unproved"))


def _signing_key(key: bytes) -> bytes:
    if len(key) != _KEY_BYTES:
        raise BadHandshake
    try:
        check_signing_key(key)
    except EncodingError as error:
        raise BadHandshake from error
    return key
