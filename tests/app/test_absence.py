"""Leaving, falling silent and coming back."""

import errno
import os
import stat
import sys
from pathlib import Path

import pytest
import trio

from p2p_dubito import audit_transcript
from p2p_dubito.core.seat.secrets import SeatSecrets
from p2p_dubito.rules import events as ev
from p2p_dubito.storage.journal import JournalError, SeatTaken
from tests.support.parlour import PORT, TABLE, in_turn_order, open_parlour, over, play_any, play_out, until


def name(screen):
    return screen.view.players[screen.view.me].name


def removals(view):
    return [event for event in view.events if isinstance(event, ev.Removed)]


def one_valid_transcript(views):
    copies = {Path(view.transcript).read_bytes() for view in views}
    return len(copies) == 1 and audit_transcript(copies.pop()).verdict == "valid"


async def test_quitting_tells_the_table_at_once(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        host, *others = await parlour.table()
        began = trio.current_time()
        await host.leave()
        view = await until(others[0], removals)
        assert trio.current_time() - began < 0.5
        assert removals(view) == [ev.Removed(0, left=True)]
        assert one_valid_transcript(await play_out(*others))
    assert host.view.ending.kind == "left"
    assert audit_transcript(host.view.transcript).verdict == "unfinished"
    assert "Ada" not in [saved.name for saved in parlour.home.resumable()]


async def test_two_players_cannot_go_on_and_get_no_winner(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        ada, bea, *others = await parlour.table()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(ada.leave)
            nursery.start_soon(bea.leave)
        views = await over(*others)
    assert {(view.ending.kind, view.ending.winner) for view in views} == {("abandoned", None)}


async def test_a_silent_seat_is_removed_after_the_grace_and_told_on_its_return(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        first, *others = in_turn_order(await parlour.table())
        await parlour.crash(name(first))
        view = await until(others[0], lambda view: not view.players[first.view.me].online)
        assert (view.waiting.seats, view.waiting.until - view.waiting.since) == ((first.view.me,), 120)
        await until(others[0], removals)
        assert trio.current_time() == pytest.approx(view.waiting.until, abs=1)
        returned = await until(await parlour.resume(name(first)), lambda view: view.out_of_game)
        assert returned.out_of_game == "removed"
        assert one_valid_transcript(await play_out(*others))


async def test_a_seat_that_owes_nothing_still_gets_its_grace(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        first, second, third, fourth, fifth = in_turn_order(await parlour.table(5))
        await parlour.crash(name(fourth))
        await fifth.leave()
        await trio.sleep(100)
        assert (second.view.waiting.task, second.view.waiting.seats) == ("return", (fourth.view.me,))
        fourth = await parlour.resume(name(fourth))
        assert removals(await until(second, removals)) == [ev.Removed(fifth.view.me, left=True)]
        assert one_valid_transcript(await play_out(first, second, third, fourth))


async def test_half_a_table_waits_for_as_long_as_it_takes(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        first, second, *others = in_turn_order(await parlour.table())
        await parlour.crash(name(first), name(second))
        await trio.sleep(200)
        view = others[0].view
        assert (set(view.waiting.seats), view.waiting.until) == ({first.view.me, second.view.me}, None)
        assert not removals(view)


async def test_a_whole_table_that_died_comes_back_with_the_same_hands(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        screens = in_turn_order(await parlour.table())
        play_any(screens[0])
        await until(screens[2], lambda view: view.can_doubt)
        screens[2].doubt(1)
        await trio.sleep(1)
        before = [(screen.view.hand, screen.view.events) for screen in screens]
        await parlour.crash(*map(name, screens))
        await trio.sleep(3600)
        screens = [await parlour.resume(name(screen)) for screen in screens]
        assert [(screen.view.hand, screen.view.events) for screen in screens] == before
        assert one_valid_transcript(await play_out(*screens))


async def test_a_seat_that_returns_on_another_port_is_found(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        _, *others = await parlour.table(3)
        await parlour.crash("Ada")
        await parlour.network.listen(4000)
        assert one_valid_transcript(await play_out(await parlour.resume("Ada"), *others))


async def test_resuming_practice_brings_the_bots_back(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        screen = await (await parlour.computer("Ada", pause=5)).practice(seats=3)
        hand = (await until(screen, lambda view: view.hand)).hand
        await parlour.crash("Ada")
        assert [saved.name for saved in parlour.home.resumable()] == ["Ada"]
        screen = await parlour.resume("Ada", pause=5)
        assert screen.view.hand == hand
        await until(screen, lambda view: view.can_play and all(player.online for player in view.players))


@pytest.mark.parametrize("lost", [1, 200])
async def test_a_torn_journal_never_makes_a_seat_sign_twice(no_threads, autojump_clock, lost):
    async with open_parlour() as parlour:
        first, *others = in_turn_order(await parlour.table(3))
        play_any(first)
        await until(others[0], lambda view: view.claim)
        await parlour.crash(name(first))
        (saved,) = parlour.home.resumable()
        os.truncate(saved.path, saved.path.stat().st_size - lost)
        first = await parlour.resume(name(first))
        assert first.view.can_play  # it has forgotten its play, and the player now chooses another
        assert one_valid_transcript(await play_out(first, *others))


async def test_a_journal_is_private_locked_and_refused_when_damaged(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        await parlour.table(3)
        path = min(parlour.home.journals.glob("*.jsonl"))
        computer, saved = await parlour.computer("Mino"), parlour.home.saved_seat(path)
        assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600
        assert computer.resumable() == []
        with pytest.raises(SeatTaken):
            await computer.resume(saved)
        await parlour.crash("Ada")
        damaged = path.read_bytes().replace(b'"kind"', b'"kin', 1)
        path.write_bytes(damaged)
        with pytest.raises(JournalError, match="is damaged"):
            await computer.resume(saved)
        assert path.read_bytes() == damaged


async def test_a_full_disk_stops_a_seat_before_it_sends(no_threads, autojump_clock, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    async with open_parlour() as parlour:
        first, *others = in_turn_order(await parlour.table(3))
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            play_any(first)
            (view,) = await over(first)
        assert "No space left" in str(view.ending.reason) and "dubito resume" in str(view.ending.reason)
        await trio.sleep(30)
        assert [other.view.claim for other in others] == [None, None]
        assert one_valid_transcript(await play_out(await parlour.resume(name(first)), *others))


async def test_a_failed_deal_is_void_and_names_who_held_it_up(no_threads, autojump_clock, monkeypatch):
    def stall(seat, state):
        if seat.number == 2:
            raise JournalError("gone")
        return deal(seat, state)

    deal = SeatSecrets._deal
    monkeypatch.setattr(SeatSecrets, "_deal", stall)
    async with open_parlour() as parlour:
        ada = await (await parlour.computer("Ada")).host(seats=4, port=PORT)
        for name in ("Bea", "Ciro", "Dino"):
            await (await parlour.computer(name)).join(TABLE)
        (view,) = await over(ada)
    assert (view.ending.kind, view.ending.seats, view.hand) == ("void", (2,), ())
    assert audit_transcript(view.transcript).verdict == "unfinished"
