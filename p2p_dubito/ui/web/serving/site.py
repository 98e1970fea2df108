"""HTTP/1.1 on one connection: GET and HEAD for the page's files, and an upgrade to its WebSocket."""

import logging
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import parse_qsl

import h11
import trio

from p2p_dubito.ui.web.serving.connections import ChannelClosed, Connection
from p2p_dubito.ui.web.serving.files import File, words_file
from p2p_dubito.ui.web.serving.guard import hardening, is_own_request
from p2p_dubito.ui.web.serving.websocket import WebSocket

REQUEST_TIME = 10.0  # for a whole request to arrive, counted from the last response
MAX_HEADERS = 32 * 1024  # a browser sends along the cookies of every other program on this address

_log = logging.getLogger(__name__)

Query = Mapping[str, str]


@dataclass(frozen=True)
class Site:
    """What one listener serves."""

    is_host: Callable[[str], bool]  # whether a `Host` header names this listener
    files: Mapping[str, File]
    socket_path: str
    on_socket: Callable[[WebSocket, Query], Awaitable[None]]
    max_message: int
    language: Callable[[], str] | None = None  # for a page that names none; by default the browser's

    async def attend(self, connection: Connection) -> None:
        http = h11.Connection(h11.SERVER, MAX_HEADERS)
        while True:
            try:
                request = await _next_request(connection, http)
            except h11.RemoteProtocolError as error:
                await connection.write(_refusal(http, HTTPStatus(error.error_status_hint)))
                raise ChannelClosed("its request is malformed") from error
            await self._answer(connection, http, request)
            if (http.our_state, http.their_state) != (h11.DONE, h11.DONE):
                return
            http.start_next_cycle()

    async def _answer(self, connection: Connection, http: h11.Connection, request: h11.Request) -> None:
        headers = {name.decode(): value.decode("latin-1") for name, value in request.headers}
        path, _, query_text = request.target.decode().partition("?")
        query = dict(parse_qsl(query_text, keep_blank_values=True))
        upgrade = headers.get("upgrade", "").lower() == "websocket"
        if not is_own_request(headers, self.is_host, websocket=upgrade):
            _log.info("Refused %s, which asks for another host or comes from another site", connection.host)
            await connection.write(_refusal(http, HTTPStatus.FORBIDDEN, request))
        elif upgrade and path == self.socket_path and request.method == b"GET":
            if http.trailing_data[0]:  # RFC 6455 section 4.1: a client waits for our answer
                raise ChannelClosed("it spoke before its WebSocket was open")
            websocket = await WebSocket.accept(connection, request, self.max_message)
            await self.on_socket(websocket, query)
            await websocket.close()
        elif request.method not in (b"GET", b"HEAD"):
            await connection.write(_refusal(http, HTTPStatus.NOT_IMPLEMENTED, request))
        elif file := self._words(query, headers) if path == "/words.json" else self.files.get(path):
            if path == "/":
                _log.info("Serving the page to %s", connection.host)
            await connection.write(_file_response(http, request, headers, file))
        else:
            await connection.write(_refusal(http, HTTPStatus.NOT_FOUND, request))

    def _words(self, query: Query, headers: Mapping[str, str]) -> File:
        if "language" in query:
            return words_file(query["language"])
        return words_file(
            self.language() if self.language else re.split("[,;]", headers.get("accept-language", ""))[0]
        )


async def _next_request(connection: Connection, http: h11.Connection) -> h11.Request:
    with trio.move_on_after(REQUEST_TIME):
        await connection.pay()
        while (request := http.next_event()) is h11.NEED_DATA:
            http.receive_data(await connection.read())
        if not (isinstance(request, h11.Request) and isinstance(http.next_event(), h11.EndOfMessage)):
            raise ChannelClosed("its request has a body")
        return request
    raise ChannelClosed("it asks for nothing more")


def _file_response(http: h11.Connection, request: h11.Request, asked: Mapping[str, str], file: File) -> bytes:
    headers = hardening(asked["host"]) | {"etag": file.etag, "vary": "accept-encoding"}
    if asked.get("if-none-match") == file.etag:
        return _response(http, HTTPStatus.NOT_MODIFIED, headers, b"")
    body = file.body
    if "gzip" in asked.get("accept-encoding", ""):
        body, headers["content-encoding"] = file.compressed, "gzip"
    headers |= {"content-type": file.content_type, "content-length": str(len(body))}
    return _response(http, HTTPStatus.OK, headers, body if request.method == b"GET" else b"")


def _refusal(http: h11.Connection, status: HTTPStatus, request: h11.Request | None = None) -> bytes:
    """`request` is None if it could not be read."""
    body = f"{status.phrase}. Open the address that Dubito shows.".encode() if request else b""
    headers = {"content-type": "text/plain", "content-length": str(len(body)), "connection": "close"}
    return _response(http, status, headers, body if request and request.method != b"HEAD" else b"")


def _response(http: h11.Connection, status: HTTPStatus, headers: Mapping[str, str], body: bytes) -> bytes:
    head = h11.Response(status_code=int(status), reason=status.phrase, headers=list(headers.items()))
    return b"".join(http.send(event) for event in (head, h11.Data(body), h11.EndOfMessage()))
