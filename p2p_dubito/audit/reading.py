"""One file, read in order through the referee until it ends or something is found."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from p2p_dubito.audit.damage import Damage
from p2p_dubito.audit.records import read_evidence, read_header, read_message
from p2p_dubito.audit.source import Source, read_text, records
from p2p_dubito.core import referee
from p2p_dubito.core.charter import Charter
from p2p_dubito.core.evidence import Evidence, Record, conflict, is_ordinary
from p2p_dubito.core.messages import Message
from p2p_dubito.core.refusals import Refusal
from p2p_dubito.core.state import Effect, State
from p2p_dubito.core.steps import close_step, open_epoch
from p2p_dubito.core.votes import Ballot, tally

Progress = Callable[[int, int], None]
"""Told the line that has been reached, and how many there are."""


class Line(NamedTuple):
    number: int
    message: Message


class Step(NamedTuple):
    """A closed step or a carried vote."""

    before: State
    lines: tuple[Line, ...]
    after: State


class Cheat(Exception):
    def __init__(self, evidence: Evidence, line: int) -> None:
        super().__init__(evidence.code)
        self.evidence = evidence
        self.line = line


class Chain:
    """The part of a transcript that holds so far. Its methods raise Cheat or Damage."""

    def __init__(self, charter: Charter) -> None:
        self.charter = charter
        self.state = State.first(charter)
        self.steps: list[Step] = []
        self.authentic: list[Line] = []  # also a line that the reading stopped at
        self.checked: Counter[str] = Counter()  # the messages that passed, by kind
        self._states = {self.state.hash: self.state}
        self._record = Record()
        self._spoken: list[tuple[Line, Effect]] = []
        self._removal: list[Line] = []

    def add(self, line: Line) -> None:
        self.authentic.append(line)
        if evidence := self._record.conflict(line.message):
            raise Cheat(evidence, line.number)
        self._record.add(line.message)
        if is_ordinary(line.message):
            self._add_to_step(line)
        else:
            self._add_to_removal(line)
        self.checked[line.message.kind] += 1

    def prove(self, alleged: Evidence, number: int) -> None:
        """Raises Damage unless the messages prove exactly what is alleged."""
        first, *others = alleged.messages
        proven = None
        if others:
            proven = conflict(first, others[0])
        elif parent := self._states.get(first.parent):
            try:
                _judge(parent, Line(number, first))
            except Cheat as cheat:
                proven = cheat.evidence
        if proven is None or proven.code != alleged.code:
            raise Damage("bad-evidence", number)

    def _add_to_step(self, line: Line) -> None:
        if self._removal:
            raise Damage("bad-removal", line.number)
        if line.message.parent != self.state.hash:
            raise Damage("broken-chain", line.number)
        effect = _judge(self.state, line)
        if self._spoken and line.message.seat <= self._spoken[-1][0].message.seat:
            raise Damage("out-of-order", line.number)
        self._spoken.append((line, effect))
        if len(self._spoken) == len(self.state.speakers):
            after = close_step(self.state, [(each.message, effect) for each, effect in self._spoken])
            self._advance([each for each, _ in self._spoken], after)

    def _add_to_removal(self, line: Line) -> None:
        if parent := self._states.get(line.message.parent):
            _judge(parent, line)
        if self.state.phase == "end":
            raise Damage("after-end", line.number)
        misplaced = Damage("bad-removal", line.number)
        if self._spoken or (self._removal and _place(line.message) <= _place(self._removal[-1].message)):
            raise misplaced
        self._removal.append(line)
        if line.message.kind == "leave":
            return
        group = [each.message for each in self._removal]
        ballots = {each.seat: ballot for each in group if (ballot := Ballot.read(each))}
        motions = {(ballot.message.epoch, ballot.terms) for ballot in ballots.values()}
        if line.message.seat not in ballots or len(motions) > 1:
            raise misplaced
        terms = ballots[line.message.seat].terms
        due = [("leave", seat) for seat in terms.leavers] + [("vote", seat) for seat in terms.survivors]
        if [_place(each) for each in group] != due[: len(group)]:
            raise misplaced
        if len(group) == len(due):
            carried = tally(terms, ballots, {each.seat: each for each in group if each.kind == "leave"})
            if carried is None or carried.base.message.parent != self.state.hash:
                raise misplaced
            self._advance(self._removal, open_epoch(self.state, carried))

    def _advance(self, lines: list[Line], after: State) -> None:
        self.steps.append(Step(self.state, tuple(lines), after))
        self.state = self._states[after.hash] = after
        self._spoken, self._removal = [], []


class Reading(NamedTuple):
    """Without a sound header there is no chain, and the finding says why."""

    chain: Chain | None
    finding: Cheat | Damage | None


def read(source: Source, expect: str | None = None, progress: Progress | None = None) -> Reading:
    """`expect` is a fingerprint or a game id, written as the header writes it."""
    chain = None
    try:
        text = read_text(source)
        values, lines = records(text), text.count("\n") + 1
        chain = Chain(_expected_header(values, expect))
        for number, value in values:
            if isinstance(value, dict) and "evidence" in value:
                evidence = read_evidence(chain.charter, number, value)
                chain.prove(evidence, number)
                for later, _ in values:
                    raise Damage("after-end", later)
                raise Cheat(evidence, number)
            chain.add(Line(number, read_message(chain.charter, number, value)))
            if progress:
                progress(number, lines)
    except (Cheat, Damage) as finding:
        # Its traceback would keep the whole text in memory.
        finding.__context__ = None
        return Reading(chain, finding.with_traceback(None))
    return Reading(chain, None)


def _expected_header(values: Iterator[tuple[int, object]], expect: str | None) -> Charter:
    for number, value in values:
        charter = read_header(number, value)
        if expect not in (None, charter.fingerprint, charter.game.hex()):
            found = charter.game.hex() if len(expect) > len(charter.fingerprint) else charter.fingerprint
            raise Damage("other-game", number, f"it is {found}, not {expect}")
        return charter
    raise Damage("not-a-transcript", 1, "it is empty")


def _judge(parent: State, line: Line) -> Effect:
    try:
        return referee.check(parent, line.message)
    except Refusal as refusal:
        raise Cheat(Evidence(refusal.code, (line.message,)), line.number) from None


def _place(message: Message) -> tuple[str, int]:
    """Sorts leavings before votes, each in seat order."""
    return message.kind, message.seat
