"""The referee's checks from Commit to Deal (SPEC 6.1)."""

from collections.abc import Sequence

from msgspec.structs import replace

from p2p_dubito.core import bodies
from p2p_dubito.core.encoding import unhex
from p2p_dubito.core.refusals import require
from p2p_dubito.core.state import Commitment, Effect, State
from p2p_dubito.crypto.commitments import commit, seed_preimage
from p2p_dubito.crypto.group import Point, point_sum
from p2p_dubito.crypto.proofs import verify_key, verify_shares
from p2p_dubito.crypto.sealed import Sealed
from p2p_dubito.crypto.shuffle import verify_shuffle


def read_cards(texts: Sequence[str], count: int) -> tuple[Sealed, ...]:
    require(len(texts) == count, "bad-length")
    return tuple(Sealed.decode(unhex(text)) for text in texts)


def check_commit(state: State, seat: int, body: bodies.Commit) -> Effect:
    """SPEC 6.1, commit. The proof stops a key made to cancel the others'."""
    commitment = Commitment(state.context(seat), unhex(body.commitment, 32))
    key = Point.decode(unhex(body.key))
    require(verify_key(state.context(seat), key, unhex(body.proof)), "bad-key-proof")
    return lambda now: replace(
        now, seed_commitments=(*now.seed_commitments, commitment), card_keys=(*now.card_keys, key)
    )


def check_shuffle(state: State, seat: int, body: bodies.Cards) -> Effect:
    """SPEC 6.1, shuffle."""
    deck, proof = read_cards(body.cards, len(state.deck)), unhex(body.proof)
    require(
        verify_shuffle(state.context(seat), point_sum(state.card_keys), state.deck, deck, proof),
        "bad-shuffle",
    )
    return lambda now: replace(now, deck=deck, shuffles=now.shuffles + 1)


def check_reveal(state: State, seat: int, body: bodies.Reveal) -> Effect:
    """SPEC 6.1, reveal."""
    seed, promised = unhex(body.seed, 32), state.seed_commitments[seat]
    require(commit(seed_preimage(promised.context, seed)) == promised.digest, "bad-reveal")
    return lambda now: replace(now, seeds=(*now.seeds, seed))


def check_deal(state: State, seat: int, body: bodies.Deal) -> Effect:
    """SPEC 6.1, deal."""
    cards = state.dealt_to_others(seat)
    require(len(body.shares) == len(cards), "bad-length")
    shares = [Point.decode(unhex(share)) for share in body.shares]
    require(
        verify_shares(state.context(seat), state.card_keys[seat], cards, shares, unhex(body.proof)),
        "bad-share",
    )

    def take_key_off(now: State) -> State:
        share = iter(shares)
        hands = (
            now.hands[owner]
            if owner == seat
            else tuple(Sealed(card.a, card.b - next(share)) for card in now.held(owner))
            for owner in now.members
        )
        return replace(now, hands=tuple(hands))

    return take_key_off
