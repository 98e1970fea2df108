"""Every message that a peer holds, and the tree of states that they build (SPEC 5.2, 7.2 and 10.1).

Messages come in any order, from anybody. Each names the state that it builds on, its parent. If the parent is
here, the referee judges the message at once; if not, the message is parked until the parent appears. When all
of a step's speakers have spoken, or all of a vote's survivors have signed, a new state grows, and the
messages that were parked for it get their turn. So peers that hold the same messages hold the same tree.

The tree is one chain, except where a vote overtakes a step that closes late, or another vote. The head is the
tip of the branch that the table plays on, and the path to it is the transcript. The ledger takes nothing more
once it holds the end of the game, or proof that somebody cheated.
"""

from collections import defaultdict, deque

from p2p_dubito.core.charter import Charter
from p2p_dubito.core.messages import Message
from p2p_dubito.core.referee.evidence import Evidence, Record, is_ordinary
from p2p_dubito.core.referee.steps import open_epoch
from p2p_dubito.core.referee.verdicts import Verdicts
from p2p_dubito.core.referee.votes import Ballot, tally
from p2p_dubito.core.refusals import Refusal
from p2p_dubito.core.state import Effect, State

MAX_PARKED = 32  # for each seat: messages whose parent is not known yet
MAX_VOTES = 1024  # for each seat, besides those in epochs that another seat has voted for
MAX_PROMISE = 512  # bytes of a vote or a leaving that is kept without being judged


class Node:
    """A state, the messages that led to it, and those that have arrived for its own step."""

    __slots__ = ("depth", "epochs", "messages", "parent", "spoken", "state")

    def __init__(self, state: State, parent: "Node | None", messages: tuple[Message, ...]) -> None:
        self.state = state
        self.parent = parent
        self.messages = messages
        self.spoken: dict[int, tuple[Message, Effect]] = {}
        self.depth: int = parent.depth + 1 if parent else 0
        # The hash of the first state of each epoch on the way here.
        self.epochs: tuple[str, ...] = parent.epochs if parent else ()
        if parent is None or parent.state.epoch != state.epoch:
            self.epochs += (state.hash,)


class Ledger:
    """One peer's tree of states. `path` runs from the first state to the head. `me` is None for a spectator.

    Ledgers of one game that are given the same `verdicts` check each message once between them.
    """

    def __init__(self, charter: Charter, me: int | None, verdicts: Verdicts | None = None) -> None:
        self.verdicts = verdicts or Verdicts(charter)
        assert self.verdicts.charter.game == charter.game
        self.charter = charter
        self.me = me
        root = Node(State.first(charter), None, ())
        self.path = [root]
        self.nodes = {root.state.hash: root}
        self.evidence: Evidence | None = None
        self.side_branch: list[Node] = []  # leads from the path to the evidence, if that lies off the path
        self.ballots: dict[int, dict[int, Ballot]] = defaultdict(dict)  # by seat and epoch
        self.leavings: dict[int, Message] = {}
        self._record = Record()
        self._seen: set[bytes] = set()
        self._parked: dict[int, deque[Message]] = defaultdict(deque)
        # Each seat's latest ballot that found no room. It may be the first half of a neighbour's evidence.
        self._turned_away: dict[int, list[Message]] = defaultdict(list)
        self._unjudged: dict[str, list[Message]] = defaultdict(list)  # votes and leavings, by parent
        self._refused: set[bytes] = set()  # of those, the ones found bad too late to be shown
        self._tips = {root.state.hash: root}  # the furthest node of each epoch
        self._resumed = root  # the first node of the latest epoch that all its survivors entered
        self._fresh: deque[Node] = deque()
        self._kept: list[Message] = []

    @property
    def head(self) -> Node:
        return self.path[-1]

    @property
    def closed(self) -> bool:
        return self.evidence is not None or self.head.state.phase == "end"

    def on_path(self, node: Node) -> bool:
        return node.depth < len(self.path) and self.path[node.depth] is node

    def has_refused(self, message: Message) -> bool:
        return message.id in self._refused

    def add(self, message: Message) -> list[Message]:
        """Take in a message from anybody. Returns those that it made worth keeping, in order."""
        if self.closed or message.id in self._seen or not (shared := self.verdicts.authentic(message)):
            return []
        message, self._kept = shared, []
        unkept = (*self._parked[message.seat], *self._turned_away[message.seat])
        if evidence := self._record.conflict(message, unkept):
            self._convict(evidence)
        else:
            self._seen.add(message.id)
            self._place(message)
        while self._fresh and not self.closed:
            self._wake_children(self._fresh.popleft())
        return self._kept

    def _place(self, message: Message) -> None:
        ballot = Ballot.read(message)
        if ballot and not self._has_room_for(message):
            self._seen.discard(message.id)
            self._turned_away[message.seat] = [message]
        elif parent := self.nodes.get(message.parent):
            if effect := self._judge(parent, message):
                self._keep(message)
                if is_ordinary(message):
                    self._speak(parent, message, effect)
        elif (ballot or message.kind == "leave") and len(message.content) <= MAX_PROMISE:
            # Its author's head may lie on a branch that the table has dropped, so it counts as it stands.
            self._unjudged[message.parent].append(message)
            self._keep(message)
        else:
            self._park(message)

    def _has_room_for(self, vote: Message) -> bool:
        """A vote that carries elsewhere must count here too, however many its author has sent us."""
        shared = any(vote.epoch in votes for votes in self.ballots.values())
        return shared or len(self.ballots[vote.seat]) < MAX_VOTES

    def _judge(self, parent: Node, message: Message) -> Effect | None:
        try:
            return self.verdicts.check(parent.state, message)
        except Refusal as refusal:
            if not self.on_path(parent):
                if self.head.state.countersigned:
                    return None  # the game that was played is sound, and has its result
                self.side_branch = self._branch_to(parent)
            self._convict(Evidence(refusal.code, (message,)))
            return None

    def _convict(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self._kept += evidence.messages

    def _park(self, message: Message) -> None:
        parked = self._parked[message.seat]
        parked.append(message)
        if len(parked) > MAX_PARKED:
            self._seen.discard(parked.popleft().id)

    def _keep(self, message: Message) -> None:
        self._record.add(message)
        self._kept.append(message)
        if ballot := Ballot.read(message):
            self.ballots[message.seat][message.epoch] = ballot
        elif message.kind == "leave":
            self.leavings[message.seat] = message
        self._count_with(message)

    def _speak(self, node: Node, message: Message, effect: Effect) -> None:
        node.spoken[message.seat] = message, effect
        if len(node.spoken) == len(node.state.speakers):
            checked = [node.spoken[seat] for seat in node.state.speakers]
            node.spoken = {}
            if node.state.phase == "resume" and node.state.epoch > self._resumed.state.epoch:
                self._resumed = node
            state = self.verdicts.close_step(node.state, checked)
            self._grow(Node(state, node, tuple(each for each, _ in checked)))

    def _count_with(self, message: Message) -> None:
        """Open any epoch for which this message was the last thing missing."""
        if ballot := Ballot.read(message):
            self._count(ballot)
        elif message.kind == "leave":
            for ballot in [ballot for votes in self.ballots.values() for ballot in votes.values()]:
                if message.seat in ballot.terms.leavers:
                    self._count(ballot)

    def _count(self, ballot: Ballot) -> None:
        epoch = ballot.message.epoch
        cast = {seat: votes[epoch] for seat, votes in self.ballots.items() if epoch in votes}
        carried = tally(ballot.terms, cast, self.leavings)
        if self.closed or carried is None or carried.base.message.parent not in self.nodes:
            return
        if any(each.parent in self.nodes and each.parent in self._unjudged for each in carried.messages):
            return  # counted again once they are judged
        if any(each.id in self._refused for each in carried.messages):
            return
        base = self.nodes[carried.base.message.parent]
        state = open_epoch(base.state, carried)
        if state.hash not in self.nodes:
            self._grow(Node(state, base, carried.messages))

    def _grow(self, node: Node) -> None:
        """Add a state to the tree, and choose the head again (SPEC 10.1).

        The end of the game is final on any branch, since the seats that have seen it have stopped.

        Otherwise the head is the tip of some epoch. Once all of an epoch's survivors have resumed in it,
        every branch that does not pass through it is dead: a majority has promised to sign nothing more
        there. Of the tips that are left, the highest wins, because a later vote overtakes whatever it did not
        build on.

        But a seat prefers a tip at which it still plays. A vote that leaves it out is not in force until its
        survivors resume, and the next vote may yet start from a state that keeps this seat.
        """
        self.nodes[node.state.hash] = self._tips[node.epochs[-1]] = node
        self._fresh.append(node)
        if node.state.phase == "end":
            self._move_head(node)
            return
        alive = (tip for tip in self._tips.values() if self._resumed.state.hash in tip.epochs)
        self._move_head(max(alive, key=lambda tip: (self.me in tip.state.survivors, tip.state.position)))

    def _move_head(self, node: Node) -> None:
        branch = self._branch_to(node)
        self.path[node.depth + 1 - len(branch) :] = branch

    def _branch_to(self, node: Node) -> list[Node]:
        """The nodes after the last one on the path, up to this one."""
        branch = []
        while not self.on_path(node):
            assert node.parent is not None
            branch.append(node)
            node = node.parent
        return branch[::-1]

    def _wake_children(self, node: Node) -> None:
        early = self._unjudged.pop(node.state.hash, [])
        for message in early:
            if not self.closed and not self._judge(node, message):
                self._refused.add(message.id)
        for message in early:
            self._count_with(message)
        for parked in list(self._parked.values()):
            for message in [message for message in parked if message.parent == node.state.hash]:
                if not self.closed:
                    parked.remove(message)
                    self._place(message)
