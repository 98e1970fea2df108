"""The parts that an explanation is made of."""

from collections.abc import Sequence
from typing import NamedTuple

from p2p_dubito.audit.reading import Chain, Step
from p2p_dubito.crypto.commitments import commit
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Phrase

_WIDEST = 70  # characters of a value; a point, the longest that is worth reading whole, has 66


class NotInTranscript(DubitoError):
    """The game never reached what was asked about."""


class HashCheck(NamedTuple):
    """A preimage holds only ASCII letters, digits, spaces and `/=,`, so it is safe between quotes."""

    label: Phrase
    preimage: str

    @property
    def digest(self) -> str:
        return commit(self.preimage).hex()

    @property
    def command(self) -> str:
        return f"printf '%s' '{self.preimage}' | sha256sum"


class Values(NamedTuple):
    """Labelled values, to be read one under the other. `equal` says whether they ought to be, and are."""

    rows: Sequence[tuple[Phrase | str, object]]
    equal: bool | None = None


Part = Phrase | HashCheck | Values
Working = list[Part]


def compared(*rows: tuple[str, object]) -> Values:
    """Rows whose labels are the last words of catalogue keys."""
    return Values([(Phrase(f"explain.value.{label}"), value) for label, value in rows])


def abridged(value: object) -> str:
    """A value of a message's body, on one line."""
    if isinstance(value, list | tuple):
        whole = f"[{', '.join(map(abridged, value))}]"
        return whole if len(whole) <= _WIDEST else f"[{abridged(value[0])[:24]}..., ...] ({len(value)})"
    text = "null" if value is None else str(value)
    return text if len(text) <= _WIDEST else f"{text[:24]}...{text[-8:]}"


def closes(step: Step, phase: str) -> bool:
    """A vote that carries in the middle of a phase does not close it."""
    return step.before.phase == phase and step.before.epoch == step.after.epoch


def steps_of(chain: Chain, phase: str) -> list[Step]:
    return [step for step in chain.steps if closes(step, phase)]


def lines_of(*steps: Step) -> Phrase:
    first, last = steps[0].lines[0].number, steps[-1].lines[-1].number
    return Phrase("explain.lines", count=last - first + 1, first=first, last=last)


def numbered(steps: Sequence[Step], subject: str, number: int) -> Step:
    """The step that `--explain SUBJECT:NUMBER` names."""
    if not 1 <= number <= len(steps):
        key = "error.explain.no-such" if steps else "error.explain.none"
        raise NotInTranscript(Phrase(key, subject=subject, number=number, most=len(steps)))
    return steps[number - 1]
