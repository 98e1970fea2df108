"""One computer's part in the table protocol: its links, whom it follows, and hosting when it must."""

import logging
import math
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple, NoReturn

import trio
from msgspec.structs import replace

from p2p_dubito.errors import DubitoError
from p2p_dubito.net import frames
from p2p_dubito.net.background import first_of
from p2p_dubito.net.change_signal import ChangeSignal
from p2p_dubito.net.channel.channel import Channel
from p2p_dubito.net.channel.kept_alive import KeptAliveChannel
from p2p_dubito.net.channel.transport import Address
from p2p_dubito.net.dispatcher import Dispatcher
from p2p_dubito.net.links import COURTESY, Links
from p2p_dubito.net.lobby.guest import refusal
from p2p_dubito.net.lobby.start_check import SettingsWatch
from p2p_dubito.net.table import deals, succession
from p2p_dubito.net.table.chat import Chat
from p2p_dubito.net.table.exchange import Exchange, RecordStore
from p2p_dubito.net.table.frames import AT_TABLE, Entry, Frame, Goodbye, Presence, Roster, Said
from p2p_dubito.net.table.old_guests import OldGuests
from p2p_dubito.net.table.roster import is_barred, is_sound, is_turned_away, revise
from p2p_dubito.net.table.vouchers import is_vouched
from p2p_dubito.net.token_bucket import TokenBucket

MAX_LINKS = 32
GIVE_UP_TIME = 30.0  # for a host to return, where this computer may not take its place

_FRAMES_PER_SECOND, _FRAME_BURST = 50, 300

_log = logging.getLogger(__name__)


class Declaration(NamedTuple):
    """What the application says of this computer, whenever it is asked."""

    people: tuple[Entry, ...]
    readers: bool  # whether somebody here needs time to read a changed rule
    may_host: bool
    staying: bool
    over: bool  # the latest game has been seen to end
    reached: Collection[str]  # the seat keys in reach in that game


class Membership:
    """`on_roster` is given the roster from before each change, and `on_change` hears of all else."""

    def __init__(
        self,
        dispatcher: Dispatcher,
        roster: Roster,
        chat: Chat,
        records: RecordStore,
        declaration: Callable[[], Declaration],
        on_roster: Callable[[Roster], None],
        on_change: Callable[[], None],
    ) -> None:
        self.me = dispatcher.key.public.hex()
        self.roster = roster
        self.host = roster.host  # whom this computer follows; it may be out of reach
        self.terms = deals.terms_of(roster.settings)
        self.stranded: Literal["closed", "lost"] | None = None  # there is no host, and will be none
        self.refusal: DubitoError | None = None  # from the host
        self.inherited = False  # whether it took the table over from another computer
        self.old_guests = OldGuests(self.refresh)
        self.timer = deals.DealTimer()
        self._dispatcher = dispatcher
        self._chat = chat
        self._records = records
        self._declaration = declaration
        self._on_roster = on_roster
        self._on_change = on_change
        self._links = Links(self.me, self._dial, self._hello, self._serve)
        self._presences: dict[str, Presence] = {}  # of the computers in reach, and this one
        self._rosters: dict[str, Roster] = {}  # the latest from each that claims to host
        self._new_links: set[str] = set()  # on which no roster has been adopted yet
        self._exchanges: dict[str, Exchange] = {}
        self._fetching: set[str] = set()
        self._gone: set[str] = set()
        self._settings = SettingsWatch(roster.settings)
        self._lost_at: float | None = None
        self._wake = ChangeSignal()
        self._wake_at = math.inf

    @property
    def hosting(self) -> bool:
        return self.host == self.me

    @property
    def has_host(self) -> bool:
        return self.hosting or succession.is_hosting(self.host, self._presences)

    @property
    def alone(self) -> bool:
        return self._presences.keys() <= {self.me}

    def disagreeing(self) -> list[str]:
        """The computers that count a game which this one could not verify."""
        return [computer for computer, exchange in self._exchanges.items() if exchange.refused]

    def addresses_of(self, computer: str) -> list[Address]:
        own_word = self._presences[computer].addresses if computer in self._presences else ()
        listed = (
            text for place in self.roster.places if place.computer == computer for text in place.addresses
        )
        return frames.read_addresses([*own_word, *listed])

    def refresh(self) -> None:
        """Something that `declaration` or the record store would report has changed."""
        self._wake.notify()

    def change(self, roster: Roster) -> None:
        """As the host, put this roster in place of the present one."""
        self._adopt(roster)
        self.step()

    def take_over(self) -> None:
        # The number of seats was the wish of whoever opened the table, and goes home with them.
        seats = None if self.host in self._gone else self.roster.seats
        _log.info("This computer is now the host")
        self.inherited |= self.roster.host != self.me
        self.host = self.me
        self._adopt(replace(self.roster, host=self.me, seats=seats))

    def say(self, said: Said, source: str = "") -> None:
        if self._chat.hear(said, self.roster, trio.current_time()):
            self._broadcast(said, but=source)
            self._on_change()

    async def run(self) -> NoReturn:
        known = {place.computer for place in self.roster.places}

        def pause(computer: str) -> float:
            """Whoever comes later dials first, since nobody else knows of them yet."""
            return 0 if computer in known else COURTESY

        async with trio.open_nursery() as nursery:
            while True:
                woken = self._wake.next
                self.step()
                here = {member.computer for member in self.roster.members if member.here and not member.old}
                self._links.keep(nursery, here - self._gone - {self.me}, pause)
                with trio.move_on_at(self._wake_at):
                    await woken.wait()

    async def attend(self, channel: Channel, hello: frames.Enter) -> str | None:
        """Serve a computer that has dialled. Returns why not, if it is refused."""
        roster, computer = self.roster, channel.peer_key.hex()
        if self.hosting and is_barred(roster, computer, channel.peer_host, hello.name):
            return "turned-away"
        if not hello.evening:  # a newcomer, who only asks what there is
            await channel.send(frames.encode(roster))
        elif hello.evening != roster.evening or computer == self.me:
            return "closed"
        elif len(self._links.open) >= MAX_LINKS and computer not in (
            place.computer for place in roster.places
        ):
            return "full"
        else:
            await self._links.attend(computer, channel)
        return None

    async def leave(self) -> None:
        self._broadcast(Goodbye())
        self._gone.add(self.me)
        await self.old_guests.close()
        await self._links.hang_up()

    def step(self) -> None:
        """Bring everything up to date, and work out when that is next due."""
        if self.me in self._gone:
            return
        now, declaration, self._wake_at = trio.current_time(), self._declaration(), math.inf
        before = self.host, self.stranded, self._lost_at
        self._declare(declaration, now)
        self._choose_host(declaration, now)
        if self.hosting:
            self._declare(declaration := self._declaration(), now)
            self._host(declaration, now)
        elif (roster := self._rosters.pop(self.host, None)) is not None:
            if self.host in self._new_links:
                # A deal must match the roster before it. Whatever was sent during an outage is lost, and
                # an honest host's deal must not be refused for that.
                self._new_links.discard(self.host)
                self._adopt(replace(self.roster, members=roster.members))
            self._adopt(roster)
        self._declare(self._declaration(), now)
        for exchange in self._exchanges.values():
            exchange.tell()
        if before != (self.host, self.stranded, self._lost_at):
            self._on_change()

    def _is_due(self, time: float, now: float) -> bool:
        if time > now:
            self._wake_at = min(self._wake_at, time)
        return time <= now

    def _declare(self, declaration: Declaration, now: float) -> None:
        if not (declaration.readers or self.old_guests.seated) or self._is_due(self._settings.read_at, now):
            self.terms = deals.terms_of(self.roster.settings)
        presence = Presence(
            people=declaration.people,
            addresses=frames.write_addresses(self._dispatcher.addresses()),
            host=self.host,
            terms=self.terms,
            may_host=declaration.may_host,
            staying=declaration.staying,
        )
        if presence != self._presences.get(self.me):
            self._presences[self.me] = presence
            self._broadcast(presence)

    def _choose_host(self, declaration: Declaration, now: float) -> None:
        order = list(dict.fromkeys([*(place.computer for place in self.roster.places), self.me]))
        best = succession.best_claim(order, self._presences)
        if self.has_host:
            self.host, self._lost_at, self.stranded = best or self.host, None, None
            return
        lost_at = self._lost_at = now if self._lost_at is None else self._lost_at
        # A host that is merely out of reach may be back in a moment.
        settled = self.host in self._gone or self.host in self._presences or not self.host
        vacant_at = lost_at + (0 if settled else succession.HANDOVER_TIME)
        if not self._is_due(vacant_at, now):
            return
        others = {each.computer for each in self.roster.members if each.here and not each.old} - self._gone
        missed = any(presence.host == self.me for presence in self._presences.values())
        # A computer that has just restarted does not know yet whether somebody else has taken over.
        unsure = succession.HANDOVER_TIME if not self.host and others - {self.me} and not missed else 0
        turn = 0 if missed else succession.turn_to_host(self.me, order, self._presences)
        if best:
            self.host, self._lost_at = best, None
        elif declaration.may_host and self._is_due(vacant_at + unsure + turn, now):
            self.take_over()
            self._lost_at = None
        elif not declaration.may_host:
            hopeless = all(each in self._presences and not self._presences[each].may_host for each in others)
            if self.host in self._gone and hopeless:
                self.stranded = "closed"
            elif self._is_due(lost_at + GIVE_UP_TIME, now):
                self.stranded = "lost"

    def _host(self, declaration: Declaration, now: float) -> None:
        presences = self._presences | self.old_guests.presences(self.terms)
        roster = revise(
            self.roster, presences, gone=self._gone, over=declaration.over, reached=declaration.reached
        )
        due = self.timer.due(roster, presences, now)
        self._adopt(replace(roster, dealing_soon=now < due and (due < math.inf or self.timer.asked)))
        self.old_guests.show(self.roster)
        for computer, link in self._links.open.items():
            if is_turned_away(roster, computer):
                link.finish()
        if self._is_due(due, now):
            self.timer = deals.DealTimer()
            roster = deals.dealt(self.roster, presences, self.old_guests.nonces)
            self.old_guests.start(roster)
            self._adopt(roster)
            self.refresh()

    def _adopt(self, roster: Roster) -> None:
        if roster == self.roster:
            return
        before, self.roster = self.roster, roster
        self._settings.see(roster.settings, trio.current_time())
        if self.hosting:
            self._broadcast(roster)
        self._on_roster(before)

    def _broadcast(self, frame: Frame, but: str = "") -> None:
        data = frames.encode(frame) if self._links.open else b""
        for computer in self._links.open.keys() - {but}:
            self._links.send(computer, data)

    async def _dial(self, computer: str, retry: bool) -> Channel:
        dispatcher, key = self._dispatcher, bytes.fromhex(computer)
        addresses = [*self.addresses_of(computer), *(dispatcher.look_up(key) if retry else ())]
        return await dispatcher.dial(dispatcher.key, key, addresses, with_code=True)

    def _hello(self) -> bytes:
        owner = next((entry.name for entry in self._declaration().people if entry.kind == "owner"), "")
        return frames.encode(frames.Enter(self.roster.evening, owner))

    async def _serve(self, computer: str, link: KeptAliveChannel) -> None:
        def send(frame: Frame) -> None:
            link.send(frames.encode(frame))

        async def on_frame(data: bytes) -> None:
            with suppress(frames.UnknownFrame):
                await self._hear(computer, link.channel, frames.decode(data, AT_TABLE), exchange)
            if debt := rate.charge(1, trio.current_time()):
                await trio.sleep(debt)

        rate = TokenBucket(_FRAMES_PER_SECOND, _FRAME_BURST)
        exchange = self._exchanges[computer] = Exchange(self._records, self._fetching, send)
        self._gone.discard(computer)
        self._new_links.add(computer)
        self.step()
        greeting: Sequence[Frame] = [self._presences[self.me], *([self.roster] if self.hosting else [])]
        for frame in (*greeting, *self._chat.history()):
            send(frame)
        try:
            await first_of(lambda: link.run(on_frame), lambda: exchange.run(self._on_change))
        finally:
            if self._exchanges.get(computer) is exchange:
                del self._exchanges[computer]
                self._presences.pop(computer, None)
                self._rosters.pop(computer, None)
                self._new_links.discard(computer)
                self.refresh()

    async def _hear(self, computer: str, channel: Channel, frame: Frame, exchange: Exchange) -> None:
        evening = self.roster.evening
        match frame:
            case Presence():
                for entry in frame.people:
                    voucher = entry.voucher
                    if not (
                        voucher
                        and voucher.computer == computer
                        and is_vouched(evening, entry.key, entry.seat, voucher)
                    ):
                        raise frames.BadFrame
                seen = frames.read_addresses(frame.addresses, channel.peer_host)
                reached = frames.write_addresses([channel.address, *seen] if channel.address else seen)
                self._presences[computer] = replace(frame, addresses=reached)
            case Roster():
                if (frame.evening, frame.host) != (evening, computer) or not is_sound(frame):
                    raise frames.BadFrame
                self._rosters[computer] = frame
            case Said():
                self.say(frame, computer)
                return
            case Goodbye():
                self._presences.pop(computer, None)
                self._gone &= {self.me, *(place.computer for place in self.roster.places)}
                self._gone.add(computer)
            case frames.Refuse():
                if computer == self.host:
                    self.refusal = refusal(frame.why)
                    self._on_change()
            case _:
                await exchange.hear(frame)
                return
        self.step()  # at once, so that no roster is skipped
        self.refresh()
