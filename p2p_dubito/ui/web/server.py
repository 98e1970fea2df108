"""Serving the page: its files to anybody on this computer, the table only to the holder of the key."""

import socket
import threading
import webbrowser
from pathlib import Path

import trio
from hypercorn.config import Config, Sockets
from hypercorn.trio import serve
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket

from p2p_dubito.app.door import Door
from p2p_dubito.app.sitting import Sitting
from p2p_dubito.errors import DubitoError
from p2p_dubito.ui.web.choices import page_words
from p2p_dubito.ui.web.desk import Desk
from p2p_dubito.ui.web.guard import LOOPBACK, Guard, Keys
from p2p_dubito.ui.web.tab import Tab

MAX_REQUEST = 16 * 1024
WRONG_KEY = 4401

_STATIC = Path(__file__).with_name("static")
# Not left to `mimetypes`: the Windows registry often calls a script plain text, and browsers then refuse it.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# Long enough for the last picture to reach the page.
_FAREWELL_SECONDS = 0.3


async def run_web(door: Door, sitting: Sitting | None, *, open_browser: bool) -> None:
    """Show the table, or the front door, until the page says quit."""
    if sitting is None:
        await door.browse()
    desk, keys = Desk(door, sitting), Keys()
    with _listen() as listener:
        port = listener.getsockname()[1]
        address = f"http://{LOOPBACK}:{port}/"
        async with trio.open_nursery() as nursery:
            await nursery.start(serve, Guard(_application(desk, keys), port), _Config(listener))
            print(desk.language("web.printed", address=f"{address}#{keys.token}"), flush=True)
            if open_browser:
                # Some browsers return only when they are closed.
                invitation = f"{address}#{keys.issue_ticket()}"
                threading.Thread(target=webbrowser.open, args=[invitation], daemon=True).start()
            await desk.run()
            await trio.sleep(_FAREWELL_SECONDS)
            nursery.cancel_scope.cancel()


def _listen() -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, 0))
    except OSError as error:
        raise DubitoError(
            f"The page cannot be served on {LOOPBACK}: {error.strerror}. Play with --ui terminal."
        ) from error


class _Config(Config):
    loglevel = "ERROR"
    include_server_header = False
    websocket_max_message_size = MAX_REQUEST

    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener

    def create_sockets(self) -> Sockets:
        return Sockets([], [self._listener], [])


def _application(desk: Desk, keys: Keys) -> Starlette:
    files = {
        path.relative_to(_STATIC).as_posix(): Response(path.read_bytes(), media_type=_TYPES[path.suffix])
        for path in _STATIC.rglob("*")
        if path.suffix in _TYPES
    }

    async def file(request: Request) -> Response:
        return files.get(request.path_params["name"] or "index.html") or PlainTextResponse("Not found.", 404)

    async def words(_: Request) -> Response:
        return JSONResponse(page_words(desk.language))

    async def live(websocket: WebSocket) -> None:
        admitted = keys.admit(websocket.query_params.get("key", ""))
        # Accepted either way, since a page cannot tell a refused handshake from a peer that has stopped.
        await websocket.accept()
        await (Tab(desk, websocket).run(keys.token) if admitted else websocket.close(WRONG_KEY))

    return Starlette(
        routes=[WebSocketRoute("/live", live), Route("/words.json", words), Route("/{name:path}", file)]
    )
