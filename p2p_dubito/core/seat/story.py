"""The game so far as one player saw it, kept up step by step."""

from collections import Counter

from p2p_dubito.core.chain.ledger import Ledger
from p2p_dubito.core.seat.perspective import Perspective
from p2p_dubito.rules.events import Event


class Story:
    """The events up to `node`, the hand there, and how many messages of each kind were checked."""

    def __init__(self, ledger: Ledger, perspective: Perspective) -> None:
        self._ledger = ledger
        self._perspective = perspective
        self._restart()

    def _restart(self) -> None:
        self.node = self._ledger.path[0]
        self.events: tuple[Event, ...] = ()
        self.hand: tuple[str, ...] = ()
        self.verified: Counter[str] = Counter()

    def catch_up(self) -> None:
        if not self._ledger.on_path(self.node):
            self._restart()  # only a spectator or a removed seat can have followed a dropped branch
        events: list[Event] = []
        for node in self._ledger.path[self.node.depth + 1 :]:
            events += self._perspective.events(node.state, self._ledger.me)
            self.verified.update(message.kind for message in node.messages)
        before, self.node, me = self.node.state, self._ledger.head, self._ledger.me
        self.events += tuple(events)
        if me is not None and (before.board is None or before.hands[me] is not self.node.state.hands[me]):
            self.hand = self._perspective.hand(self.node.state, me)
