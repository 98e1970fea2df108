"""Which computer is the host (SPEC 16.5). No I/O, and no clock.

Each computer decides for itself, from what those in its reach declare. Where several claim to host, as
when a split network heals, the one with the most followers stays, and of equals the one that came first.
Followers are counted on each computer's own links, so a claim wins nobody over by being loud.
"""

from collections.abc import Mapping, Sequence

from p2p_dubito.net.table.frames import Presence

HANDOVER_TIME = 5.0


def is_hosting(computer: str, presences: Mapping[str, Presence]) -> bool:
    return computer in presences and presences[computer].host == computer


def best_claim(order: Sequence[str], presences: Mapping[str, Presence]) -> str | None:
    """`order` is the roster's computers by arrival, and `presences` includes this computer's own."""

    def followers(computer: str) -> int:
        return sum(presences[each].host == computer for each in order if each in presences)

    return max((each for each in order if is_hosting(each, presences)), key=followers, default=None)


def turn_to_host(me: str, order: Sequence[str], presences: Mapping[str, Presence]) -> float:
    """How long to wait before filling a vacancy. Each earlier arrival gets its own time to do so first."""
    earlier = order[: order.index(me)] if me in order else order
    return HANDOVER_TIME * sum(each in presences and presences[each].may_host for each in earlier)
