"""Trouble with the home folder is named, and no advice leads nowhere."""

import errno
import shutil
from types import SimpleNamespace

import pytest

from p2p_dubito import DubitoError
from p2p_dubito.cli.main import main
from p2p_dubito.storage import journal
from p2p_dubito.storage.room import MEGABYTES_PER_SEAT, check_room


def test_every_seat_of_this_computer_needs_room(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=3e6 * MEGABYTES_PER_SEAT))
    check_room(tmp_path / "new", 3)
    assert list((tmp_path / "new").iterdir()) == []
    with pytest.raises(DubitoError, match="No space"):
        check_room(tmp_path, 4)


def test_a_disk_that_fills_before_anything_is_saved_advises_no_resume(monkeypatch, capsys):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(journal, "write_private", full)
    assert main(["practice", "--bot"]) == 2
    assert "space left" in (told := capsys.readouterr().err) and "resume" not in told


def test_resume_names_a_folder_that_it_cannot_read(own_home, capsys):
    (own_home / "journals").touch()
    assert main(["resume"]) == 2
    assert "Cannot read" in capsys.readouterr().err
