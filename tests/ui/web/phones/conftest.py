import pytest

from tests.support.room import open_room


@pytest.fixture
def room(tmp_path):
    """Its first host is for the laptop, and its second for the phones."""
    with open_room(tmp_path, 2) as room:
        yield room
