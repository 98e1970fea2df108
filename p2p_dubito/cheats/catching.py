"""A staged cheat, sent to honest seats that each keep their own ledger, as their computers would."""

from itertools import cycle

from p2p_dubito.cheats.cheat import Staged
from p2p_dubito.core.chain.ledger import Ledger


def honest_ledgers(staged: Staged) -> dict[int, Ledger]:
    """By seat. Of two stories each seat hears one from the cheat, and the other when they compare notes."""
    game, *sent = staged
    past = [*game.messages, *(message for message, _ in game.ledger.head.spoken.values())]
    ledgers = {seat: Ledger(game.charter, seat) for seat in range(len(game.seats)) if seat != sent[0].seat}
    for ledger, heard_first in zip(ledgers.values(), cycle(sent)):
        for message in (*past, heard_first, *sent):
            ledger.add(message)
    return ledgers
