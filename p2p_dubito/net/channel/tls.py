"""The version greeting and TLS 1.3 under a throwaway certificate."""

import os
import ssl
import tempfile
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import trio
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, PrivateFormat

from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.channel.handshake import GREETING, BadHandshake, WrongVersion, greeting, parse_greeting
from p2p_dubito.version import OLDEST_WIRE_VERSION, WIRE_VERSION


class TlsCredentials:
    """The throwaway certificate under which a listener accepts connections."""

    def __init__(self) -> None:
        tls_key = Ed25519PrivateKey.generate()
        certificate = _self_signed(tls_key)
        self.certificate = certificate.public_bytes(Encoding.DER)
        self.context = _server_context(tls_key, certificate)


async def open_as_client(
    stream: trio.abc.Stream, version: int = WIRE_VERSION
) -> tuple[trio.SSLStream[trio.abc.Stream], bytes]:
    """Return the encrypted stream and the server's certificate, for which nobody has vouched yet."""
    await stream.send_all(greeting(version))
    if (theirs := await _read_greeting(stream)) != version:
        raise WrongVersion(theirs)
    tls = trio.SSLStream(stream, _client_context(), https_compatible=True)
    await tls.do_handshake()
    certificate = tls.getpeercert(binary_form=True)
    if not certificate:
        raise BadHandshake
    return tls, certificate


async def open_as_server(
    stream: trio.abc.Stream, credentials: TlsCredentials
) -> tuple[trio.SSLStream[trio.abc.Stream], int]:
    """Return the encrypted stream, and the highest version of the wire that both ends speak."""
    theirs = await _read_greeting(stream)
    version = max(OLDEST_WIRE_VERSION, min(theirs, WIRE_VERSION))
    await stream.send_all(greeting(version))
    if theirs < version:
        raise WrongVersion(theirs)
    return trio.SSLStream(stream, credentials.context, server_side=True, https_compatible=True), version


async def _read_greeting(stream: trio.abc.Stream) -> int:
    data = b""
    while len(data) < len(GREETING) and (more := await stream.receive_some(len(GREETING) - len(data))):
        data += more
    return parse_greeting(data)


@cache
def _client_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    # TLS still proves that the server holds the certificate's key. The seat key then signs the certificate.
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def _self_signed(key: Ed25519PrivateKey) -> x509.Certificate:
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "dubito")])
    return x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=1,
        not_valid_before=datetime(2000, 1, 1, tzinfo=UTC),
        not_valid_after=datetime(9999, 1, 1, tzinfo=UTC),
    ).sign(key, None)


def _server_context(key: Ed25519PrivateKey, certificate: x509.Certificate) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.num_tickets = 0
    # `ssl` loads keys from files only, so the file gets a password that never leaves memory.
    password = os.urandom(32).hex().encode()
    locked = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(password))
    try:
        with tempfile.TemporaryDirectory(prefix="dubito-") as folder:
            path = Path(folder, "tls.pem")
            path.write_bytes(locked + certificate.public_bytes(Encoding.PEM))
            context.load_cert_chain(path, password=password)
    except OSError as error:
        raise DubitoError(Phrase("error.temporary-folder", why=error)) from error
    return context
