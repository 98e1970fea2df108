"""Short real games, one for each way that a game can end. Seats are Ada, Bea, Ciro and Dino."""

from p2p_dubito.cheats.game import table


def won():
    return table("end", players=4)


def caught_cheating(game, seat):
    """The seat signs a message for a step that is far off."""
    game.ledger.add(game.resigned(game.say(seat, "pass"), step=9999))
    assert game.ledger.evidence.culprit == seat
    return game


def without(*, silent=(), leaving=(), players=4, until="play"):
    """Played to its end by the others."""
    return table(until, players=players).remove(silent, leaving).run()
