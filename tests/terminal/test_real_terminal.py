"""The real command on a pseudo-terminal, read through a terminal emulator."""

import os
import re
import sys
import time
from contextlib import suppress

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")

PATIENCE = 120


class Terminal:
    def __init__(self, *words, **env):
        import pexpect
        import pyte

        self.screen = pyte.Screen(100, 200)
        self.written = ""
        self._stream = pyte.Stream(self.screen)
        self._quiet = pexpect.TIMEOUT
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        self.process = pexpect.spawn(
            sys.executable,
            ["-m", "p2p_dubito", *words, "--interface", "127.0.0.1", "--ui", "terminal"],
            env=inherited | {"TERM": "xterm"} | env,
            dimensions=(200, 100),
            encoding="utf-8",
        )

    def shows(self, pattern):
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(pattern, text := "\n".join(map(str.rstrip, self.screen.display)))):
            assert time.monotonic() < deadline, text
            with suppress(self._quiet):
                self._stream.feed(more := self.process.read_nonblocking(65536, timeout=1))
                self.written += more
        return found


@pytest.fixture
def terminal():
    opened = []
    yield lambda *words, **env: opened.append(Terminal(*words, **env)) or opened[-1]
    for each in opened:
        each.process.close(force=True)


def test_a_half_typed_line_survives_what_happens_meanwhile(terminal):
    host = terminal("host", "--players", "3", "--bots", "1", "--pause", "0", "--name", "Ada")
    address = host.shows(r"dubito join (127\S+)\n")[1]
    host.shows("Seated, 2 of 3")
    host.process.send("say good lu")
    host.shows(r"> say good lu\n")
    guest = terminal("join", address, "--name", "Bea\x1b]0;x\x07")
    host.shows(r"(?s)The cards are dealt.*Your hand: .*\n> say good lu\n")
    host.process.send("ck\r")
    guest.shows('Ada says "good luck"')
    assert "Bea]0;x" in host.written and "\x1b]0;x" not in host.written


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_unless_no_color_is_set_and_ctrl_c_leaves_cleanly(terminal, no_color):
    player = terminal("practice", "--pause", "0", NO_COLOR=no_color)
    player.shows("Your turn")
    colours = {cell.fg for row in player.screen.buffer.values() for cell in row.values()}
    assert (colours == {"default"}) == bool(no_color)
    player.process.send("\x03")
    player.shows("Transcript: ")
    assert "Traceback" not in player.written + player.process.read()
    assert player.process.wait() == 130
