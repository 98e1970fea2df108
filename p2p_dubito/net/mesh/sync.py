"""Telling a neighbour what we hold, and working out what it lacks (SPEC 13.2)."""

from collections.abc import Iterable, Iterator

from p2p_dubito.core.chain.ledger import Ledger
from p2p_dubito.core.messages import Message
from p2p_dubito.net.frames import MAX_POSTS, Posts, Status

MAX_BATCH_BYTES = 128 * 1024  # with one more message and all signatures, still inside a frame
_VOTES_SHARED = 4  # of each seat, the latest


def status_of(ledger: Ledger, links: Iterable[int]) -> Status:
    back = [0, *(2**power for power in range(ledger.head.depth.bit_length()))]
    return Status(
        head=ledger.head.state.position,
        locator=tuple(ledger.path[-1 - steps].state.hash for steps in back),
        loose=tuple(sorted(map(_short_id, (*_open_step(ledger), *_promises(ledger))))),
        links=tuple(sorted(links)),
        ended=ledger.closed,
    )


def in_step(ours: Status, theirs: Status) -> bool:
    return ours.ended or (ours.locator[0], ours.loose, False) == (
        theirs.locator[0],
        theirs.loose,
        theirs.ended,
    )


def holds_all(ledger: Ledger, theirs: Status) -> bool:
    """Whether this ledger has every message that the neighbour's status shows."""
    if (head := ledger.nodes.get(theirs.locator[0])) is None:
        return False
    passed_by = head is not ledger.head and ledger.on_path(head)
    return passed_by or set(theirs.loose) <= set(status_of(ledger, ()).loose)


def lacking(ledger: Ledger, theirs: Status) -> Posts | None:
    if theirs.ended:
        return None
    held, batch, size = set(theirs.loose), list[Message](), 0
    for message in _candidates(ledger, theirs):
        if len(batch) >= MAX_POSTS or size >= MAX_BATCH_BYTES:
            return Posts(batch, more=True)
        if _short_id(message) not in held:
            batch.append(message)
            size += len(message.content)
    return Posts(batch) if batch else None


def _candidates(ledger: Ledger, theirs: Status) -> Iterator[Message]:
    ahead = theirs.locator[0] not in ledger.nodes and theirs.head > ledger.head.state.position
    if ledger.closed or not ahead:
        shared = (ledger.nodes[each] for each in theirs.locator if each in ledger.nodes)
        start = next((node.depth for node in shared if ledger.on_path(node)), 0)
        for depth in range(start + 1, len(ledger.path)):
            yield from ledger.path[depth].messages
        yield from _open_step(ledger)
    yield from _promises(ledger)
    if ledger.evidence:
        yield from (message for node in ledger.side_branch for message in node.messages)
        yield from ledger.evidence.messages


def _open_step(ledger: Ledger) -> Iterator[Message]:
    return (message for message, _ in ledger.head.spoken.values())


def _promises(ledger: Ledger) -> Iterator[Message]:
    state = ledger.head.state
    for seat in state.members:
        if seat in ledger.leavings:
            yield ledger.leavings[seat]
        pending = sorted(epoch for epoch in ledger.ballots[seat] if epoch > state.epoch)
        yield from (ledger.ballots[seat][epoch].message for epoch in pending[-_VOTES_SHARED:])


def _short_id(message: Message) -> str:
    return message.id[:16].hex()
