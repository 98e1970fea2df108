"""The real server and page in front of a door and a table that a test writes by hand."""

import queue
import threading
from contextlib import contextmanager
from unittest import mock

import trio
from msgspec.structs import replace

from p2p_dubito.app.view import PlayerView
from p2p_dubito.rules import events as ev
from p2p_dubito.ui.web import server
from tests.support.views import table_view

PATIENCE = 120
NAMES = "Anna Ben Carla Dino Elisabetta Franco Giulia Hugo Irene Jacopo Katia Luca Massimiliano"
ACTIONS = "play discard_set doubt let_pass say mute rematch start add_bot turn_away change_settings"


class StandInSitting:
    """Notes what it is asked in `calls`, and changes only when the test says so."""

    autoplay = False

    def __init__(self, view):
        self.view = view
        self.calls = queue.Queue()
        self._changed = trio.Event()
        for action in ACTIONS.split():
            setattr(self, action, lambda *arguments, action=action: self.calls.put((action, *arguments)))

    async def changed(self, seen):
        while self.view is seen:
            await self._changed.wait()
        return self.view

    async def leave(self):
        self.calls.put(("leave",))

    def show(self, view):
        self.view = view
        self._changed.set()
        self._changed = trio.Event()


class StandInDoor:
    name = "Anna"
    network_problem = None

    def __init__(self, nearby=(), saved=(), **preferences):
        self.home = self
        self.nearby = list(nearby)
        self.saved = list(saved)
        self.past = []
        self.remembered = {"language": "en"} | preferences

    def preferences(self):
        return dict(self.remembered)

    def remember(self, key, value):
        self.remembered[key] = value

    def tables(self):
        return self.nearby

    def resumable(self):
        return self.saved

    def history(self):
        return self.past

    async def browse(self):
        pass

    async def tables_changed(self):
        await trio.sleep_forever()


class Served:
    def __init__(self, computer, screen, printed, token):
        self.computer, self.screen, self._token = computer, screen, token
        self.address = printed.split()[-1]

    def happen(self, *events, **changes):
        view = self.screen.view
        self.show(replace(view, events=view.events + events, **changes))

    def show(self, view):
        trio.from_thread.run_sync(self.screen.show, view, trio_token=self._token)

    def next_call(self):
        return self.screen.calls.get(timeout=PATIENCE)


@contextmanager
def serving(view=None, door=None, open_browser=False):
    computer, screen, started = door or StandInDoor(), view and StandInSitting(view), queue.Queue()
    scope = trio.CancelScope()

    def note_address(line, flush):
        started.put((line, trio.lowlevel.current_trio_token()))

    async def run():
        with scope:
            await server.run_web(computer, screen, None, open_browser=open_browser)

    thread = threading.Thread(target=trio.run, args=[run], daemon=True)
    with mock.patch.object(server, "print", note_address, create=True):
        thread.start()
        line, token = started.get(timeout=PATIENCE)
    try:
        yield Served(computer, screen, line, token)
    finally:
        if thread.is_alive():
            token.run_sync_soon(scope.cancel)
        thread.join(PATIENCE)


def open_claim(number=1, seat=1, **changes):
    """Anna may doubt two 5s, and it is her turn next."""
    claim = ev.Played(number, seat, "5", 2)
    fields = {"claim": claim, "pile": 6, "turn": 0, "ranks": ("6",), "events": (DEALT, claim)}
    return table_view(**fields | {"can_doubt": True, "can_pass": True, "can_play": True} | changes)


def crowd(count, cards=4):
    return tuple(PlayerView(name=name, cards=cards) for name in NAMES.split()[:count])


DEALT = ev.Dealt((1, 2, 0, 3), 13, 0)
CAUGHT = (ev.Doubted(0, 1), ev.Opened(1, 1, 0, "5", ("5D", "QS"), False, 1, 6), ev.Took(1, 6))
SETTLED = {"claim": None, "pile": 0, "can_doubt": False, "can_pass": False}
