"""The owner's page: its files to anybody on this computer, the table only to the holder of the key."""

import socket
import threading
import webbrowser

import trio

from p2p_dubito.app.computer import Computer
from p2p_dubito.app.screen import Screen
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.ui.web.keys import Keys
from p2p_dubito.ui.web.owner_page import OwnerPage, SharedPage
from p2p_dubito.ui.web.phones.lending import Lending
from p2p_dubito.ui.web.serving.connections import serve_connections
from p2p_dubito.ui.web.serving.files import static_files
from p2p_dubito.ui.web.serving.site import Query, Site
from p2p_dubito.ui.web.serving.websocket import WebSocket
from p2p_dubito.ui.web.tab import Tab

LOOPBACK = "127.0.0.1"
MAX_REQUEST = 16 * 1024
WRONG_KEY = 4401

# Long enough for the last state to reach the page.
_FAREWELL_SECONDS = 0.3


async def run_web(computer: Computer, screen: Screen | None, lending: Lending, *, open_browser: bool) -> None:
    """Show the table, or the front door, until the page says quit."""
    if screen is None:
        await computer.browse()
    page, keys, tabs = OwnerPage(computer, screen, lending), Keys(), set[Tab]()
    page.token = keys.token
    # Shielded, so that after Ctrl-C the tabs are still there to be told.
    serving = trio.CancelScope(shield=True)

    async def serve(site: Site) -> None:
        with serving:
            await serve_connections(listener, site.attend)

    async with _listen() as listener, trio.open_nursery() as nursery:
        port = listener.socket.getsockname()[1]
        address = f"http://{LOOPBACK}:{port}/"
        nursery.start_soon(serve, owner_site(page, keys, port, tabs))
        try:
            print(page.language("web.printed", address=f"{address}#{keys.token}"), flush=True)
            if open_browser:
                # Some browsers return only when they are closed.
                invitation = f"{address}#{keys.issue_ticket()}"
                threading.Thread(target=webbrowser.open, args=[invitation], daemon=True).start()
            await page.run()
            await trio.sleep(_FAREWELL_SECONDS)
        finally:
            serving.deadline = trio.current_time() + _FAREWELL_SECONDS  # whatever the goodbyes do
            with trio.move_on_after(_FAREWELL_SECONDS, shield=True):
                for tab in list(tabs):
                    await tab.say_goodbye()
            serving.cancel()


def _listen() -> trio.SocketListener:
    try:
        return trio.SocketListener(trio.socket.from_stdlib_socket(socket.create_server((LOOPBACK, 0))))
    except OSError as error:
        raise DubitoError(Phrase("error.page-not-served", host=LOOPBACK, cause=error)) from error


def owner_site(page: OwnerPage, keys: Keys, port: int, tabs: set[Tab]) -> Site:
    """`tabs` is kept up to date with those that are open."""

    async def live(websocket: WebSocket, query: Query) -> None:
        # Refused only now, since a page cannot tell a refused handshake from a peer that has stopped.
        if keys.admit(query.get("key", "")):
            websocket.connection.keep()
            page.read_saved_games()
            tabs.add(tab := Tab(SharedPage(page) if "shared" in query else page, websocket))
            try:
                await tab.run()
            finally:
                tabs.remove(tab)
        else:
            await websocket.close(WRONG_KEY)

    hosts = (f"{LOOPBACK}:{port}", f"localhost:{port}")
    return Site(hosts.__contains__, static_files(), "/live", live, MAX_REQUEST, lambda: page.language.code)
