"""A seat's real journal, on a disk that forgets what was not synced."""

import os
from unittest.mock import patch

from p2p_dubito.net import frames
from p2p_dubito.storage.journal import Header, Journal


class Disk:
    """`at_risk` is called before each write, and before and after each sync. It may raise."""

    def __init__(self, path, charter, secret, at_risk):
        self.journal = None
        self._path = path
        self._at_risk = at_risk
        header = Header(secret=secret.hex(), charter=frames.plain(charter), addresses=(), port=0)
        with patch("os.fsync"):
            Journal.create(path, header).close()
        self._synced = path.stat().st_size

    def open(self):
        journal = self.journal = self._syncing(self._note_sync, Journal, self._path)
        store = journal.store

        def risky_store(messages, durable):
            self._at_risk()
            self._syncing(self._risky_sync, store, messages, durable)

        journal.store = risky_store
        return journal

    def close(self):
        if self.journal:
            self.journal.close()

    def lose_power(self, rng):
        """Of what was not synced, nothing survives or some first part does. Returns the bytes lost."""
        size = self._path.stat().st_size
        kept = rng.choice([self._synced, rng.randint(self._synced, size)])
        os.truncate(self._path, kept)
        return size - kept

    def _note_sync(self, descriptor):
        self._synced = os.fstat(descriptor).st_size

    def _risky_sync(self, descriptor):
        self._at_risk()
        self._note_sync(descriptor)
        self._at_risk()

    @staticmethod
    def _syncing(sync, function, *arguments):
        real, os.fsync = os.fsync, sync
        try:
            return function(*arguments)
        finally:
            os.fsync = real
