"""The bytes that open a connection, with no I/O."""

from enum import IntEnum
from typing import NamedTuple

from p2p_dubito.crypto.errors import EncodingError
from p2p_dubito.crypto.hashing import digest
from p2p_dubito.crypto.signing import check_signing_key, verify_signature
from p2p_dubito.errors import DubitoError
from p2p_dubito.version import PROTOCOL_VERSION

_MAGIC = b"DUBITO"
GREETING = _MAGIC + PROTOCOL_VERSION.to_bytes(2, "big")

HANDSHAKE_TIME = 10.0
MAX_HANDSHAKE_FRAME = 256
NONCE_BYTES = 32
SERVER_PURPOSE = "channel server"
CLIENT_PURPOSE = "channel client"

_KEY_BYTES = 32
_SIGNATURE_BYTES = 64
_PAKE_BYTES = 33


class BadHandshake(DubitoError):
    def __init__(self, message: str = "what answers there is not a Dubito table") -> None:
        super().__init__(message)


class WrongVersion(DubitoError):
    def __init__(self, theirs: int) -> None:
        who = "You" if theirs > PROTOCOL_VERSION else "They"
        super().__init__(
            f"That table speaks version {theirs} of the protocol, and this program version "
            f"{PROTOCOL_VERSION}. {who} should upgrade p2p-dubito."
        )


class Status(IntEnum):
    """The first byte of each frame that the server sends once it has the client's proof."""

    OK = 0
    FULL = 1
    NO_CODE = 2
    TOO_MANY_GUESSES = 3
    WRONG_CODE = 4


class Hello(NamedTuple):
    nonce: bytes
    key: bytes  # empty in a probe


class ServerProof(NamedTuple):
    nonce: bytes
    key: bytes
    signature: bytes


class ClientProof(NamedTuple):
    signature: bytes
    pake: bytes  # empty without a code


def parse_greeting(data: bytes) -> int:
    """The other side's protocol version. These eight bytes keep their form in every version."""
    if len(data) != len(GREETING) or not data.startswith(_MAGIC):
        raise BadHandshake
    return int.from_bytes(data[len(_MAGIC) :], "big")


def parse_hello(data: bytes) -> Hello:
    if len(data) == NONCE_BYTES:
        return Hello(data, b"")
    return Hello(data[:NONCE_BYTES], _signing_key(data[NONCE_BYTES:]))


def parse_server_proof(data: bytes) -> ServerProof:
    key_end = NONCE_BYTES + _KEY_BYTES
    if len(data) != key_end + _SIGNATURE_BYTES:
        raise BadHandshake
    return ServerProof(data[:NONCE_BYTES], _signing_key(data[NONCE_BYTES:key_end]), data[key_end:])


def parse_client_proof(data: bytes) -> ClientProof:
    if len(data) not in (_SIGNATURE_BYTES, _SIGNATURE_BYTES + _PAKE_BYTES):
        raise BadHandshake
    return ClientProof(data[:_SIGNATURE_BYTES], data[_SIGNATURE_BYTES:])


def parse_status(data: bytes) -> tuple[Status, bytes]:
    if not data or data[0] > max(Status):
        raise BadHandshake
    return Status(data[0]), data[1:]


def bind(certificate: bytes, hello: Hello, server_nonce: bytes, server_key: bytes) -> bytes:
    """A value that two ends share only if nobody stands between them."""
    return digest("channel binding", certificate, hello.nonce, hello.key, server_nonce, server_key)


def check_proof(key: bytes, purpose: str, binding: bytes, signature: bytes) -> None:
    if not verify_signature(key, purpose, binding, signature):
        raise BadHandshake("it could not prove who it is; somebody may be intercepting the connection")


def _signing_key(key: bytes) -> bytes:
    if len(key) != _KEY_BYTES:
        raise BadHandshake
    try:
        check_signing_key(key)
    except EncodingError as error:
        raise BadHandshake from error
    return key
