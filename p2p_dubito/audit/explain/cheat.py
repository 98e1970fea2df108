"""Why a seat is called a cheat: what it signed, which check fails, and the values that differ (SPEC 8)."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from p2p_dubito.audit.explain.form import explain_reading, explain_shape
from p2p_dubito.audit.explain.proofs import relation_working, shuffle_working
from p2p_dubito.audit.explain.working import HashCheck, Part, Values, Working, abridged, compared
from p2p_dubito.audit.reading import Chain, Cheat
from p2p_dubito.core.encoding import is_ascending
from p2p_dubito.core.faces import face
from p2p_dubito.core.messages import Message, Position
from p2p_dubito.core.referee.check_deal import read_cards
from p2p_dubito.core.referee.check_end import result
from p2p_dubito.core.referee.evidence import is_ordinary
from p2p_dubito.core.referee.judge import KINDS
from p2p_dubito.core.state import Laid, State
from p2p_dubito.crypto import proofs
from p2p_dubito.crypto.commitments import card_preimage, card_salt, seed_preimage
from p2p_dubito.crypto.group import Point, public_key
from p2p_dubito.crypto.sealed import card_point
from p2p_dubito.i18n import Phrase
from p2p_dubito.rules.cards import rank_of

_Explain = Callable[[State, Message], Iterator[Part]]

_MOST_FIELDS = 8  # no real body has more, and a cheat's can have thousands


def explain_cheat(chain: Chain, cheat: Cheat, places: Sequence[Phrase] = ()) -> Working:
    """`places` say where each message of the evidence stands, if that is not in this chain's own file."""
    code, messages = cheat.evidence
    name = chain.charter.names[cheat.evidence.culprit]
    lines = {line.message.id: line.number for line in chain.authentic if len(messages) > 1}
    working: Working = [Phrase("explain.cheat.signed", name=name, count=len(messages))]
    if not places:
        messages = tuple(sorted(messages, key=lambda message: lines.get(message.id, cheat.line)))
        places = [Phrase("explain.line", line=lines.get(message.id, cheat.line)) for message in messages]
    working += map(_shown, messages, places)
    working.append(Phrase("explain.cheat.check", code=code, rule=Phrase(f"explain.rule.{code}")))
    if len(messages) > 1:
        working += _double_signed(*messages) if code == "double-signed" else _broken_promise(*messages)
    else:
        states = (step.before for step in chain.steps)
        parent = next((state for state in states if state.hash == messages[0].parent), chain.state)
        working += _REFUSALS[code](parent, messages[0])
    return [*working, Phrase("explain.cheat.blame", name=name)]


def _shown(message: Message, place: Phrase) -> Values:
    envelope = compared(("where", place), ("kind", message.kind), ("position", _at(message.position)))
    body = [(abridged(key), abridged(value)) for key, value in message.body.items()]
    return Values(
        [*envelope.rows, *body[:_MOST_FIELDS], *compared(("signature", abridged(message.sig))).rows]
    )


def _at(position: Position) -> Phrase:
    return Phrase("explain.position", epoch=position[0], step=position[1])


def _names(state: State, seats: Sequence[int]) -> object:
    return [state.charter.names[seat] for seat in seats] or Phrase("explain.nobody")


def _signed_and_due(signed: object, due: object) -> Iterator[Part]:
    yield compared(("signed", signed), ("due", due))


def _hashed(label: Phrase, preimage: str, promised: bytes) -> Iterator[Part]:
    check = HashCheck(label, preimage)
    if check.digest != promised.hex():
        yield check
        yield compared(("gives", check.digest), ("committed", promised.hex()))._replace(equal=False)


def _card_hashed(laid: Laid, code: str, salt: bytes, key: str) -> Iterator[Part]:
    label = Phrase(key, card=code, slot=laid.slot, position=_at((laid.context.epoch, laid.context.step)))
    return _hashed(label, card_preimage(laid.context, laid.slot, code, salt), laid.commitment)


# The envelope (SPEC 5.3)


def _wrong_step(state: State, message: Message) -> Iterator[Part]:
    due = (
        Phrase("explain.vote.position", epoch=state.epoch) if message.kind == "vote" else _at(state.position)
    )
    return _signed_and_due(_at(message.position), due)


def _own_doubt(state: State, message: Message) -> Iterator[Part]:
    yield compared(
        ("doubter", _names(state, [message.seat])), ("claimant", _names(state, [state.dealt_board.turn]))
    )


def _out_of_turn(state: State, message: Message) -> Iterator[Part]:
    # A seat that has finished still answers, but may only pass.
    finished = message.seat in state.speakers and state.board is not None
    allowed = [seat for seat in state.speakers if not finished or seat in state.dealt_board.active]
    yield compared(
        ("phase", state.phase),
        ("signer", _names(state, [message.seat])),
        ("speakers", _names(state, allowed)),
    )


def _wrong_kind(state: State, message: Message) -> Iterator[Part]:
    return _signed_and_due(message.kind, [name for name, kind in KINDS.items() if kind.phase == state.phase])


# The deal and the play (SPEC 6)


def _relation(state: State, message: Message) -> Iterator[Part]:
    """Any proof but a shuffle's."""
    seat, body, context = message.seat, message.body, state.context(message.seat)
    if message.kind == "commit":
        relation = proofs.key_relation(context, Point.decode(bytes.fromhex(body["key"])))
    elif message.kind == "deal":
        shares = [Point.decode(bytes.fromhex(share)) for share in body["shares"]]
        relation = proofs.shares_relation(context, state.card_keys[seat], state.dealt_to_others(seat), shares)
    elif message.kind == "handover":
        assert state.dealt_board.taker is not None
        before, to_key = state.in_pile(seat), state.card_keys[state.dealt_board.taker]
        after = read_cards(body["cards"], len(before))
        relation, _ = proofs.reseal_relation(context, state.card_keys[seat], to_key, before, after)
    else:
        hand, faces = state.hands[seat], [card_point(code) for code in body["cards"]]
        shown = [hand[slot] for slot in body["slots"]] if "slots" in body else [x.card for x in state.claimed]
        relation = proofs.opening_relation(context, state.card_keys[seat], list(filter(None, shown)), faces)
    yield from relation_working(relation, bytes.fromhex(body["proof"]))


def _bad_reveal(state: State, message: Message) -> Iterator[Part]:
    context, promised = state.seed_commitments[message.seat]
    preimage = seed_preimage(context, bytes.fromhex(message.body["seed"]))
    return _hashed(Phrase("explain.hash.seed"), preimage, promised)


def _card_count(state: State, message: Message) -> Iterator[Part]:
    due = Phrase("explain.card-count", most=state.rules.set_size)
    return _signed_and_due(Phrase("cards", count=len(message.body["slots"])), due)


def _wrong_rank(state: State, message: Message) -> Iterator[Part]:
    return _signed_and_due(abridged(message.body["rank"]), state.dealt_board.ranks_allowed)


def _bad_slot(state: State, message: Message) -> Iterator[Part]:
    held = [slot for slot, card in enumerate(state.hands[message.seat]) if card]
    yield compared(("slots", abridged(message.body["slots"])), ("held", held))


def _no_sets(state: State, message: Message) -> Iterator[Part]:
    yield compared(("kind", message.kind), ("charter", f"sets = {state.rules.sets}"))


def _false_set(state: State, message: Message) -> Iterator[Part]:
    rank, cards = message.body["rank"], message.body["cards"]
    the_set = [card for card in state.rules.cards() if rank_of(card) == rank]
    if sorted(cards) == sorted(the_set):
        return _relation(state, message)
    return _signed_and_due(abridged(cards), abridged(the_set))


def _bad_opening(state: State, message: Message) -> Iterator[Part]:
    for laid, code, salt in zip(state.claimed, message.body["cards"], message.body["salts"], strict=True):
        yield from _card_hashed(laid, code, bytes.fromhex(salt), "explain.hash.shown")


def _false_result(state: State, message: Message) -> Iterator[Part]:
    for name, due in result(state).fields().items():
        if (signed := message.body[name]) != due:
            yield compared(("field", name), ("signed", abridged(signed)), ("due", abridged(due)))
    yield compared(("seats", [f"{seat} = {name}" for seat, name in enumerate(state.charter.names)]))


def _wrong_key(state: State, message: Message) -> Iterator[Part]:
    keys = public_key(int(message.body["secret"], 16)), state.card_keys[message.seat]
    given, due = (key.encode().hex() for key in keys)
    yield compared(("key-of-secret", given), ("card-key", due))._replace(equal=False)


def _false_commitment(state: State, message: Message) -> Iterator[Part]:
    secret = int(message.body["secret"], 16)
    for laid in state.ever_played(message.seat):
        code, salt = face(state.rules, laid.card, secret), card_salt(laid.context, secret, laid.slot)
        yield from _card_hashed(laid, code, salt, "explain.hash.played")


# Votes (SPEC 7.1), and two messages that conflict (SPEC 8)


def _bad_vote(state: State, message: Message) -> Iterator[Part]:
    survivors, leavers, head = (message.body[name] for name in ("survivors", "leavers", "head"))
    outside = [seat for seat in state.members if seat not in survivors]
    checks = (
        (tuple(head) == state.position, "head", abridged(state.position)),
        (is_ascending(survivors), "survivors", Phrase("explain.vote.ascending")),
        (is_ascending(leavers), "leavers", Phrase("explain.vote.ascending")),
        (message.seat in survivors, "survivors", Phrase("explain.vote.author", seat=message.seat)),
        ({*survivors} <= {*state.survivors}, "survivors", _among(state.survivors)),
        ({*leavers} <= {*outside}, "leavers", _among(outside)),
    )
    name, due = next((name, due) for holds, name, due in checks if not holds)
    yield compared(("field", name), ("signed", abridged(message.body[name])), ("due", due))


def _among(seats: Sequence[int]) -> Phrase:
    return Phrase("explain.vote.among", seats=abridged(seats))


def _no_majority(state: State, message: Message) -> Iterator[Part]:
    present = len(state.members) - len(message.body["leavers"])
    signed, due = len(message.body["survivors"]), present // 2 + 1
    return _signed_and_due(*(Phrase("explain.vote.of", some=some, all=present) for some in (signed, due)))


def _double_signed(first: Message, second: Message) -> Iterator[Part]:
    def fields(message: Message) -> dict[str, object]:
        envelope = {"position": message.position, "kind": message.kind, "parent": message.parent}
        return envelope | {f"body.{key}": value for key, value in message.body.items()}

    one, other = fields(first), fields(second)
    # Compared as text, since to Python true is the same as 1.
    differing = [name for name in one | other if repr(one.get(name, ...)) != repr(other.get(name, ...))]
    for name in differing[:_MOST_FIELDS]:
        a, b = (abridged(each[name]) if name in each else Phrase("explain.absent") for each in (one, other))
        yield compared(("field", abridged(name)), ("first", a), ("second", b))


def _broken_promise(first: Message, second: Message) -> Iterator[Part]:
    promise, later = (second, first) if is_ordinary(first) else (first, second)
    limit = promise.position if promise.kind == "leave" else tuple(promise.body["head"])
    yield compared(("promised", _at(limit)), ("signed-at", _at(later.position)))


_REFUSALS: dict[str, _Explain] = {
    "wrong-step": _wrong_step,
    "own-doubt": _own_doubt,
    "out-of-turn": _out_of_turn,
    "wrong-kind": _wrong_kind,
    "malformed": lambda state, message: islice(explain_shape(state, message), _MOST_FIELDS),
    "bad-length": explain_reading,
    "bad-encoding": explain_reading,
    "bad-key-proof": _relation,
    "bad-shuffle": shuffle_working,
    "bad-reveal": _bad_reveal,
    "bad-share": _relation,
    "card-count": _card_count,
    "wrong-rank": _wrong_rank,
    "bad-slot": _bad_slot,
    "no-sets": _no_sets,
    "false-set": _false_set,
    "bad-opening": _bad_opening,
    "bad-opening-proof": _relation,
    "bad-handover": _relation,
    "bad-mix": shuffle_working,
    "false-result": _false_result,
    "wrong-key": _wrong_key,
    "false-commitment": _false_commitment,
    "bad-vote": _bad_vote,
    "no-majority": _no_majority,
}
