"""Real tables behind each kind of page, with no browser: what each may ask, and what each is sent."""

import json
import math
import typing

import msgspec
import pytest
import trio

from p2p_dubito.app.screen import NotAllowed
from p2p_dubito.errors import DubitoError
from p2p_dubito.i18n import Language
from p2p_dubito.net.background import open_background
from p2p_dubito.ui.web import actions as do
from p2p_dubito.ui.web.choices import Preferences
from p2p_dubito.ui.web.owner_page import OwnerPage, SharedPage
from p2p_dubito.ui.web.page_state import table_state
from p2p_dubito.ui.web.phone_page import PhonePage, TelevisionPage, attend_phone
from p2p_dubito.ui.web.phones.seat_requests import MAX_WAITING
from p2p_dubito.ui.web.tab import Tab
from tests.support.parlour import PORT, TABLE, open_parlour, play_out, states, until
from tests.ui.web.stand_in import StandInLending

EXAMPLES = {str: "x", int: 1, bool: True}
FOR_A_SEAT = "play discard doubt pass pause unpause givetime away goonalone say mute ready sitout onlywatch"
ALLOWED = {
    PhonePage: f"{FOR_A_SEAT} leavegame leave sit askforseat review save prefer",
    TelevisionPage: "prefer",
    SharedPage: "start addbot endevening lend handover prefer",
}


class Browser:
    """Both ends of a page's channel. It keeps the state as the page's script would."""

    def __init__(self):
        self._requests, self._inbox = trio.open_memory_channel(math.inf)
        self.state, self.received, self.token, self._replies = {}, [], None, {}

    async def receive_text(self):
        return await self._inbox.receive()

    async def send_text(self, text):
        self.received.append(message := json.loads(text))
        self.state |= message.get("parts", {})
        self.token = message.get("token", self.token)
        if reply := message.get("reply"):
            self._replies[reply["id"]] = reply

    def send(self, message):
        self._requests.send_nowait(json.dumps(message))

    async def ask(self, kind, **details):
        self.send({"id": (number := len(self._replies)), "action": {"type": kind, **details}})
        await self.sees(lambda _: number in self._replies)
        return self._replies[number]

    async def sees(self, condition):
        with trio.fail_after(100):
            while not (self.state and condition(self.state)):
                await trio.sleep(0.05)


class Laptop:
    """Anna's computer, hosting, with her page and the phones that come."""

    def __init__(self, nursery, computer, screen):
        self._nursery, self.screen, self.lending = nursery, screen, StandInLending()
        self.page = OwnerPage(computer, screen, self.lending)

    def open(self, page):
        self._nursery.start_soon(Tab(page, browser := Browser()).run)
        return browser

    async def phone(self, name=None, **greeting):
        self._nursery.start_soon(attend_phone, self.screen.table, self.lending, browser := Browser())
        browser.send(greeting)
        await browser.sees(bool)
        if name:
            assert "error" not in await browser.ask("sit", name=name)
        return browser

    async def deal(self, *phones):
        self.screen.start()
        for phone in phones:
            await phone.sees(lambda state: state["view"]["hand"])
        await until(self.screen, lambda view: view.hand)


@pytest.fixture
async def laptop(no_threads):
    async with open_parlour() as parlour, open_background() as nursery:
        computer = await parlour.computer("Anna")
        yield Laptop(nursery, computer, await computer.host(port=PORT, code="open sesame"))


def every_action():
    for kind in typing.get_args(do.Action):
        required = [field for field in msgspec.structs.fields(kind) if field.required]
        values = {field.name: EXAMPLES.get(field.type, "x") for field in required}
        yield kind(
            **values
            | {do.Prefer: {"key": "theme"}, do.Change: {"option": "preset", "value": "fun"}}.get(kind, {})
        )


async def refused(page, action):
    try:
        await page.perform(action)
    except DubitoError as error:
        return isinstance(error, NotAllowed)
    return False


@pytest.mark.parametrize("kind", ALLOWED)
async def test_every_action_against_every_kind_of_page(autojump_clock, laptop, kind):
    allowed = set()
    for action in every_action():
        arguments = (laptop.screen.table, laptop.lending, Preferences({}, "en"))
        page = SharedPage(laptop.page) if kind is SharedPage else kind(*arguments)
        if kind is PhonePage:
            await page.perform(do.Sit("Ben"))
        if not await refused(page, action):
            allowed.add(type(action).__name__.lower())
        if kind is PhonePage and page.screen:
            await page.screen.leave()
        assert await refused(page, do.Save("some past game"))
    assert allowed == set(ALLOWED[kind].split())


def cards_in(value):
    """Every string of a message but for the names of the deck's cards, which are the same for all."""
    if isinstance(value, dict):
        return {text for key, each in value.items() if key != "deck" for text in cards_in(each)}
    return {text for each in value for text in cards_in(each)} if isinstance(value, list) else {str(value)}


async def test_no_page_is_sent_a_card_of_anothers_nor_a_phone_anything_of_the_owners(autojump_clock, laptop):
    ben, carla = await laptop.phone("Ben"), await laptop.phone("Carla")
    owner, shared = laptop.open(laptop.page), laptop.open(SharedPage(laptop.page))
    television, stranger = await laptop.phone(shared=True), await laptop.phone()
    await laptop.deal(ben, carla)
    hands = {page: set(page.state["view"]["hand"]) for page in (ben, carla)} | {
        owner: set(laptop.screen.view.hand)
    }
    table = laptop.screen.table
    await play_out(laptop.screen, *(table.phones.lent(phone.token) for phone in (ben, carla)))
    for page in (ben, carla, owner, shared, television):
        await page.sees(lambda state: state["view"]["stage"] == "over")
    for page in (ben, carla, owner, shared, television, stranger):
        assert cards_in(page.received) & set().union(*hands.values()) == hands.get(page, set())
    for page in (ben, television, stranger):
        for private in ("open sesame", str(table.home.path), carla.token):
            assert private not in json.dumps(page.received)
    assert stranger.state["entry"]["computer"] == "Anna"
    assert (await ben.ask("save"))["result"]["text"].startswith("{")


async def test_the_transcript_on_show_is_the_one_that_is_saved(autojump_clock, laptop):
    ben, carla = await laptop.phone("Ben"), await laptop.phone("Carla")
    await laptop.deal(ben, carla)
    screens = [laptop.screen.table.phones.lent(phone.token) for phone in (ben, carla)]
    await play_out(laptop.screen, *screens)
    screens[0].person.stored.transcript = "an earlier game"  # as it is until the seat is done
    assert (await ben.ask("save"))["result"]["name"] == ben.state["view"]["transcript"]


async def test_a_game_that_ends_because_the_host_goes_home_does_not_blame_a_bot(autojump_clock, no_threads):
    async with open_parlour() as parlour:
        host = await (await parlour.computer("Anna")).host(port=PORT, seats=4, bots=2)
        guest = await (await parlour.computer("Ben")).join(TABLE)
        await until(guest, lambda view: view.hand)
        await host.leave()
        view = await until(guest, lambda view: view.ending and states(view)["Anna"] == "gone")
        told = table_state(Language("en", page=True), view)["told"]["went"]
        assert told == "Anna has gone home, and Arlecchino and Colombina played through that computer."


async def test_each_phone_has_its_own_language_and_theme(autojump_clock, laptop):
    ben = await laptop.phone("Ben", language="it-IT", preferences={"theme": "dark", "back": ["?"]})
    carla = await laptop.phone("Carla", language="it-IT")
    await carla.ask("prefer", key="language", value="en")
    assert [(each.state["language"], each.state["preferences"]["theme"]) for each in (ben, carla)] == [
        ("it", "dark"),
        ("en", "system"),
    ]
    assert "language" not in laptop.screen.table.home.preferences()


async def test_a_seat_goes_to_another_phone_only_when_the_owner_agrees(autojump_clock, laptop):
    old, carla, owner = await laptop.phone("Ben"), await laptop.phone("Carla"), laptop.open(laptop.page)
    await laptop.deal(old, carla)
    hand, new = old.state["view"]["hand"], await laptop.phone(" ben")
    assert new.state["entry"]["wanted"] == "Ben"
    for granted in (False, True):
        assert (new.token, new.state["view"]) == (None, None)
        await new.ask("askforseat", asking=True)
        number = new.state["entry"]["number"]
        await owner.sees(
            lambda state, number=number: (
                [(each["name"], each["number"]) for each in state["requests"]] == [("Ben", number)]
            )
        )
        assert "error" in await new.ask("handover", number=number, granted=True)
        await owner.ask("handover", number=number, granted=granted)
        await new.sees(lambda state, granted=granted: state["view"] if granted else state["entry"]["refused"])
    assert new.state["view"]["hand"] == hand
    await old.sees(lambda state: state["view"]["closed"] and not state["view"]["hand"])
    await carla.sees(lambda state: [line["kind"] for line in state["view"]["chat"]] == ["handed-over"])
    assert (await laptop.phone(token=old.token)).state["view"] is None
    assert (await laptop.phone(token=new.token)).state["view"]["hand"] == hand


async def test_only_a_few_phones_can_be_asking_at_once(autojump_clock, laptop):
    _, *others = [await laptop.phone("Ben") for _ in range(MAX_WAITING + 2)]
    replies = [await phone.ask("askforseat", asking=True) for phone in others]
    assert ["error" in reply for reply in replies] == [False] * MAX_WAITING + [True]
    await others[0].ask("askforseat", asking=False)
    assert "error" not in await others[-1].ask("askforseat", asking=True)
