"""Getting the transcripts of the evening's games from whichever computer has them (SPEC 16.7)."""

from collections.abc import Callable, Collection
from typing import Protocol

import trio

from p2p_dubito.net.change_signal import ChangeSignal
from p2p_dubito.net.table.frames import MAX_GAMES, PIECE_BYTES, Fetch, Piece, Records, Vouchers
from p2p_dubito.net.token_bucket import TokenBucket

MAX_TRANSCRIPT = 16 * 1024 * 1024
FETCH_TIME = 30.0
HEAD_START = 2.0  # a game that has just ended elsewhere is about to end here too


class RecordStore(Protocol):
    """Where finished games are kept."""

    def games(self) -> Collection[str]: ...

    def is_final(self, game: str) -> bool:
        """Whether it is held, in a copy that no other could outweigh."""

    def piece(self, game: str, offset: int) -> Piece: ...

    async def offer(self, game: str, transcript: bytes, vouchers: Vouchers) -> bool:
        """Check a transcript from another computer. Returns whether it is genuine."""


class Exchange:
    """The exchange with one other computer. `busy` holds the games that any exchange is fetching now."""

    def __init__(
        self, store: RecordStore, busy: set[str], send: Callable[[Records | Fetch | Piece], None]
    ) -> None:
        self.theirs: Collection[str] = ()
        self.refused: set[str] = set()  # games that they count and this computer does not
        self._store = store
        self._fetched: set[str] = set()
        self._busy = busy
        self._send = send
        self._told: Records | None = None
        self._piece: Piece | None = None
        self._news = ChangeSignal()
        self._serving = TokenBucket(16, 64)

    def tell(self) -> None:
        records = Records(tuple(self._store.games())[-MAX_GAMES:])
        if records != self._told:
            self._told = records
            self._send(records)

    async def hear(self, frame: Records | Fetch | Piece) -> None:
        match frame:
            case Records():
                self.theirs = frame.games
                self.refused &= set(frame.games)
            case Piece():
                self._piece = frame
            case Fetch():
                await trio.sleep(self._serving.charge(1, trio.current_time()))
                self._send(self._store.piece(frame.game, frame.offset))
        self._news.notify()

    async def run(self, on_change: Callable[[], None]) -> None:
        """Fetch what is missing here. A computer that supplies rubbish is asked more and more slowly."""
        while True:
            await self._news.until(self._missing)
            await trio.sleep(HEAD_START * (1 + len(self.refused)))
            while game := next((game for game in self._missing() if game not in self._busy), None):
                self._busy.add(game)
                try:
                    kept = await self._fetch(game)
                finally:
                    self._busy.discard(game)
                if not kept:
                    self.refused.add(game)
                    on_change()
                    break
                self._fetched.add(game)

    def _missing(self) -> list[str]:
        tried = self.refused | self._fetched
        return [game for game in self.theirs if game not in tried and not self._store.is_final(game)]

    async def _fetch(self, game: str) -> bool:
        data, piece = bytearray(), None
        with trio.move_on_after(FETCH_TIME) as patience:
            while (piece is None or len(piece.data) == PIECE_BYTES) and len(data) <= MAX_TRANSCRIPT:
                self._piece = None
                self._send(Fetch(game, len(data)))
                while self._piece is None or self._piece.game != game:
                    await self._news.wait()
                piece, self._piece = self._piece, None
                data += piece.data
        if patience.cancelled_caught or piece is None or len(data) > MAX_TRANSCRIPT:
            return False
        return await self._store.offer(game, bytes(data), piece.vouchers)
