"""Chromium as a phone: on a host of its own, so that the page's origin is as insecure as on a real LAN."""

import shlex
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.namespaces import Lan, require
from tests.support.players import PATIENCE
from tests.ui.web.conftest import OFFLINE, PEER_GONE


class Room:
    """A laptop and some phones on one LAN. No page may log an error."""

    def __init__(self, lan, browser):
        self.lan, self._browser = lan, browser
        self.laptop, self.phones_host = lan.hosts
        self.complaints = []

    def phone(self, address, **options):
        """A tab with storage of its own."""
        size = {"width": 390, "height": 844}
        context = self._browser.new_context(
            viewport=size, has_touch=True, is_mobile=True, reduced_motion="reduce", **options
        )
        context.set_default_timeout(PATIENCE * 1000)
        page = context.new_page()
        page.on("console", self._note)
        page.on("pageerror", lambda error: self.complaints.append(error.stack))
        page.goto(address)
        return page

    def _note(self, message):
        if message.type in ("error", "warning") and not PEER_GONE.search(message.text):
            self.complaints.append(message.text)


@pytest.fixture
def room(tmp_path):
    require("chromium")
    expect.set_options(timeout=PATIENCE * 1000)
    with Lan(2) as lan, sync_playwright() as playwright:
        laptop, phones = lan.hosts
        program = tmp_path / "chromium"
        program.write_text(f'#!/bin/sh\nexec {shlex.join([*phones.prefix, shutil.which("chromium")])} "$@"\n')
        program.chmod(0o755)
        options = [option.replace("127.0.0.1", laptop.address) for option in OFFLINE]
        room = Room(lan, playwright.chromium.launch(executable_path=program, args=options))
        yield room
    assert room.complaints == []
