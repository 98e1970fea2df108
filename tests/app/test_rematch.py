"""Offers of a rematch that cross."""

import pytest
import trio

from tests.support.parlour import open_parlour, play_out, until


@pytest.mark.parametrize("seated", [True, False], ids=["in the losing lobby", "on the way to it"])
async def test_a_slow_player_follows_the_others_to_the_offer_that_stands(no_threads, autojump_clock, seated):
    async def enter_slowly(entrance):
        await trio.sleep(1)
        return await enter(entrance)

    async with open_parlour() as parlour:
        first, slow, last = sittings = await parlour.table(players=3)
        old = (await play_out(*sittings))[0].fingerprint
        enter, slow.enter = slow.enter, enter_slowly
        last.rematch()
        for sitting in (first, slow):
            await until(sitting, lambda view: view.rematch_by == 2)
        slow.rematch()
        if seated:
            await until(slow, lambda view: view.stage == "lobby")
        first.match.offers.clear()  # as if that offer were still on its way
        first.rematch()
        # A screen that shows a closed table ends the program.
        view = await until(slow, lambda view: view.fingerprint != old and (view.hand or view.ending))
    assert view.ending is None and view.players[0].name == "Ada" and len(view.players) == 3
