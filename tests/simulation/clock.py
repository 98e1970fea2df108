"""Virtual time."""

import heapq
from itertools import count


class Clock:
    """Runs what is due in order of time, and equals in the order they were asked for."""

    def __init__(self):
        self.now = 0.0
        self._due = []
        self._order = count()

    def at(self, time, action, *arguments):
        heapq.heappush(self._due, (max(time, self.now), next(self._order), action, arguments))

    def after(self, delay, action, *arguments):
        self.at(self.now + delay, action, *arguments)

    def run_for(self, seconds):
        until = self.now + seconds
        while self._due and self._due[0][0] <= until:
            self.now, _, action, arguments = heapq.heappop(self._due)
            action(*arguments)
        self.now = until
