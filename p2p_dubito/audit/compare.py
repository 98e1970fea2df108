"""Several players' copies of one game, held against each other (SPEC 9.4)."""

from collections.abc import Mapping
from typing import NamedTuple

from p2p_dubito.audit.check import is_complete, report_on, verdict_on
from p2p_dubito.audit.damage import Damage
from p2p_dubito.audit.lines import Pool, Signed
from p2p_dubito.audit.reading import Cheat, Progress, Reading, read
from p2p_dubito.audit.report import AuditReport
from p2p_dubito.audit.source import Source
from p2p_dubito.core.messages import Position
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase
from p2p_dubito.text import printable

_SMALL = 4 * 2**20  # bytes of messages, up to which a copy's states are worth their memory


class Comparison(NamedTuple):
    """The copy that decides the verdict. In a fork, `rival` is the file and line of the other message."""

    file: str
    reading: Reading
    rival: tuple[str, int] | None = None

    def report(self, *, cards: bool = True) -> AuditReport:
        report = (report_on if cards else verdict_on)(self.reading)
        if self.rival is None:
            return report
        why = Phrase("audit.fork", why=report.why, file=self.rival[0], line=self.rival[1])
        return report.changed(why=why, file=printable(self.file))


class Copies:
    """The files that are read for one verdict, in little more memory than the longest takes alone."""

    def __init__(self) -> None:
        self.readings: dict[str, Reading] = {}  # of the files that were asked about, by name
        self._pool = Pool()

    def add(
        self, name: str, source: Source, expect: str | None = None, progress: Progress | None = None
    ) -> None:
        self._make_room()
        self.readings[name] = read(source, expect, progress, self._pool)

    def read(self, source: Source) -> Reading:
        """One more file, only to hold against those."""
        self._make_room()
        reading = read(source, pool=self._pool)
        if reading.chain:
            reading.chain.forget_steps()
        return reading

    def _make_room(self) -> None:
        for chain, _ in self.readings.values():
            if chain and self._pool.size > _SMALL:
                chain.forget_steps()


def compare(copies: Mapping[str, Reading]) -> Comparison:
    """Cheating comes before damage, and damage before the furthest sound copy."""
    _require_one_game(copies)
    deciding = (
        _first_with(Cheat, copies)
        or find_fork(copies)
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
        (one, first), (other, second), *_ = games.values()
        names = {"one": one, "first": first.fingerprint, "other": other, "second": second.fingerprint}
        raise DubitoError(Phrase("error.audit.different-games", **names))


def _first_with(kind: type[Cheat | Damage], copies: Mapping[str, Reading]) -> Comparison | None:
    return next((Comparison(*copy) for copy in copies.items() if isinstance(copy[1].finding, kind)), None)


def find_fork(copies: Mapping[str, Reading]) -> Comparison | None:
    """The first message, in order of file and line, that conflicts with an earlier one."""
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
