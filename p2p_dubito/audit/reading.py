"""One file, read in order through the referee until it ends or something is found (SPEC 9.2 and 9.3)."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from p2p_dubito.audit.damage import Damage, OtherGame
from p2p_dubito.audit.lines import Line, Pool, Signed
from p2p_dubito.audit.records import read_evidence, read_header, read_message
from p2p_dubito.audit.source import Source, count_lines, opened, records, text_of
from p2p_dubito.core.charter import Charter
from p2p_dubito.core.messages import Message
from p2p_dubito.core.referee import judge
from p2p_dubito.core.referee.evidence import Evidence, conflict, is_ordinary
from p2p_dubito.core.referee.steps import close_step, open_epoch
from p2p_dubito.core.referee.votes import Ballot, tally
from p2p_dubito.core.refusals import Refusal
from p2p_dubito.core.state import Effect, State
from p2p_dubito.i18n import Phrase

Progress = Callable[[int, int], None]
"""Told the line that has been reached, and how many there are."""


class Step(NamedTuple):
    """A closed step or a carried vote."""

    before: State
    lines: tuple[Line, ...]
    after: State


class Cheat(Exception):
    """Evidence against a seat, and the line that completes it."""

    def __init__(self, evidence: Evidence, line: int) -> None:
        super().__init__(evidence.code)
        self.evidence = evidence
        self.line = line


class _Heard(NamedTuple):
    """A line of the open step or of the open removal group, still parsed."""

    line: Line
    message: Message


class Chain:
    """The part of a transcript that holds so far. Its methods raise Cheat or Damage."""

    def __init__(self, charter: Charter) -> None:
        self.charter = charter
        self.state = State.first(charter)
        self.authentic: list[Line] = []  # also a line that the reading stopped at
        self.checked: Counter[str] = Counter()  # the messages that passed, by kind
        self.removals: list[Step] = []  # those at which somebody ceased to be a member
        self._steps: list[Step] | None = []
        self._states = {self.state.hash: self.state}
        self._signed = Signed()
        self._spoken: list[tuple[_Heard, Effect]] = []
        self._removal: list[_Heard] = []

    @property
    def passed(self) -> list[Line]:
        """The lines that passed every check."""
        return self.authentic[: self.checked.total()]

    @property
    def steps(self) -> list[Step]:
        if self._steps is None:
            again = Chain(self.charter)
            for line in self.passed:
                again.add(line, line.message)
            self._steps = again.steps
        return self._steps

    def forget_steps(self) -> None:
        """Free most of the memory of a chain that is read to its end. `steps` works them out again."""
        self._steps, self._states, self._signed = None, {}, Signed()

    def add(self, line: Line, message: Message) -> None:
        self.authentic.append(line)
        if found := self._signed.add(line, message):
            raise Cheat(found[0], line.number)
        if is_ordinary(message):
            self._add_to_step(line, message)
        else:
            self._add_to_removal(line, message)
        self.checked[message.kind] += 1

    def prove(self, alleged: Evidence, number: int) -> None:
        """Raises Damage unless the messages prove exactly what is alleged."""
        first, *others = alleged.messages
        proven = None
        if others:
            proven = conflict(first, others[0])
        elif parent := self._states.get(first.parent):
            try:
                _judge(parent, first, number)
            except Cheat as cheat:
                proven = cheat.evidence
        if proven is None or proven.code != alleged.code:
            raise Damage("bad-evidence", number)

    def _add_to_step(self, line: Line, message: Message) -> None:
        if self._removal:
            raise Damage("bad-removal", line.number)
        if message.parent != self.state.hash:
            raise Damage("broken-chain", line.number)
        effect = _judge(self.state, message, line.number)
        if self._spoken and message.seat <= self._spoken[-1][0].message.seat:
            raise Damage("out-of-order", line.number)
        self._spoken.append((_Heard(line, message), effect))
        if len(self._spoken) == len(self.state.speakers):
            after = close_step(self.state, [(each.message, effect) for each, effect in self._spoken])
            self._advance([each for each, _ in self._spoken], after)

    def _add_to_removal(self, line: Line, message: Message) -> None:
        if parent := self._states.get(message.parent):
            _judge(parent, message, line.number)
        if self.state.phase == "end":
            raise Damage("after-end", line.number)
        misplaced = Damage("bad-removal", line.number)
        if self._spoken or (self._removal and _place(message) <= _place(self._removal[-1].message)):
            raise misplaced
        self._removal.append(_Heard(line, message))
        if message.kind == "leave":
            return
        group = [each.message for each in self._removal]
        ballots = {each.seat: ballot for each in group if (ballot := Ballot.read(each))}
        motions = {(ballot.message.epoch, ballot.terms) for ballot in ballots.values()}
        if message.seat not in ballots or len(motions) > 1:
            raise misplaced
        terms = ballots[message.seat].terms
        due = [("leave", seat) for seat in terms.leavers] + [("vote", seat) for seat in terms.survivors]
        if [_place(each) for each in group] != due[: len(group)]:
            raise misplaced
        if len(group) == len(due):
            carried = tally(terms, ballots, {each.seat: each for each in group if each.kind == "leave"})
            if carried is None or carried.base.message.parent != self.state.hash:
                raise misplaced
            self._advance(self._removal, open_epoch(self.state, carried))

    def _advance(self, heard: list[_Heard], after: State) -> None:
        self.steps.append(Step(self.state, tuple(each.line for each in heard), after))
        if after.members != self.state.members:
            self.removals.append(self.steps[-1])
        self.state = self._states[after.hash] = after
        self._spoken, self._removal = [], []


class Reading(NamedTuple):
    """What one file gave. Without a sound header there is no chain, and the finding says why."""

    chain: Chain | None
    finding: Cheat | Damage | None

    @property
    def charter(self) -> Charter | None:
        """Also that of a game which was not the one expected."""
        if isinstance(self.finding, OtherGame):
            return self.finding.charter
        return self.chain.charter if self.chain else None


def read(
    source: Source, expect: str | None = None, progress: Progress | None = None, pool: Pool | None = None
) -> Reading:
    """`expect` is a fingerprint or a game id, written as the header writes it. Copies share a `pool`."""
    chain, pool = None, pool or Pool()
    try:
        with opened(source) as file:
            lines, values = count_lines(file), records(text_of(file))
            chain = Chain(_expected_header(values, expect))
            for number, value in values:
                if isinstance(value, dict) and "evidence" in value:
                    evidence = read_evidence(chain.charter, number, value)
                    chain.prove(evidence, number)
                    for later, _ in values:
                        raise Damage("after-end", later)
                    raise Cheat(evidence, number)
                message = read_message(chain.charter, number, value)
                chain.add(pool.line(number, message), message)
                if progress:
                    progress(number, lines)
    except (Cheat, Damage) as finding:
        # Its traceback would keep the last piece of text in memory.
        finding.__context__ = None
        return Reading(chain, finding.with_traceback(None))
    return Reading(chain, None)


def read_charter(source: Source) -> Charter | None:
    """Which game a file says that it holds, without checking any message. None if it has no sound header."""
    try:
        with opened(source) as file:
            return _expected_header(records(text_of(file)), None)
    except Damage:
        return None


def _expected_header(values: Iterator[tuple[int, object]], expect: str | None) -> Charter:
    for number, value in values:
        charter = read_header(number, value)
        if expect not in (None, charter.fingerprint, charter.game.hex()):
            raise OtherGame(number, charter, expect)
        return charter
    raise Damage("not-a-transcript", 1, Phrase("audit.detail.empty"))


def _judge(parent: State, message: Message, number: int) -> Effect:
    try:
        return judge.check(parent, message)
    except Refusal as refusal:
        raise Cheat(Evidence(refusal.code, (message,)), number) from None


def _place(message: Message) -> tuple[str, int]:
    """Sorts leavings before votes, each in seat order."""
    return message.kind, message.seat
