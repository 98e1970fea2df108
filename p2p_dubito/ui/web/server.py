"""The owner's page: its files to anybody on this computer, the table only to the holder of the key."""

import socket
import threading
import webbrowser

import trio

from p2p_dubito.app.computer import Computer
from p2p_dubito.app.screen import Screen
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.net.background import open_background
from p2p_dubito.ui.web.desk import Desk
from p2p_dubito.ui.web.keys import Keys
from p2p_dubito.ui.web.phones.lending import Lending
from p2p_dubito.ui.web.serving.connections import serve_connections
from p2p_dubito.ui.web.serving.files import static_files
from p2p_dubito.ui.web.serving.site import Query, Site
from p2p_dubito.ui.web.serving.websocket import WebSocket
from p2p_dubito.ui.web.tab import Tab

LOOPBACK = "127.0.0.1"
MAX_REQUEST = 16 * 1024
WRONG_KEY = 4401

# Long enough for the last picture to reach the page.
_FAREWELL_SECONDS = 0.3


async def run_web(computer: Computer, screen: Screen | None, lending: Lending, *, open_browser: bool) -> None:
    """Show the table, or the front door, until the page says quit."""
    if screen is None:
        await computer.browse()
    desk, keys = Desk(computer, screen), Keys()
    async with _listen() as listener, open_background() as nursery:
        port = listener.socket.getsockname()[1]
        address = f"http://{LOOPBACK}:{port}/"
        nursery.start_soon(serve_connections, listener, owner_site(desk, keys, port).attend)
        print(desk.language("web.printed", address=f"{address}#{keys.token}"), flush=True)
        if open_browser:
            # Some browsers return only when they are closed.
            invitation = f"{address}#{keys.issue_ticket()}"
            threading.Thread(target=webbrowser.open, args=[invitation], daemon=True).start()
        await desk.run()
        await trio.sleep(_FAREWELL_SECONDS)


def _listen() -> trio.SocketListener:
    try:
        return trio.SocketListener(trio.socket.from_stdlib_socket(socket.create_server((LOOPBACK, 0))))
    except OSError as error:
        raise DubitoError(Phrase("error.page-not-served", host=LOOPBACK, cause=error)) from error


def owner_site(desk: Desk, keys: Keys, port: int) -> Site:
    async def live(websocket: WebSocket, query: Query) -> None:
        # Refused only now, since a page cannot tell a refused handshake from a peer that has stopped.
        if keys.admit(query.get("key", "")):
            websocket.connection.keep()
            await Tab(desk, websocket).run(keys.token)
        else:
            await websocket.close(WRONG_KEY)

    hosts = (f"{LOOPBACK}:{port}", f"localhost:{port}")
    return Site(hosts.__contains__, static_files(), "/live", live, MAX_REQUEST, lambda: desk.language.code)
