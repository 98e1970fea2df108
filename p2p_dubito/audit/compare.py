"""Several players' copies of one game, held against each other."""

from collections.abc import Mapping
from typing import NamedTuple

from p2p_dubito.audit.check import is_complete
from p2p_dubito.audit.damage import Damage
from p2p_dubito.audit.reading import Cheat, Reading
from p2p_dubito.core.evidence import Record
from p2p_dubito.core.messages import Position
from p2p_dubito.errors import DubitoError


class Comparison(NamedTuple):
    """The copy that decides the verdict. In a fork, `rival` is the file and line of the other message."""

    file: str
    reading: Reading
    rival: tuple[str, int] | None = None


def compare(copies: Mapping[str, Reading]) -> Comparison:
    """Cheating comes before damage, and damage before the furthest sound copy."""
    _require_one_game(copies)
    return (
        _first_with(Cheat, copies)
        or _fork(copies)
        or _first_with(Damage, copies)
        or Comparison(*max(copies.items(), key=lambda copy: _how_far(copy[1])))
    )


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
    record = Record()
    seen: dict[bytes, tuple[str, int]] = {}
    for file, (chain, _) in copies.items():
        for number, message in chain.authentic if chain else ():
            if message.id in seen:
                continue
            if evidence := record.conflict(message):
                rival = next(seen[other.id] for other in evidence.messages if other.id != message.id)
                return Comparison(file, Reading(chain, Cheat(evidence, number)), rival)
            record.add(message)
            seen[message.id] = file, number
    return None


def _how_far(reading: Reading) -> tuple[bool, Position]:
    assert reading.chain is not None
    return is_complete(reading.chain.state), reading.chain.state.position
