"""Each reader of foreign bytes, with real inputs to start from. A target that raises has found a bug."""

import copy
import random
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from p2p_dubito.app.participant import restore
from p2p_dubito.audit.check import audit_transcript
from p2p_dubito.core.chain.transcript import transcript
from p2p_dubito.core.charter import BadCharter, Charter
from p2p_dubito.core.messages import Message, NotAMessage
from p2p_dubito.core.seat.engine import Engine
from p2p_dubito.core.seat.roll_call import Call
from p2p_dubito.core.seat.secrets import SeatSecrets
from p2p_dubito.core.settings import Settings
from p2p_dubito.core.state import Terms
from p2p_dubito.net import frames
from p2p_dubito.net.channel import handshake
from p2p_dubito.net.channel.channel import LinkClosed, encode_frame, take_frame
from p2p_dubito.net.channel.listing import BadListing, TableInfo, encode_listing, parse_listing
from p2p_dubito.net.channel.transport import Address
from p2p_dubito.net.mesh import sync
from p2p_dubito.net.mesh.peer import Peer
from p2p_dubito.rules.house import Rules
from p2p_dubito.storage.journal import Header, Journal, JournalError
from p2p_dubito.text import printable
from tests.support.fuzz_page import feed_page, feed_phone, page_seeds, phone_seeds
from tests.support.fuzz_table import feed_table, table_seeds
from tests.support.games import Game

VECTORS = Path(__file__).parents[2] / "protocol" / "vectors"
MAX_INPUT = 64 * 1024
ADDRESSES = ("192.168.1.20:4000", "[fe80::1%eth0]:4000", "kitchen.local:1")
ME, NEIGHBOUR, SPECTATOR = 0, 1, 13


class Target(NamedTuple):
    run: Callable[[bytes], None]
    seeds: Callable[[], list[bytes]]


class Stage(NamedTuple):
    peer: Peer
    unchanging: dict[int, object]  # what a copy of the peer may share with it
    frames: list[bytes]  # what its neighbours could honestly send next


@cache
def _game():
    """Short, with a doubt, a removal and an end."""
    settings = Settings(rules=Rules(deck="italian", sets="discard"))
    games = (Game(seed, players=4, settings=settings).settle() for seed in count())
    game = next(game for game in games if game.state.dealt_board.turn == NEIGHBOUR)
    game.step().answer(2)
    return game.remove(silent=[3]).settle().step().remove(leaving=[2]).run()


def _messages():
    return [message for node in _game().ledger.path for message in node.messages]


@cache
def _stages():
    """Seat 0 before each step of that game, having said its own part."""
    game, stages = _game(), []
    engine = Engine(
        game.charter,
        SeatSecrets(game.charter, game.secrets[ME], random.Random(0).randbytes),
        lambda *_: None,
        0,
    )
    shared = [game.charter, engine.seat, engine.seat.perspective, *_messages()]
    for node in game.ledger.path[1:]:
        theirs = [message for message in node.messages if message.seat != ME]
        for message in node.messages:
            if message.seat == ME:
                engine.restore(message)
        peer = Peer(engine, now=0)
        for link in (1, 2, SPECTATOR):
            peer.connect(link)
        peer.review(0)
        shared += [engine.ledger.head.state, *engine.ledger.head.spoken.values()]
        unchanging = {id(each): each for each in shared}
        stages.append(Stage(copy.deepcopy(peer, dict(unchanging)), unchanging, _honest_frames(node, theirs)))
        for message in theirs:
            engine.restore(message)
    return stages


def _honest_frames(node, messages):
    game, state = _game(), node.parent.state
    seat = game.seats[NEIGHBOUR]
    bodies = (
        Call(state.hash, (0, 1, 2), (), urgent=True),
        frames.Chat("Ciao 🃏"),
        frames.Rematch(seat.key.public.hex(), "00" * 16, ADDRESSES),
    )
    ballots = [game.seats[voter].vote(state, state.epoch + 1, Terms((1, 2, 3), ())) for voter in (1, 2, 3)]
    chatter = [
        sync.status_of(game.ledger, [0, 2]),
        *(frames.Aside(NEIGHBOUR, 1, each, "") for each in bodies),
    ]
    return [
        frames.encode(frames.Posts(messages, more=True)),
        frames.encode(frames.Posts([seat.sign(state, "leave")])),
        b"\n".join(frames.encode(frames.Posts([ballot])) for ballot in ballots),
        b"\n".join(map(frames.encode, chatter)),
    ]


def _signed_anew(data):
    """As a seated liar would, so that a mangled frame gets past the signatures to the referee."""
    game = _game()
    with suppress(frames.BadFrame, NotAMessage):
        frame = frames.decode(data, frames.IN_GAME)
        if isinstance(frame, frames.Posts):
            messages = [Message.parse(value) for value in frame.messages]
            liars = (message for message in messages if message.seat in (1, 2, 3))
            signed = [each.signed(game.seats[each.seat].key, game.charter.game) for each in liars]
            return frames.encode(replace(frame, messages=signed))
        if isinstance(frame, frames.Aside) and frame.seat in (1, 2, 3):
            signature = game.seats[frame.seat].key.sign("aside", game.charter.game + frame.content)
            return frames.encode(replace(frame, sig=signature.hex()))
    return data


def feed_peer(data):
    """The first line has a byte for the stage and one for the sender. Each later line is a frame."""
    choice, *lines = data.split(b"\n")
    number, sender = (choice + b"AA")[:2]
    stage = _stages()[(number - ord("A")) % len(_stages())]
    link, lying = ((NEIGHBOUR, False), (NEIGHBOUR, True), (SPECTATOR, False))[sender % 3]
    peer = copy.deepcopy(stage.peer, dict(stage.unchanging))
    with suppress(frames.BadFrame):
        for line in lines[:8]:
            peer.receive(link, _signed_anew(line) if lying else line, now=1)
    peer.review(2)
    peer.engine.situation()
    ledger = peer.engine.ledger
    assert ledger.evidence is None or ledger.evidence.culprit != ME, "an honest seat is blamed"
    transcript(ledger)
    for frame in (frames.encode(sync.status_of(ledger, [1, 2])), *(frame for _, frame in peer.outbox)):
        frames.decode(encode_frame(frame)[4:], frames.IN_GAME)  # or an honest neighbour would hang up on us


def _peer_seeds():
    return [
        bytes([ord("A") + number]) + sender + b"\n" + frame
        for number, stage in enumerate(_stages())
        for frame in stage.frames
        for sender in (b"0", b"1")
    ]


def read_frame(data):
    buffer = bytearray(data)
    with suppress(LinkClosed):
        if (frame := take_frame(buffer)) is not None:
            assert encode_frame(frame) + buffer == data
    for part in ("greeting", "hello", "server_proof", "client_proof", "status"):
        with suppress(handshake.BadHandshake):
            getattr(handshake, f"parse_{part}")(data)
    for decoder in (frames.HELLO, frames.ANSWER, frames.IN_GAME):
        with suppress(frames.BadFrame, BadCharter):
            _look_inside(frames.decode(data, decoder))


def _look_inside(frame):
    if isinstance(frame, frames.Roster | frames.Start):
        charter = Charter.parse(frame.charter, least=1)
        assert Charter.parse(frames.plain(charter), least=1).fingerprint == charter.fingerprint
        assert all(name == printable(name) for name in (charter.name, *charter.names))
    if isinstance(frame, frames.Aside):
        assert frame.content
        frame = frame.body
    listed = getattr(frame, "addresses", ())
    for texts in listed if isinstance(frame, frames.Start) else [listed]:
        for address in frames.read_addresses(texts):
            assert Address.parse(str(address)) == address and str(address) == printable(str(address))


def _frame_seeds():
    charter, key = _game().charter, _game().charter.signing_keys[0]
    lobby = [
        frames.Join("Zoë", False, "ab" * 32, "", ADDRESSES),
        frames.Link(charter.game.hex(), ADDRESSES),
        frames.Watch(),
        frames.Refuse("full"),
        frames.Roster(frames.plain(charter), 4),
        frames.Start(frames.plain(charter), (ADDRESSES,) * 4),
    ]
    in_game = [line for lines in _stages()[0].frames for line in lines.split(b"\n")]
    binary = [handshake.GREETING, encode_frame(b"{}"), key * 2, key * 4, key * 2 + b"A" + key]
    return [*map(frames.encode, lobby), *in_game, *binary]


def read_listing(data):
    with suppress(BadListing):
        info = parse_listing(data)
        texts = (info.table, *info.players, *info.rules, *map(str, info.rules.values()))
        assert all(text == printable(text) for text in texts)
        assert parse_listing(encode_listing(info)) == info


def _listing_seeds():
    lobby = TableInfo("Caffè 🃏", ("Ada", "Bea"), None, asdict(Rules()), True, True, None)
    return [encode_listing(lobby), encode_listing(replace(lobby, seats=3, game="ab" * 32))]


def read_message(data):
    try:
        value = msgspec.json.decode(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return  # the frame around it would have been refused
    with suppress(NotAMessage):
        message = Message.parse(value)
        assert Message.parse(msgspec.json.decode(msgspec.json.encode(message))).id == message.id
        if message.is_authentic(_game().charter):
            assert message.id in {real.id for real in _messages()}, "a forgery"


def _message_seeds():
    found = list(map(msgspec.json.encode, _messages()))
    for path in sorted(VECTORS.glob("cheating/*.jsonl")):
        with suppress(msgspec.DecodeError):
            last = msgspec.json.decode(path.read_bytes().splitlines()[-1])
            for record in last.get("messages", ()):
                del record["by"]
                found.append(msgspec.json.encode(record))
    return found


def read_journal(data):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "seat.jsonl")).write_bytes(data)
        try:
            first = Journal(path)
        except JournalError:
            assert path.read_bytes() == data, "a refused journal was changed"
            return
        first.close()
        second = Journal(path)
        second.close()
    assert (second.messages, second.run, second.torn) == (first.messages, first.run + 1, False)
    for texts in first.addresses.values():
        frames.read_addresses(texts)
    restore(first.charter, first, now=0).review(0)


def _journal_seeds():
    game = _game()
    header = Header(
        secret=game.secrets[ME].hex(), charter=frames.plain(game.charter), addresses=(ADDRESSES,) * 4, port=1
    )
    with tempfile.TemporaryDirectory() as folder:
        journal = Journal.create(Path(folder, "seat.jsonl"), header)
        fresh = journal.path.read_bytes()
        journal.note_addresses(1, ADDRESSES[:1])
        journal.store(_messages()[:8], durable=True)
        journal.close()
        used = journal.path.read_bytes()
    return [fresh, used, used[:-20]]


def read_transcript(data):
    report = audit_transcript(data)
    assert report.reason is None or report.reason == printable(report.reason)
    msgspec.json.encode(report)


def _transcript_seeds():
    paths = sorted(VECTORS.glob("*/*.jsonl*"))
    return [path.read_bytes() for path in paths if path.stat().st_size <= MAX_INPUT // 4]


TARGETS = {
    "frames": Target(read_frame, _frame_seeds),
    "listing": Target(read_listing, _listing_seeds),
    "message": Target(read_message, _message_seeds),
    "peer": Target(feed_peer, _peer_seeds),
    "table": Target(feed_table, table_seeds),
    "journal": Target(read_journal, _journal_seeds),
    "transcript": Target(read_transcript, _transcript_seeds),
    "page": Target(feed_page, page_seeds),
    "phone": Target(feed_phone, phone_seeds),
}
