"""Past games at the page's front door."""

import os

from playwright.sync_api import expect

from p2p_dubito.cheats.game import table
from p2p_dubito.storage.home import Home
from tests.support.endings import caught_cheating, store, won
from tests.ui.web.stand_in import serving, stand_in_computer


def test_games_are_told_apart_and_grouped_by_evening(visit, serious_findings):
    store(game := won(), game.state.dealt_board.places[0])
    os.utime(store(caught_cheating(table(players=4, seed=1), 2), 0), (86_400, 86_400))
    with serving(computer=stand_in_computer(past=Home().history())) as served:
        page = visit(served.address, width=360)
        past = page.locator(".past")
        expect(past).to_contain_text("Your record, in 2 games: 1 won, 0 lost.")
        expect(past.get_by_text("Ciro was caught cheating.")).to_be_hidden()
        past.locator("summary").last.click()
        expect(past.locator("h3:visible")).to_have_text(["You won.", "Ciro was caught cheating."])
        expect(past.locator("li").first).to_contain_text("Ada, Bea, Ciro, Dino")
        assert serious_findings(page) == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        past.get_by_role("button", name="Replay").first.click()
        expect(page.locator("dialog[open]")).to_be_visible()
