"""Each cheat against real peers, who hear of it from one neighbour each and must tell the others."""

import random

import pytest

from p2p_dubito.audit.check import audit_transcript
from p2p_dubito.cheats.catalogue import CHEATS
from p2p_dubito.core.chain.transcript import evidence_transcript, transcript
from p2p_dubito.core.seat.engine import Engine
from p2p_dubito.core.seat.secrets import SeatSecrets
from p2p_dubito.net import frames
from p2p_dubito.net.mesh.peer import SYNC_INTERVAL, Peer
from tests.vectors.vector import written


def honest_peers(game, cheater):
    peers = {}
    for seat, secret in enumerate(game.secrets):
        if seat != cheater:
            own = SeatSecrets(game.charter, secret, random.Random(seat).randbytes)
            engine = Engine(game.charter, own, store=lambda messages, sync: None, now=0)
            for message in game.messages:
                engine.restore(message)
            peers[seat] = Peer(engine, now=0)
            for other in set(range(len(game.secrets))) - {seat}:
                peers[seat].connect(other)
    return peers


def talk(peers, now):
    """Until nobody has more to say."""
    busy = True
    while busy:
        busy = False
        for seat, peer in peers.items():
            busy |= peer.advance(now) or bool(peer.outbox)
            outbox, peer.outbox = peer.outbox, []
            for link, data in outbox:
                if link in peers:
                    peers[link].receive(seat, data, now)


@pytest.mark.parametrize("cheat", CHEATS, ids=lambda cheat: cheat.name)
def test_every_honest_peer_stops_and_blames_the_cheat_alone(cheat):
    game = cheat.game
    peers = honest_peers(game, cheat.culprit)
    for peer, message in zip(peers.values(), cheat.messages, strict=False):
        peer.receive(cheat.culprit, frames.encode(frames.Posts([message])), now=0)
    for tick in range(3):
        talk(peers, tick * SYNC_INTERVAL)

    for peer in peers.values():
        assert peer.engine.ledger.evidence == cheat.evidence
        assert not peer.advance(now=10**6)
    # The auditor is held to the vector elsewhere. A peer that was shown another branch writes another file.
    copies = {
        evidence_transcript(each.engine.ledger) or transcript(each.engine.ledger) for each in peers.values()
    }
    for copy in copies - {written(game, evidence=cheat.evidence)}:
        report = audit_transcript(copy)
        assert len(cheat.messages) == 2
        assert (report.code, report.culprit) == (cheat.code, game.charter.names[cheat.culprit])
