"""Several players' copies of one game, held against each other."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from p2p_dubito.audit.check import is_complete
from p2p_dubito.audit.damage import Damage
from p2p_dubito.audit.lines import Pool, Signed
from p2p_dubito.audit.reading import Cheat, Reading
from p2p_dubito.core.messages import Position
from p2p_dubito.errors import DubitoError

_SMALL = 4 * 2**20  # bytes of messages, up to which a copy's states are worth their memory


class Comparison(NamedTuple):
    """The copy that decides the verdict. In a fork, `rival` is the file and line of the other message."""

    file: str
    reading: Reading
    rival: tuple[str, int] | None = None


def read_copies(files: Iterable[str], read: Callable[[str, Pool], Reading]) -> dict[str, Reading]:
    """Read one after another, in little more memory than the longest takes alone."""
    pool = Pool()
    copies: dict[str, Reading] = {}
    for file in files:
        for chain, _ in copies.values():
            if chain and pool.size > _SMALL:
                chain.forget_steps()
        copies[file] = read(file, pool)
    return copies


def compare(copies: Mapping[str, Reading]) -> Comparison:
    """Cheating comes before damage, and damage before the furthest sound copy."""
    _require_one_game(copies)
    deciding = (
        _first_with(Cheat, copies)
        or _fork(copies)
        or _first_with(Damage, copies)
        or Comparison(*max(copies.items(), key=lambda copy: _how_far(copy[1])))
    )
    for chain, _ in copies.values():
        if chain and chain is not deciding.reading.chain:
            chain.forget_steps()
    return deciding


def _require_one_game(copies: Mapping[str, Reading]) -> None:
    games = {chain.charter.game: (file, chain.charter) for file, (chain, _) in copies.items() if chain}
    if len(games) > 1:
        found = ", ".join(f"{file} is {charter.fingerprint}" for file, charter in list(games.values())[:2])
        raise DubitoError(
            f"These files are of different games: {found}. Give copies of one game, or one file at a time."
        )


def _first_with(kind: type[Cheat | Damage], copies: Mapping[str, Reading]) -> Comparison | None:
    return next((Comparison(*copy) for copy in copies.items() if isinstance(copy[1].finding, kind)), None)


def _fork(copies: Mapping[str, Reading]) -> Comparison | None:
    signed = Signed()
    seen: dict[bytes, str] = {}  # the first file that holds each message
    for file, (chain, _) in copies.items():
        for line in chain.authentic if chain else ():
            if line.packed in seen:
                continue
            if found := signed.add(line, line.message):
                evidence, rival = found
                cheat = Cheat(evidence, line.number)
                return Comparison(file, Reading(chain, cheat), (seen[rival.packed], rival.number))
            seen[line.packed] = file
    return None


def _how_far(reading: Reading) -> tuple[bool, Position]:
    assert reading.chain is not None
    return is_complete(reading.chain.state), reading.chain.state.position
