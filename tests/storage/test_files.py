"""On macOS only F_FULLFSYNC empties the drive's cache, so a journal must ask for that."""

import errno
import os
import sys

import pytest

from p2p_dubito.cheats.game import table
from p2p_dubito.net import frames
from p2p_dubito.storage.journal import Header, Journal

F_FULLFSYNC = 51


@pytest.mark.parametrize("supported", [True, False])
def test_on_macos_a_journal_flushes_the_drive_or_else_does_what_it_can(tmp_path, monkeypatch, supported):
    fcntl, game, calls = pytest.importorskip("fcntl"), table("commit"), []
    header = Header(secret=game.secrets[0].hex(), charter=frames.plain(game.charter), addresses=(), port=0)
    journal = Journal.create(tmp_path / "journal.jsonl", header)

    def control(descriptor, command):
        calls.append(command)
        if not supported:
            raise OSError(errno.ENOTSUP, "as on a network file system")

    with monkeypatch.context() as mac:
        mac.setattr(sys, "platform", "darwin")
        mac.setattr(fcntl, "F_FULLFSYNC", F_FULLFSYNC, raising=False)
        mac.setattr(fcntl, "fcntl", control)
        mac.setattr(os, "fsync", lambda descriptor: calls.append("fsync"))
        journal.store(game.messages[:1], True)
    journal.close()
    assert calls == ([F_FULLFSYNC] if supported else [F_FULLFSYNC, "fsync"])
