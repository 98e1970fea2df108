import sys

import pytest


@pytest.fixture
def write_bot(tmp_path, monkeypatch):
    """Writes mybot.py in a fresh current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield lambda source: (tmp_path / "mybot.py").write_text(source, encoding="utf-8")
    sys.modules.pop("mybot", None)
