"""What this computer knows about a game that is audited: whether it played, and what its own copy says.

The home folder is this computer's memory. A file there is taken for its own if it has the name that the
program would have given it, and holds that very game. A name alone, or a file elsewhere, counts for nothing.
"""

import filecmp
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from p2p_dubito.audit.asker import Asker, Conviction, agreement
from p2p_dubito.audit.check import verdict_on
from p2p_dubito.audit.compare import Comparison, Copies, compare, find_fork
from p2p_dubito.audit.luck import RECENT, OwnGame
from p2p_dubito.audit.reading import Cheat, Reading, read_charter
from p2p_dubito.audit.recall import recall
from p2p_dubito.core.charter import Charter
from p2p_dubito.errors import DubitoError
from p2p_dubito.storage.home import Home


class OwnCopy(NamedTuple):
    """The transcript that this computer saved of a game. `seat` is None if it only watched."""

    path: Path
    seat: int | None


def own_copies(home: Home, charter: Charter) -> list[OwnCopy]:
    """Longest first. There are several if the user left and watched on, or if processes share the folder."""
    found = []
    for seat in (*range(len(charter.players)), None):
        if os.path.isfile(path := home.transcript_path(charter, seat)):
            with suppress(DubitoError):
                if read_charter(path) == charter:
                    found.append(OwnCopy(path, seat))
    return sorted(found, key=lambda own: -own.path.stat().st_size)


def played_here(home: Home, charter: Charter) -> bool:
    return bool(_open_seats(home, charter)) or any(own.seat is not None for own in own_copies(home, charter))


def newest_first(folder: Path) -> list[Path]:
    """The transcripts that this computer saved in a folder, without reading any."""
    return _by_date(folder.glob("*_*.jsonl"))


def _by_date(paths: Iterable[Path]) -> list[Path]:
    dated = []
    for path in paths:
        with suppress(OSError):
            dated.append((path.stat().st_mtime, path))
    return [path for _, path in sorted(dated, reverse=True)]


def own_results(paths: Iterable[Path]) -> tuple[OwnGame, ...]:
    """From own transcripts given newest first, the latest results, oldest first."""
    return _results((path, _seat_in_name(path)) for path in paths)


def _results(seats: Iterable[tuple[Path, int | None]]) -> tuple[OwnGame, ...]:
    tried = islice(seats, 3 * RECENT)  # many were given up, or only watched
    games = filter(None, (recall(path, seat) for path, seat in tried if seat is not None))
    return tuple(islice(games, RECENT))[::-1]


def inquire(home: Home, copies: Copies, *, expected: bool = False) -> tuple[Comparison, Asker]:
    """The verdict on these copies, and what this computer knows besides.

    Its own copy changes the verdict only if a player signed one thing there and another here.
    """
    given = dict(copies.readings)
    comparison = compare(given)
    file, charter = Path(comparison.file), comparison.reading.charter
    asker = Asker(expected=expected and comparison.reading.chain is not None)
    if charter is None:
        return comparison, asker
    asker = replace(asker, misnamed=_misnamed(home, file, charter), convicted=_aside(file, charter, copies))
    kept, open_seats = own_copies(home, charter), _open_seats(home, charter)
    if not kept:
        seat = open_seats[0] if len(open_seats) == 1 else None
        return comparison, replace(asker, presence="played", seat=seat) if open_seats else asker

    own = next((each for each in kept if _is(file, each.path) or _is(file, _beside(each.path))), None)
    path, seat = own or kept[0]
    seats = [each.seat for each in kept if each.seat is not None]
    if own is None or seat is None:
        seat = seats[0] if len(seats) == 1 else None
    asker = replace(asker, presence="played" if seats else "watched", seat=seat, kept=str(path))
    if own or _same_bytes(file, path):
        asker = replace(asker, agreement="own" if own else "same")
    elif comparison.reading.chain is not None:
        comparison, asker = _held_against(copies.read(path), path, given, comparison, asker)
    gone = seat is not None and not os.path.isfile(home.journal_path(charter, seat))
    convicted = asker.convicted or (None if own else _aside(path, charter, copies))
    return comparison, replace(asker, convicted=convicted, left=gone and not convicted)


def with_earlier_games(asker: Asker) -> Asker:
    if asker.kept is None:
        return asker
    paths = newest_first((kept := Path(asker.kept)).parent)
    return replace(asker, earlier=own_results(paths[paths.index(kept) + 1 :] if kept in paths else []))


def lent_asker(home: Home, path: Path, charter: Charter | None, lender: str) -> Asker:
    """For a phone, whose latest transcript the lender's computer keeps in the evening's folder."""
    if charter is None or (seat := _seat_in_name(path)) is None:
        return Asker(presence="watched", agreement="own")

    def seat_in(other: Path) -> int | None:
        """A player keeps one nonce for the evening, whatever their seat."""
        then = read_charter(other)
        nonces = [player.nonce for player in then.players] if then and then != charter else []
        return nonces.index(own) if (own := charter.players[seat].nonce) in nonces else None

    evening = _by_date((path.parent.parent / "games").glob("*.jsonl"))  # see `Saving`
    convicted = _aside(path, charter, Copies())
    return Asker(
        presence="played",
        seat=seat,
        lender=lender,
        agreement="own",
        convicted=convicted,
        left=not (convicted or os.path.isfile(home.journal_path(charter, seat))),
        earlier=_results((other, seat_in(other)) for other in evening),
    )


def _seat_in_name(path: Path) -> int | None:
    seat = path.stem.rpartition("_")[2]
    return int(seat) if seat.isdecimal() else None


def _held_against(
    kept: Reading, path: Path, given: dict[str, Reading], comparison: Comparison, asker: Asker
) -> tuple[Comparison, Asker]:
    convicts = isinstance(comparison.reading.finding, Cheat)
    if (fork := find_fork({str(path): kept} | given)) and fork.rival and fork.rival[0] == str(path):
        return comparison if convicts else fork, replace(asker, agreement="conflicts")
    if (culprit := verdict_on(kept).culprit) and not convicts:
        asker = replace(asker, convicted=Conviction(culprit, str(path), aside=False))
    return comparison, replace(asker, agreement=agreement(comparison.reading, kept))


def _aside(transcript: Path, charter: Charter, copies: Copies) -> Conviction | None:
    """Evidence from a branch that the table dropped is saved beside the game, which it does not undo."""
    if os.path.isfile(path := _beside(transcript)):
        report = verdict_on(copies.read(path))
        if report.culprit and report.game == charter.game.hex():
            return Conviction(report.culprit, str(path), aside=True)
    return None


def _beside(transcript: Path) -> Path:
    return transcript.parent / f"{transcript.name}.evidence"


def _open_seats(home: Home, charter: Charter) -> list[int]:
    """A journal lasts until its seat has finished or left the game. Those of bots say nothing of a person."""
    seats = [seat for seat in range(len(charter.players)) if os.path.isfile(home.journal_path(charter, seat))]
    return [seat for seat in seats if not charter.players[seat].bot] or seats


def _misnamed(home: Home, file: Path, charter: Charter) -> str | None:
    others = (name for name in _fingerprints(home) if name != charter.fingerprint)
    return next((name for name in others if name in file.name.upper()), None)


def _fingerprints(home: Home) -> Iterator[str]:
    return (path.name.partition("_")[0] for path in home.games.glob("?????-?????-?????-?????_*.jsonl"))


def _is(file: Path, other: Path) -> bool:
    with suppress(OSError):
        return file != Path("-") and file.samefile(other)
    return False


def _same_bytes(file: Path, other: Path) -> bool:
    with suppress(OSError):
        return file != Path("-") and filecmp.cmp(file, other, shallow=False)
    return False
