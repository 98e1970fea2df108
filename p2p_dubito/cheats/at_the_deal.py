"""Cheats from Commit to Deal."""

from collections.abc import Callable, Sequence
from typing import Any

from p2p_dubito.cheats.cheat import Staged, cheat, texts
from p2p_dubito.cheats.game import StagedGame, table
from p2p_dubito.core.messages import Message
from p2p_dubito.crypto import proofs
from p2p_dubito.crypto.group import Point, derive_scalar, point_sum, public_key
from p2p_dubito.crypto.sealed import Sealed, card_point, mask
from p2p_dubito.crypto.shuffle import prove_shuffle


def rigged_shuffle(
    game: StagedGame, key: Point, before: Sequence[Sealed], dealt: Sequence[Sealed], **elsewhere: Any
) -> Message:
    """Mask `dealt`, and run the real prover as if those were the cards of `before`."""
    (seat,) = game.state.speakers
    randomness = [derive_scalar("cheat", game.rng.randbytes(32)) for _ in dealt]
    after = [mask(card, key, each) for card, each in zip(dealt, randomness, strict=True)]
    context = game.state.context(seat)._replace(**elsewhere)
    proof = prove_shuffle(context, key, before, after, range(len(before)), randomness, game.rng.randbytes)
    return game.forged(game.honest(seat), cards=texts(after), proof=proof.hex())


def rigged_deck(change: Callable[[Sequence[Sealed]], Sequence[Sealed]] = list, **elsewhere: Any) -> Staged:
    game = table("shuffle")
    deck = game.state.deck
    return game, rigged_shuffle(game, point_sum(game.state.card_keys), deck, change(deck), **elsewhere)


@cheat("bad-reveal")
def reveal_of_another_seed() -> Staged:
    """A reveal that does not match its commitment."""
    game = table("reveal")
    return game, game.forged(game.honest(2), seed=bytes(32).hex())


@cheat("bad-reveal")
def copied_commitment() -> Staged:
    """A seat copies another's commitment, and later its seed."""
    game = table("commit")
    original = game.honest(0)
    game.post(original, game.forged(game.honest(1), commitment=original.body["commitment"]))
    game.run("reveal")
    return game, game.resigned(game.honest(0), seat=1)


@cheat("bad-key-proof")
def rogue_card_key() -> Staged:
    """A card key that cancels the others', so that its author alone could read the deck."""
    game = table("commit")
    secret = game.card_secret(2)
    rogue = public_key(secret) - point_sum(public_key(game.card_secret(seat)) for seat in (0, 1))
    return game, game.forged(game.honest(2), key=rogue.encode().hex())


@cheat("bad-key-proof")
def proof_from_another_seat() -> Staged:
    """Another seat's card key, with that seat's own proof."""
    game = table("commit")
    return game, game.resigned(game.honest(0), seat=1)


@cheat("bad-key-proof")
def proof_from_another_epoch() -> Staged:
    """A true proof of the card key, made for the next epoch."""
    game = table("commit")
    proof = proofs.prove_key(game.state.context(0)._replace(epoch=1), game.card_secret(0), game.rng.randbytes)
    return game, game.forged(game.honest(0), proof=proof.hex())


@cheat("bad-key-proof")
def proof_from_another_game() -> Staged:
    """The card key and proof that the same seat sent in another game."""
    game, earlier = table("commit"), table("commit", seed=1).honest(2).body
    return game, game.forged(game.honest(2), key=earlier["key"], proof=earlier["proof"])


@cheat("bad-shuffle")
def proof_from_another_step() -> Staged:
    """A true proof of shuffle, made for the next step."""
    return rigged_deck(step=table("shuffle").state.step + 1)


@cheat("bad-shuffle")
def shuffle_duplicates_a_card() -> Staged:
    """The first card twice, and the second not at all."""
    return rigged_deck(lambda deck: [deck[0], deck[0], *deck[2:]])


@cheat("bad-shuffle")
def shuffle_of_a_fresh_deck() -> Staged:
    """The last to shuffle throws the others' work away, and seals a new deck in an order of its choice."""
    game = table("shuffle")
    unshuffled = game.state.deck
    game.step().step()
    return game, rigged_shuffle(game, point_sum(game.state.card_keys), game.state.deck, unshuffled)


@cheat("bad-shuffle")
def shuffle_replaces_a_card() -> Staged:
    """A joker in place of the first card."""
    return rigged_deck(lambda deck: [Sealed.plain(card_point("JOKER")), *deck[1:]])


@cheat("bad-shuffle")
def shuffle_keeps_only_the_sum() -> Staged:
    """Two cards changed so that the sum of the deck stays the same."""
    shift = card_point("JOKER")
    return rigged_deck(
        lambda deck: [deck[0]._replace(b=deck[0].b + shift), deck[1]._replace(b=deck[1].b - shift), *deck[2:]]
    )


@cheat("bad-length")
def shuffle_drops_a_card() -> Staged:
    """A true shuffle of all the cards but one."""
    game = table("shuffle")
    rest = game.state.deck[1:]
    return game, rigged_shuffle(game, point_sum(game.state.card_keys), rest, rest)


@cheat("out-of-turn")
def shuffle_out_of_turn() -> Staged:
    """The second seat shuffles first."""
    game = table("shuffle")
    return game, game.honest(1)


@cheat("bad-share")
def false_deal_share() -> Staged:
    """A share that would turn another player's first card into a joker."""
    game = table("deal")
    honest, victim = game.honest(1), game.fork().step()
    shares = [Point.decode(bytes.fromhex(share)) for share in honest.body["shares"]]
    shares[0] += card_point(victim.seats[0].perspective.slots(victim.state, 0)[0]) - card_point("JOKER")
    return game, game.forged(honest, shares=texts(shares))
