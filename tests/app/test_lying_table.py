"""A host or a guest that lies in the table protocol changes no signature, name or score."""

import gzip
import json
import random

import pytest
import trio
from msgspec.structs import replace

from p2p_dubito.app.standings import GameRecord
from p2p_dubito.cheats import game as staged
from p2p_dubito.core.chain.ledger import Ledger
from p2p_dubito.core.chain.transcript import messages_in, transcript
from p2p_dubito.crypto.signing import SigningKey
from p2p_dubito.net import frames
from p2p_dubito.net.channel.transport import MEMORY_HOST, Address
from p2p_dubito.net.table import deals
from p2p_dubito.net.table.frames import Deal, Goodbye, Said
from p2p_dubito.net.table.vouchers import vouch
from p2p_dubito.rules.house import Rules
from tests.app.test_fair_start import with_player
from tests.app.test_lobby import host, join
from tests.support.games import Game
from tests.support.parlour import SMALL, evening, next_game, open_parlour, play_out, states, until


def send(screen, frame):
    """To every other computer, past this one's honest code."""
    links = screen.table.membership._links
    for computer in links.open:
        links.send(computer, frame if isinstance(frame, bytes) else frames.encode(frame))


def renamed(roster, old, new):
    members = tuple(replace(each, name=new) if each.name == old else each for each in roster.members)
    return replace(roster, members=members)


SWAPS = {
    "rules": lambda roster: replace(roster, settings=replace(SMALL, rules=Rules.preset("fun"))),
    "grace": lambda roster: replace(roster, settings=replace(SMALL, grace_ms=1000)),
    "table": lambda roster: replace(roster, name="Another"),
    "own name": lambda roster: renamed(roster, "Bea", "Mino"),
    "another's name": lambda roster: renamed(roster, "Ada", "Mino"),
    "none": lambda roster: roster,
}


@pytest.mark.parametrize("swap", SWAPS)
async def test_a_guest_signs_only_the_deal_that_it_was_shown(no_threads, autojump_clock, swap):
    async with open_parlour() as parlour:
        ada, bea, _ = await host(parlour), await join(parlour, "Bea"), await join(parlour, "Ciro")
        membership, roster = ada.table.membership, SWAPS[swap](ada.table.roster)
        terms = deals.terms_of(roster.settings)
        presences = {key: replace(each, terms=terms) for key, each in membership._presences.items()}
        membership.step = lambda: None
        send(ada, deals.dealt(roster, presences, {}))
        await trio.sleep(1)
        assert bool(bea.person.game) == (swap == "none")
        assert (bea.view.notice is None) == (swap == "none")


async def test_a_guest_is_not_renamed_even_openly(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada, bea, _ = await host(parlour), await join(parlour, "Bea"), await join(parlour, "Ciro")
        membership, roster = ada.table.membership, renamed(ada.table.roster, "Bea", "Mino")
        membership.step = lambda: None
        send(ada, roster)
        await trio.sleep(10)
        send(ada, deals.dealt(roster, membership._presences, {}))
        assert "Mino" in str((await until(bea, lambda view: view.notice)).notice) and not bea.person.game


async def test_somebody_who_sits_out_is_not_dealt_in(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada, bea, _ = await host(parlour), await join(parlour, "Bea"), await join(parlour, "Ciro")
        membership = ada.table.membership
        deal = deals.dealt(ada.table.roster, membership._presences, {})
        bea.sit_out()
        await trio.sleep(5)
        membership.step = lambda: None
        send(ada, deal)
        assert (await until(bea, lambda view: view.notice)).stage == "lobby" and not bea.person.game


async def test_a_guest_cannot_make_itself_the_host(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada, bea, ciro = await host(parlour), await join(parlour, "Bea"), await join(parlour, "Ciro")
        membership = bea.table.membership
        membership.step = lambda: None
        send(bea, replace(membership._presences[membership.me], host=membership.me))
        send(bea, replace(bea.table.roster, host=membership.me, name="Mine now"))
        await trio.sleep(60)
        assert {(screen.view.host, screen.view.table) for screen in (ada, ciro)} == {("Ada", "Ada")}


async def test_nobody_can_claim_anothers_person_or_seat(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada, bea, ciro = await host(parlour), await join(parlour, "Bea"), await join(parlour, "Ciro")
        membership = bea.table.membership
        own, stolen = bea.person.entry, ciro.person.entry
        for entry in (stolen, replace(own, seat=stolen.seat)):
            send(bea, replace(membership._presences[membership.me], people=(entry,)))
            await trio.sleep(0.1)
            seats = [member.seat for member in ada.table.roster.members]
            assert seats.count(stolen.seat) == 1 and ada.table.member(stolen.key).computer != membership.me
            await trio.sleep(5)


async def test_chat_cannot_be_forged_or_replayed(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada, bea, ciro = await host(parlour), await join(parlour, "Bea"), await join(parlour, "Ciro")
        bea.say("ciao")
        await until(ada, lambda view: view.chat)
        (said,) = ada.table.talk.chat.history()
        for forged in (
            said,
            replace(said, number=said.number + 1),
            replace(said, number=2**50, text="I fold"),
        ):
            send(ada, forged)
        send(ada, Said(person=said.person, number=2**51, kind="said", text="unsigned"))
        await trio.sleep(1)
        assert [line.text for line in ciro.view.chat] == ["ciao"]


async def test_unknown_frames_and_keys_are_ignored(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada, bea = await host(parlour), await join(parlour, "Bea")
        link = ada.table.membership._links.open[bea.table.membership.me]
        said = frames.encode(bea.table.talk.chat.sign(bea.person.key, "said", "ciao"))
        send(bea, b'{"type":"fireworks","colour":"red"}')
        send(bea, said[:-1] + b',"font":"large"}')
        await until(ada, lambda view: view.chat, seconds=1)
        assert not link.closed.is_set()


@pytest.mark.parametrize("vouched", [False, True])
async def test_a_guests_invented_game_counts_nowhere_else(no_threads, autojump_clock, monkeypatch, vouched):
    async with open_parlour() as parlour:
        ada, bea, ciro = screens = await evening(parlour, 3)
        await play_out(*screens)
        before = (await until(ciro, lambda view: view.standings)).standings
        charter, secrets = staged.make_charter(random.Random(0), 3, SMALL)
        charter = with_player(0, nonce=bea.person.id)(charter)
        monkeypatch.setattr(staged, "make_charter", lambda *arguments: (charter, secrets))
        table, invented = bea.table, Game(players=3).run()
        own = vouch(table.stored.id, table.membership.me, bea.person.key, invented.seats[0].key)
        data = invented.transcript()
        await table.scores.keep(GameRecord.read(data), data, (own if vouched else None, None, None))
        await trio.sleep(10)
        for screen in (ada, ciro):
            assert (screen.view.standings, screen.view.standings_differ) == (before, ("Bea",))


async def test_a_host_cannot_hide_a_game_from_a_latecomer(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada, bea, _ = screens = await evening(parlour, 3)
        await play_out(*screens)
        await next_game(*screens)
        await play_out(*screens)
        await trio.sleep(1)
        hidden, kept = ada.table.roster.games
        del ada.table.scores._kept[hidden]
        ada.table.scores.offer = lambda *arguments: trio.sleep_forever()
        ada.table.membership.change(replace(ada.table.roster, games=(kept,)))
        late = await join(parlour, "Dino")
        await until(late, lambda view: view.standings == bea.view.standings, seconds=60)
        assert states(late.view)["Dino"] == "ready"


async def test_a_loser_cannot_wipe_a_result_from_a_latecomers_standings(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada, bea, _ = screens = await evening(parlour, 3)
        await play_out(*screens)
        seat, path = bea.person.seat, bea.table.scores.path(bea.table.game.id)
        ledger = Ledger(seat.participant.charter, None)
        first = next(each for each in messages_in(path.read_bytes()) if each.seat == seat.number)
        ledger.add(replace(first, step=9999).signed(seat.key, ledger.charter.game))
        path.write_bytes(transcript(ledger))
        parlour.split({"Bea", "Dino"})
        late = await (await parlour.computer("Dino")).join(Address(MEMORY_HOST, bea.table.stored.port))
        assert not any(row.wins for row in (await until(late, lambda view: view.standings)).standings)
        parlour.split(set())
        await until(late, lambda view: view.standings == ada.view.standings, seconds=60)


async def test_a_game_is_taken_only_in_the_form_that_a_seat_can_catch_up_from(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada, *_ = screens = await evening(parlour, 3)
        await play_out(*screens)
        game = ada.table.game
        data = ada.table.scores.path(game.id).read_bytes()
        forms = [data, gzip.compress(data), data.replace(b',"body"', b',\n"body"'), data.replace(b"\n", b" ")]
        taken = [await ada.table.scores.offer(game.id, form, game.deal.vouchers) for form in forms]
        assert taken == [True, False, False, False]


async def go_home_after(parlour, ada, last_roster):
    for frame in (last_roster, Goodbye()):
        send(ada, frame)
        await trio.sleep(1)
    await parlour.crash("Ada")


POISONS = {
    "no charter": lambda roster: roster["deal"].update(charter={}),
    "no players": lambda roster: roster["deal"]["charter"].update(players=[True]),
    "no vouchers": lambda roster: roster["deal"].update(vouchers=[]),
    "no games": lambda roster: roster.update(games=[], deal=None),
    "impossible times": lambda roster: roster["settings"].update(turn_ms=-1),
    "impossible rules": lambda roster: roster["settings"]["rules"].update(deck="italian", jokers=True),
}


@pytest.mark.parametrize("poison", POISONS)
async def test_a_hosts_last_roster_cannot_stop_those_who_carry_on(no_threads, autojump_clock, poison):
    async with open_parlour() as parlour:
        ada = await host(parlour)
        others = [await join(parlour, name) for name in ("Bea", "Ciro", "Dino")]
        membership = ada.table.membership
        membership.step = lambda: None
        roster = json.loads(frames.encode(deals.dealt(ada.table.roster, membership._presences, {})))
        POISONS[poison](roster)
        await go_home_after(parlour, ada, json.dumps(roster).encode())
        if (await until(others[0], lambda view: view.hosting, seconds=60)).can_start:
            others[0].start()
        assert len((await until(others[1], lambda view: view.hand, seconds=60)).players) == 3


def described(members):
    return [(each.key, each.name, each.kind, each.computer, each.old) for each in members]


def misdescribed(**lies):
    def lie(roster):
        members = (replace(m, played=True, **lies) if m.name == "Ciro" else m for m in roster.members)
        return replace(roster, members=tuple(members))

    return lie


@pytest.mark.parametrize(
    "lie",
    [
        misdescribed(computer="a" * 64),
        misdescribed(name="Mino"),
        misdescribed(kind="bot"),
        misdescribed(old=True),
        lambda roster: renamed(roster, "Dino 2", "Dino"),
    ],
    ids=["computer", "name", "kind", "old", "one name twice"],
)
async def test_a_new_host_corrects_what_the_last_said_of_people(no_threads, autojump_clock, lie):
    async with open_parlour() as parlour:
        ada = await host(parlour)
        bea, *_ = [await join(parlour, name) for name in ("Bea", "Ciro", "Dino")]
        token, _ = bea.table.phones.lend("Dino")
        bea.table.phones.note_phone(token, connected=True)
        await trio.sleep(1)
        ada.table.membership.step = lambda: None
        true = described(ada.table.roster.members)
        await go_home_after(parlour, ada, lie(ada.table.roster))
        await until(bea, lambda view: view.hosting and view.can_start, seconds=60)
        here = (each for each in bea.table.roster.members if each.state == "ready")
        assert described(here) == true[1:]
        bea.start()
        assert len((await until(bea, lambda view: view.hand, seconds=60)).players) == 4


async def test_a_new_host_does_not_wait_for_a_game_between_invented_phones(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada = await host(parlour)
        bea, *_ = [await join(parlour, name) for name in ("Bea", "Ciro", "Dino")]
        ada.table.membership.step = lambda: None
        roster = ada.table.roster
        keys = {name: SigningKey(name.encode() * 8).public.hex() for name in ("Mino", "Nina")}
        phone = replace(bea.table.member(bea.person.id), kind="phone", old=True, played=True)
        phones = [replace(phone, name=name, key=key, seat=key) for name, key in keys.items()]
        charter = deals.draft(roster, phones)
        deal = Deal(frames.plain(charter), ((), ()), (None, None))
        members, games = (*roster.members, *phones), (charter.game.hex(),)
        await go_home_after(
            parlour, ada, replace(roster, members=members, games=games, deal=deal, running=True)
        )
        assert len((await until(bea, lambda view: view.hand, seconds=60)).players) == 3


async def test_a_guest_cannot_spoil_the_deal_by_giving_two_people_one_seat_key(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada, bea = await host(parlour), await join(parlour, "Bea")
        membership, own, twin = bea.table.membership, bea.person.entry, SigningKey(bytes(32))
        membership.step = lambda: None
        voucher = vouch(bea.table.stored.id, membership.me, twin, bea.person.seat_key)
        people = (own, replace(own, key=twin.public.hex(), name="Ciro", voucher=voucher))
        send(bea, replace(membership._presences[membership.me], people=people))
        assert not (await until(ada, lambda view: len(view.people) == 3)).can_start


async def test_a_host_cannot_turn_anybody_out_of_a_game(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada, bea = await host(parlour), await join(parlour, "Bea")
        _, phone = bea.table.phones.lend("Ciro")
        await until(ada, lambda view: view.can_start)
        ada.start()
        await until(phone, lambda view: view.hand)
        membership, roster = ada.table.membership, ada.table.roster
        membership.step = lambda: None
        members = tuple(replace(each, state="turned-away") for each in roster.members)
        send(ada, replace(roster, members=members))
        send(ada, frames.Refuse("turned-away"))
        await trio.sleep(5)
        assert not any(player.gone for player in ada.view.players)
        assert (await play_out(ada, bea, phone))[0].ending.kind == "won"
        assert (await until(phone, lambda view: view.closed)).ending
