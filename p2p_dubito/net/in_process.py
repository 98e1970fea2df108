"""Seats of one process call each other in memory, so nothing that happens to the LAN can part them."""

from collections import deque

import trio

from p2p_dubito.net.transport import Address, Listener, MemoryNetwork, Network


class InProcessFirst:
    """A network on which a call to one of this process's own listeners never leaves the process."""

    def __init__(self, lan: Network) -> None:
        self._lan = lan
        self._memory = MemoryNetwork()
        self._listeners: set[_DoubleListener] = set()

    async def listen(self, port: int = 0) -> Listener:
        outer = await self._lan.listen(port)
        with trio.CancelScope(shield=True):  # only the caller closes `outer`
            inner = await self._memory.listen(outer.port)
        return _DoubleListener(outer, inner, self._listeners)

    async def dial(self, address: Address) -> trio.abc.Stream:
        own = any(address in listener.given_out for listener in self._listeners)
        return await (self._memory if own else self._lan).dial(address)


class _DoubleListener(Listener):
    """Takes calls from the LAN and from memory. `given_out` keeps addresses that the computer has lost."""

    def __init__(self, outer: Listener, inner: Listener, listeners: set["_DoubleListener"]) -> None:
        self.port = outer.port
        self.given_out: set[Address] = set()
        self._outer = outer
        self._inner = inner
        self._arrived: deque[trio.abc.Stream | OSError] = deque()  # both may answer at once
        self._listeners = listeners
        listeners.add(self)

    def addresses(self) -> list[Address]:
        addresses = self._outer.addresses()
        self.given_out.update(addresses)
        return addresses

    async def accept(self) -> trio.abc.Stream:
        async def take(listener: Listener) -> None:
            try:
                self._arrived.append(await listener.accept())
            except OSError as error:
                self._arrived.append(error)
            nursery.cancel_scope.cancel()

        if not self._arrived:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(take, self._outer)
                nursery.start_soon(take, self._inner)
        if isinstance(arrival := self._arrived.popleft(), OSError):
            raise arrival
        return arrival

    async def aclose(self) -> None:
        self._listeners.discard(self)
        for resource in (self._outer, self._inner, *self._arrived):
            if not isinstance(resource, OSError):
                await trio.aclose_forcefully(resource)
