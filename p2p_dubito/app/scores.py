"""The finished games of an evening, each verified here, and the standings that they give (SPEC 16.7)."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

import msgspec
import trio

from p2p_dubito.app.standings import GameRecord, Standing, standings
from p2p_dubito.core.chain.transcript import messages_in
from p2p_dubito.net.table.frames import MAX_GAMES, PIECE_BYTES, Piece, Roster, Vouchers
from p2p_dubito.net.table.vouchers import all_vouched
from p2p_dubito.storage.files import write_private


class _Kept(msgspec.Struct, frozen=True):
    """What is stored beside a transcript, so that a resume need not verify it again."""

    record: GameRecord
    vouchers: Vouchers


def _read(transcript: bytes) -> GameRecord | None:
    """Only as JSON Lines, which is the form that a seat can catch up from."""
    record = GameRecord.read(transcript) if transcript.startswith(b'{"') else None
    try:
        return record if record and messages_in(transcript) else None
    except ValueError:
        return None


class Scores:
    """`on_record` is given each new game's id and transcript."""

    def __init__(
        self, folder: Path, roster: Callable[[], Roster], on_record: Callable[[str, bytes], None]
    ) -> None:
        self._folder = folder
        self._roster = roster
        self._on_record = on_record
        self._kept: dict[str, _Kept] = {}
        self._writing = trio.Lock()
        self._rows: tuple[object, tuple[Standing[str], ...]] = (None, ())
        for path in sorted(folder.glob("*.json"), key=os.path.getmtime):
            with suppress(OSError, ValueError):  # it is then fetched again
                self._kept[path.stem] = msgspec.json.decode(path.read_bytes(), type=_Kept)

    def games(self) -> Collection[str]:
        return self._kept.keys()

    def is_final(self, game: str) -> bool:
        return game in self._kept and self._kept[game].record.outcome != "cheating"

    def path(self, game: str) -> Path:
        return self._folder / f"{game}.jsonl"

    def piece(self, game: str, offset: int) -> Piece:
        with suppress(OSError, KeyError), self.path(game).open("rb") as file:
            file.seek(offset)
            return Piece(game, file.read(PIECE_BYTES), self._kept[game].vouchers)
        return Piece(game, b"", ())

    async def offer(self, game: str, transcript: bytes, vouchers: Vouchers) -> bool:
        record = await trio.to_thread.run_sync(_read, transcript, abandon_on_cancel=True)
        if record is None or record.charter.game.hex() != game or not self._belongs(record, vouchers):
            return False
        await self.keep(record, transcript, vouchers)
        return True

    async def keep(self, record: GameRecord, transcript: bytes, vouchers: Vouchers) -> None:
        game, kept = record.charter.game.hex(), _Kept(record, vouchers)
        with trio.CancelScope(shield=True):
            async with self._writing:
                if game in self._kept and record.weight <= self._kept[game].record.weight:
                    return
                with suppress(OSError):  # then the score stands, but cannot be shared
                    await trio.to_thread.run_sync(self._write, kept, transcript)
                self._kept[game], self._rows = kept, (None, ())
        self._on_record(game, transcript)

    def standings(self, *, by_name: bool) -> tuple[Standing[str], ...]:
        """A row's identity is a member's key. An old peer has none of its own, and goes by its name."""
        named = {each.name: each.key for each in self._roster().members if each.old or by_name}

        def who(record: GameRecord, seat: int) -> str:
            player = record.charter.players[seat]
            vouched = self._kept[record.charter.game.hex()].vouchers[seat] and not by_name
            return player.nonce if vouched else named.get(player.name, player.name)

        if self._rows[0] != named:
            self._rows = named, tuple(standings([kept.record for kept in self._kept.values()], who))
        return self._rows[1]

    def _write(self, kept: _Kept, transcript: bytes) -> None:
        write_private(self.path(kept.record.game), transcript)
        write_private(self._folder / f"{kept.record.game}.json", msgspec.json.encode(kept))

    def _belongs(self, record: GameRecord, vouchers: Vouchers) -> bool:
        """Anybody can invent a game with keys of their own, so one computer's word for it is not enough.

        It must be a game that the host dealt, or else one that people from two computers played
        to its end. The second keeps a host from hiding a game from a latecomer.
        """
        roster, charter = self._roster(), record.charter
        people = frozenset(member.key for member in roster.members if not member.old)
        if len(self._kept) >= MAX_GAMES or not all_vouched(roster.evening, charter, vouchers, people):
            return False
        pairs = zip(charter.players, vouchers, strict=True)
        computers = {voucher.computer for player, voucher in pairs if voucher and player.nonce in people}
        listed = charter.game.hex() in roster.games
        return (listed and bool(computers)) or (record.outcome in ("won", "draw") and len(computers) > 1)
