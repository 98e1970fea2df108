"""Cheats in the form of a message: its place, its fields and their encodings."""

from collections.abc import Callable
from typing import Any

from p2p_dubito.cheats.cheat import Staged, cheat
from p2p_dubito.cheats.game import table
from p2p_dubito.core.state import Phase
from p2p_dubito.crypto.group import BASE, IDENTITY, ORDER

FIELD = 2**256 - 2**32 - 977


def changed(phase: Phase, seat: int, field: str, change: Callable[[Any], object]) -> Staged:
    game = table(phase)
    message = game.honest(seat)
    return game, game.forged(message, **{field: change(message.body[field])})


def compressed(x: int) -> str:
    return f"02{x:064x}"


@cheat("wrong-step")
def step_misnumbered() -> Staged:
    """A commit that names the right parent and the step after."""
    game = table("commit")
    return game, game.resigned(game.honest(1), step=game.state.step + 1)


@cheat("wrong-step")
def epoch_misnumbered() -> Staged:
    """A commit in an epoch that no vote has opened."""
    game = table("commit")
    return game, game.resigned(game.honest(2), epoch=1)


@cheat("wrong-kind")
def kind_not_due() -> Staged:
    """A pass where a commit is due."""
    game = table("commit")
    return game, game.say(0, "pass")


@cheat("wrong-kind")
def kind_unknown() -> Staged:
    """A kind that the protocol does not have."""
    game = table("agree")
    return game, game.say(1, "wink")


@cheat("malformed")
def field_unknown() -> Staged:
    """An agree whose body is not empty."""
    game = table("agree")
    return game, game.forged(game.honest(2), unless="I lose")


@cheat("malformed")
def field_missing() -> Staged:
    """A commit without its proof."""
    game = table("commit")
    message = game.honest(1)
    return game, game.resigned(message, body={name: message.body[name] for name in ("commitment", "key")})


@cheat("malformed")
def field_of_wrong_type() -> Staged:
    """A commit whose key is a number."""
    return changed("commit", 0, "key", lambda key: 7)


@cheat("bad-encoding")
def identity_key() -> Staged:
    """The identity, written as zeros, for a card key."""
    return changed("commit", 1, "key", lambda key: IDENTITY.encode().hex())


@cheat("bad-encoding")
def identity_in_shuffle() -> Staged:
    """A shuffled card whose first half is the identity."""
    zeros = IDENTITY.encode().hex()
    return changed("shuffle", 0, "cards", lambda cards: [zeros + cards[0][len(zeros) :], *cards[1:]])


@cheat("bad-encoding")
def point_off_curve() -> Staged:
    """A card key with x = 5, which no point has."""
    return changed("commit", 2, "key", lambda key: compressed(5))


@cheat("bad-encoding")
def point_not_reduced() -> Staged:
    """The point with x = 1, written with x = p + 1."""
    return changed("commit", 0, "key", lambda key: compressed(FIELD + 1))


@cheat("bad-length")
def point_uncompressed() -> Staged:
    """The base point in its 65-byte form, for a card key."""
    x = int.from_bytes(BASE.encode()[1:])
    y = pow(x**3 + 7, (FIELD + 1) // 4, FIELD)
    return changed("commit", 1, "key", lambda key: f"04{x:064x}{y:064x}")


@cheat("bad-encoding")
def scalar_not_reduced() -> Staged:
    """A proof whose response is the group's order."""
    return changed("commit", 2, "proof", lambda proof: f"{proof[:64]}{ORDER:064x}")


@cheat("bad-encoding")
def hex_in_upper_case() -> Staged:
    """An honest card key in capital letters."""
    return changed("commit", 0, "key", str.upper)


@cheat("bad-encoding")
def hex_of_odd_length() -> Staged:
    """A commitment of 63 digits."""
    return changed("commit", 1, "commitment", lambda commitment: commitment[1:])


@cheat("bad-length")
def trailing_byte() -> Staged:
    """An honest proof followed by a zero byte."""
    return changed("commit", 2, "proof", lambda proof: proof + "00")


@cheat("bad-length")
def commitment_too_short() -> Staged:
    """A seed commitment of 31 bytes."""
    return changed("commit", 0, "commitment", lambda commitment: commitment[2:])


@cheat("bad-length")
def seed_too_long() -> Staged:
    """A revealed seed of 33 bytes."""
    return changed("reveal", 1, "seed", lambda seed: seed + "00")


@cheat("bad-length")
def deck_short_and_unreadable() -> Staged:
    """A deck of one card, which is not hexadecimal. The count is checked first."""
    return changed("shuffle", 0, "cards", lambda cards: ["joker"])


@cheat("bad-length")
def shares_short_and_unreadable() -> Staged:
    """A deal of one share, which is not hexadecimal. The count is checked first."""
    return changed("deal", 2, "shares", lambda shares: ["none"])
