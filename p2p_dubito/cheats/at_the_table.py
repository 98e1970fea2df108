"""Cheats from Play to Disclose."""

from msgspec.structs import replace

from p2p_dubito.cheats.at_the_deal import rigged_shuffle
from p2p_dubito.cheats.cheat import Staged, cheat, texts
from p2p_dubito.cheats.game import ITALIAN, StagedGame, table
from p2p_dubito.core import bodies
from p2p_dubito.core.messages import Message
from p2p_dubito.crypto import proofs
from p2p_dubito.crypto.commitments import card_preimage, card_salt, commit
from p2p_dubito.crypto.group import encode_scalar
from p2p_dubito.crypto.sealed import Sealed, card_point
from p2p_dubito.rules.cards import rank_of
from p2p_dubito.rules.moves import Play

WITH_SETS = replace(ITALIAN, sets="discard")
ACE = "AC"  # what `table().bluff()` claims to be


def play_of(
    game: StagedGame, slots: list[int], seat: int | None = None, rank: str = "A", face: str | None = None
) -> Message:
    """A play of these slots, with true commitments unless a `face` is given."""
    seat = game.turn if seat is None else seat
    context, secret = game.state.context(seat), game.card_secret(seat)
    faces = game.seats[seat].perspective.slots(game.state, seat)
    commitments = [
        commit(card_preimage(context, slot, face or faces.get(slot, ACE), card_salt(context, secret, slot)))
        for slot in slots
    ]
    return game.seats[seat].sign(game.state, "play", bodies.Play(rank, slots, [c.hex() for c in commitments]))


def play_with_false_commitment(game: StagedGame) -> StagedGame:
    """Puts down a card that is no ace, and commits to an ace."""
    faces = game.seats[game.turn].perspective.slots(game.state, game.turn)
    game.post(play_of(game, [next(slot for slot in faces if rank_of(faces[slot]) != "A")], face=ACE))
    return game


def opening_proof(game: StagedGame, cards: list[Sealed], codes: list[str]) -> str:
    context, faces = game.state.context(game.turn), [card_point(code) for code in codes]
    return proofs.prove_opening(context, game.card_secret(game.turn), cards, faces, game.rng.randbytes).hex()


def opened_as(game: StagedGame, code: str) -> Message:
    cards = [laid.card for laid in game.state.claimed]
    return game.forged(game.honest(game.turn), cards=[code], proof=opening_proof(game, cards, [code]))


def discard_of(game: StagedGame, rank: str, size: int = 4, codes: list[str] | None = None) -> Message:
    """Shows the first slots of the hand, as what they are unless `codes` are given."""
    cards, seat = game.state.held(game.turn)[:size], game.seats[game.turn]
    codes = codes or [seat.perspective.face(game.turn, card) for card in cards]
    body = bodies.Discard(rank, list(range(size)), codes, opening_proof(game, cards, codes))
    return seat.sign(game.state, "discard", body)


def doubted_bluff(count: int = 1) -> StagedGame:
    game = table()
    return game.move(game.bluff(count)).doubt(game.order[1])


def doubted_truth() -> StagedGame:
    game = table()
    return game.move(game.truth(2)).doubt(game.order[1])


@cheat("bad-slot")
def slot_twice_in_a_play() -> Staged:
    """One slot named twice."""
    game = table()
    return game, play_of(game, [3, 3])


@cheat("bad-slot")
def slot_played_again() -> Staged:
    """A slot whose card is already in the pile."""
    game = table()
    game.post(play_of(game, [0]))
    game.answer().step().answer().step().answer()
    return game, play_of(game, [0])


@cheat("bad-slot")
def slot_not_held() -> Staged:
    """Slot 13 of a hand of 13 cards."""
    game = table()
    return game, play_of(game, [13])


@cheat("bad-slot")
def slots_out_of_order() -> Staged:
    """Two held slots, the higher first."""
    game = table()
    return game, play_of(game, [5, 2])


@cheat("out-of-turn")
def play_out_of_turn() -> Staged:
    """The second in turn order plays first."""
    game = table()
    return game, play_of(game, [0], seat=game.order[1])


@cheat("card-count")
def play_of_five_cards() -> Staged:
    """Five cards, where a rank has four."""
    game = table()
    return game, play_of(game, [0, 1, 2, 3, 4])


@cheat("card-count")
def play_of_no_cards() -> Staged:
    """An empty play, to pass the turn."""
    game = table()
    return game, play_of(game, [])


@cheat("wrong-rank")
def play_of_the_wrong_rank() -> Staged:
    """A claim of 2 where the rules ask for another ace."""
    game = table().step().answer()
    return game, play_of(game, [0], rank="2")


@cheat("bad-length")
def play_without_a_commitment() -> Staged:
    """Two slots and one commitment."""
    game = table()
    return game, game.forged(play_of(game, [0]), slots=[0, 1])


@cheat("bad-length")
def card_commitment_too_short() -> Staged:
    """A card commitment of one byte."""
    game = table()
    return game, game.forged(play_of(game, [0]), commitments=["00"])


@cheat("own-doubt")
def doubt_of_own_play() -> Staged:
    """The claimant doubts."""
    game = table().step()
    return game, game.say(game.turn, "doubt")


@cheat("out-of-turn")
def doubt_after_finishing() -> Staged:
    """A player who has taken first place doubts, where they may only pass."""
    game = table(players=4, rules=replace(ITALIAN, ending="places"))
    while not game.state.dealt_board.places:
        game.step()
    game.step()
    return game, game.say(game.order[0], "doubt")


@cheat("bad-opening")
def opening_to_another_card() -> Staged:
    """A bluff opened as the ace that it claimed to be."""
    game = doubted_bluff()
    return game, opened_as(game, ACE)


@cheat("bad-opening-proof")
def opening_of_a_false_commitment() -> Staged:
    """A bluff committed to as an ace, and opened as one. The hash matches, and the sealed card does not."""
    game = play_with_false_commitment(table())
    game.doubt(game.order[1])
    return game, opened_as(game, ACE)


@cheat("bad-encoding")
def opening_to_no_card() -> Staged:
    """A joker turned over at a table without jokers."""
    game = doubted_bluff()
    return game, opened_as(game, "JOKER")


@cheat("bad-length")
def opening_of_too_few() -> Staged:
    """One of two cards turned over, with its salt."""
    game = doubted_bluff(2)
    honest = game.honest(game.turn)
    return game, game.forged(honest, cards=honest.body["cards"][:1], salts=honest.body["salts"][:1])


@cheat("bad-length")
def opening_with_a_spare_card() -> Staged:
    """Two cards turned over where one was played, with one salt."""
    game = doubted_bluff()
    honest = game.honest(game.turn)
    return game, game.forged(honest, cards=[*honest.body["cards"], ACE])


@cheat("bad-length")
def salt_too_short() -> Staged:
    """A salt of one byte."""
    game = doubted_bluff()
    return game, game.forged(game.honest(game.turn), salts=["00"])


@cheat("bad-handover")
def handover_swaps_a_card() -> Staged:
    """A true re-sealing, with a card from the giver's hand in place of one from the pile."""
    game = doubted_truth().step()
    state, (giver, taker, _) = game.state, game.order
    given = [state.held(giver)[0], *state.in_pile(giver)[1:]]
    context, secret = state.context(giver), game.card_secret(giver)
    cards, proof = proofs.reseal(context, secret, state.card_keys[taker], given, game.rng.randbytes)
    return game, game.forged(game.honest(giver), cards=texts(cards), proof=proof.hex())


@cheat("bad-mix")
def mix_swaps_a_card() -> Staged:
    """The taker's hand with one card replaced by a copy of another."""
    game = doubted_truth().run("mix")
    taker = game.order[1]
    hand = game.state.held(taker)
    return game, rigged_shuffle(game, game.state.card_keys[taker], hand, [hand[1], *hand[1:]])


@cheat("bad-length")
def mix_drops_a_card() -> Staged:
    """A true mix of the taker's hand, less one card."""
    game = doubted_truth().run("mix")
    taker = game.order[1]
    rest = game.state.held(taker)[1:]
    return game, rigged_shuffle(game, game.state.card_keys[taker], rest, rest)


@cheat("false-set")
def set_not_held() -> Staged:
    """Four other cards shown as the four aces."""
    game = table(rules=WITH_SETS)
    return game, discard_of(game, "A", codes=ITALIAN.cards()[:4])


@cheat("false-set")
def set_of_mixed_ranks() -> Staged:
    """Four cards shown as what they are, which is no set."""
    game = table(rules=WITH_SETS)
    return game, discard_of(game, "A")


@cheat("bad-length")
def set_of_three() -> Staged:
    """Three cards for a set."""
    game = table(rules=WITH_SETS)
    return game, discard_of(game, "A", size=3)


@cheat("bad-length")
def set_from_five_slots() -> Staged:
    """Four cards shown, and five slots emptied."""
    game = table(rules=WITH_SETS)
    return game, game.forged(discard_of(game, "A"), slots=[0, 1, 2, 3, 4])


@cheat("no-sets")
def set_where_sets_are_kept() -> Staged:
    """A true set, discarded at a table that keeps them."""
    game = table()
    rank = game.gather_set()
    body = game.seats[game.turn]._discard(game.state, rank)
    return game, game.seats[game.turn].sign(game.state, "discard", body)


@cheat("false-result")
def forged_result() -> Staged:
    """A loser signs a result in which they won."""
    game = table("close")
    loser = game.order[1]
    return game, game.forged(game.honest(loser), winner=loser, places=[loser])


@cheat("wrong-key")
def disclosure_of_another_key() -> Staged:
    """A loser discloses a secret that is not their card key's. The countersigned winner stands."""
    game = table("disclose")
    loser = game.order[2]
    return game, game.forged(game.honest(loser), secret=encode_scalar(game.card_secret(loser) + 1).hex())


@cheat("false-commitment")
def false_hash_until_disclosure() -> Staged:
    """A commitment to a card other than the one played, never doubted. Only the true key brings it out."""
    game = play_with_false_commitment(table().step().answer()).run("disclose")
    return game, game.honest(game.order[1])


@cheat("double-signed")
def different_plays_to_different_peers() -> Staged:
    """Two legal plays for one turn."""
    game = table()
    player = game.seats[game.turn]
    return game, *(player.move(game.state, Play((card,), "A")) for card in game.hand(game.turn)[:2])


@cheat("double-signed")
def pass_and_doubt() -> Staged:
    """Both answers to one play."""
    game = table().step()
    return game, game.say(game.order[1], "pass"), game.say(game.order[1], "doubt")
