"""A stand-in table for tests of the network layer."""

import os

import trio

from p2p_dubito.crypto.signing import SigningKey
from p2p_dubito.net.channel.listing import TableInfo
from p2p_dubito.net.channel.server import serve
from p2p_dubito.net.channel.tls import TlsCredentials
from p2p_dubito.net.channel.transport import MemoryNetwork


def new_key(seed=None):
    return SigningKey(seed or os.urandom(32))


async def serve_as(listener, key, handler, **options):
    await serve(listener, TlsCredentials(), lambda hello: key, handler, **options)


class EchoTable:
    """Sends every frame back, and remembers the channels that reached its handler."""

    def __init__(self, name="Kitchen", game=None, seed=None):
        self.name = name
        self.game = game
        self.identity = new_key(seed)
        self.key = self.identity.public
        self.channels = []
        self.probes = 0

    async def open(self, nursery, network, code=None):
        self.listener = await network.listen()
        self.addresses = self.listener.addresses()
        nursery.start_soon(self._serve, code)
        return self

    async def _serve(self, code):
        async with self.listener:
            await serve_as(self.listener, self.identity, self.handle, describe=self.describe, code=code)

    def describe(self):
        self.probes += 1
        return TableInfo(self.name, ("Anna",), 4, {"doubt_time": 3}, False, True, self.game)

    async def handle(self, channel):
        self.channels.append(channel)
        while True:
            await channel.send(await channel.receive())


class WithBlackHoles(MemoryNetwork):
    """Calls to the host "hole" are never answered."""

    swallowed = most_swallowed = 0

    async def dial(self, address):
        if address.host == "hole":
            self.swallowed += 1
            self.most_swallowed = max(self.most_swallowed, self.swallowed)
            try:
                await trio.sleep_forever()
            finally:
                self.swallowed -= 1
        return await super().dial(address)
