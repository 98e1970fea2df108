"""Which part of a message has the wrong form: `malformed`, `bad-length` and `bad-encoding` (SPEC 5.3)."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from p2p_dubito.audit.explain.working import Part, Values, abridged, compared
from p2p_dubito.core import bodies
from p2p_dubito.core.encoding import unhex
from p2p_dubito.core.messages import Message
from p2p_dubito.core.referee.judge import KINDS
from p2p_dubito.core.state import State
from p2p_dubito.crypto.errors import EncodingError
from p2p_dubito.crypto.group import POINT_BYTES, SCALAR_BYTES, Point, decode_scalar
from p2p_dubito.i18n import Phrase


class _Layout(NamedTuple):
    """What a hexadecimal string must hold: plain bytes, or else points and then scalars."""

    points: int = 0
    scalars: int = 0
    plain: int = 0


_HASH, _POINT, _SEALED, _TWO_SCALARS = _Layout(plain=32), _Layout(1), _Layout(2), _Layout(0, 2)


def explain_shape(state: State, message: Message) -> Iterator[Part]:
    """Each field that is missing, unknown or of the wrong type."""
    shape = KINDS[message.kind].shape if message.kind in KINDS else bodies.Body
    fields = msgspec.structs.fields(bodies.Vote if message.kind == "vote" else shape)
    due, absent = {field.name: field.type for field in fields}, Phrase("explain.absent")
    for name in dict.fromkeys([*due, *message.body]):
        if name in due and name in message.body and _is_a(message.body[name], due[name]):
            continue
        signed = (
            abridged(msgspec.json.encode(message.body[name]).decode()) if name in message.body else absent
        )
        wanted = getattr(due.get(name), "__name__", "") if isinstance(due.get(name), type) else due.get(name)
        yield compared(("field", abridged(name)), ("signed", signed), ("due", wanted or absent))


def explain_reading(state: State, message: Message) -> Iterator[Part]:
    """The first value that cannot be read, in the referee's own order."""
    yield next(_faults(state, message))


def _faults(state: State, message: Message) -> Iterator[Values]:
    body, seat = message.body, message.seat
    match message.kind:
        case "commit":
            for name, layout in (("commitment", _HASH), ("key", _POINT), ("proof", _TWO_SCALARS)):
                yield from _read(name, body[name], layout)
        case "shuffle" | "mix":
            size = len(state.deck if message.kind == "shuffle" else state.held(seat))
            yield from _read_list("cards", body["cards"], size, _SEALED)
            yield from _read("proof", body["proof"], _Layout(9, 3 * size + 4) if size > 1 else _TWO_SCALARS)
        case "reveal":
            yield from _read("seed", body["seed"], _HASH)
        case "deal":
            yield from _read_list("shares", body["shares"], len(state.dealt_to_others(seat)), _POINT)
            yield from _read("proof", body["proof"], _TWO_SCALARS)
        case "play":
            yield from _read_list("commitments", body["commitments"], len(body["slots"]), _HASH)
        case "discard":
            for name in ("slots", "cards"):
                yield from _count(name, body[name], state.rules.set_size)
            yield from _read("proof", body["proof"], _TWO_SCALARS)
        case "open":
            for name in ("cards", "salts"):
                yield from _count(name, body[name], len(state.claimed))
            for at, code in enumerate(body["cards"]):
                if code not in state.rules.cards():
                    yield _fault(f"cards[{at}]", abridged(code), Phrase("explain.form.card"))
            yield from _read_list("salts", body["salts"], len(state.claimed), _HASH)
            yield from _read("proof", body["proof"], _TWO_SCALARS)
        case "handover":
            yield from _read_list("cards", body["cards"], len(state.in_pile(seat)), _SEALED)
            yield from _read("proof", body["proof"], _Layout(0, 3))
        case "disclose":
            yield from _read("secret", body["secret"], _Layout(0, 1))


def _count(name: str, items: Sequence[object], due: int) -> Iterator[Values]:
    if len(items) != due:
        yield _fault(name, *(Phrase("explain.form.items", count=count) for count in (len(items), due)))


def _read_list(name: str, items: Sequence[str], due: int, layout: _Layout) -> Iterator[Values]:
    yield from _count(name, items, due)
    for at, item in enumerate(items):
        yield from _read(f"{name}[{at}]", item, layout)


def _read(name: str, text: str, layout: _Layout) -> Iterator[Values]:
    try:
        data = unhex(text)
    except EncodingError:
        yield _fault(name, abridged(text), Phrase("explain.form.hex"))
        return
    middle = layout.points * POINT_BYTES
    if len(data) != (size := layout.plain + middle + layout.scalars * SCALAR_BYTES):
        yield _fault(name, *(Phrase("explain.form.bytes", count=count) for count in (len(data), size)))
        return
    for start in [*range(0, middle, POINT_BYTES), *range(middle, size - layout.plain, SCALAR_BYTES)]:
        is_point = start < middle
        part = data[start : start + (POINT_BYTES if is_point else SCALAR_BYTES)]
        try:
            (Point.decode if is_point else decode_scalar)(part)
        except EncodingError:
            yield _fault(
                name, part.hex(), Phrase("explain.form.point" if is_point else "explain.form.scalar")
            )


def _fault(name: str, *signed_and_due: object) -> Values:
    return compared(("field", name), *zip(("signed", "due"), signed_and_due, strict=True))


def _is_a(value: object, kind: Any) -> bool:
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return False
    return True
