"""Which screen a command chooses, and whether it starts a browser."""

import sys

import pytest

from p2p_dubito.cli import take_seat
from p2p_dubito.cli.main import main
from p2p_dubito.ui.web import server

DESKTOP = {"DISPLAY": ":0"}


@pytest.mark.parametrize(
    ("options", "environment", "piped", "chosen"),
    [
        ("", DESKTOP, False, "browser"),
        ("", {"WAYLAND_DISPLAY": "wayland-0"}, False, "browser"),
        ("", {}, False, "terminal"),
        ("", DESKTOP | {"SSH_TTY": "/dev/pts/1"}, False, "terminal"),
        ("", DESKTOP, True, "terminal"),
        ("--bot", DESKTOP, False, "terminal"),
        ("--ui terminal", DESKTOP, False, "terminal"),
        ("--ui web", DESKTOP, True, "browser"),
        ("--ui web", {"BROWSER": "wslview"}, False, "browser"),
        ("--ui web", {}, False, "address only"),
        ("--ui web", DESKTOP | {"SSH_TTY": "/dev/pts/1"}, False, "address only"),
        ("--ui web", {"SSH_CONNECTION": "a 1 b 22", "BROWSER": "w3m"}, False, "address only"),
        ("--no-open", DESKTOP, False, "address only"),
    ],
)
def test_the_screen_suits_the_surroundings(monkeypatch, options, environment, piped, chosen):
    shown = []

    async def sit_nowhere(computer, args):
        return None

    async def run_web(computer, screen, lending, open_browser):
        shown.append("browser" if open_browser else "address only")

    async def run_terminal(computer, screen, lending):
        shown.append("terminal")

    for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"):
        monkeypatch.setenv(name, environment.get(name, ""))
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: not piped)
    monkeypatch.setattr(take_seat, "_sit_down", sit_nowhere)
    monkeypatch.setattr(take_seat, "run_terminal", run_terminal)
    monkeypatch.setattr(server, "run_web", run_web)
    assert main(["practice", *options.split()]) == 0
    assert shown == [chosen]


@pytest.mark.parametrize(("options", "grace"), [("", 86_400), ("--grace 120", 120), ("--grace 121", 121)])
def test_practice_waits_a_day_unless_it_is_given_a_grace(monkeypatch, options, grace):
    graces = []

    async def run_terminal(computer, screen, lending):
        graces.append(screen.view.settings.grace_ms / 1000)

    monkeypatch.setattr(take_seat, "run_terminal", run_terminal)
    assert main(["practice", "--players", "3", "--ui", "terminal", *options.split()]) == 0
    assert graces == [grace]
