"""What "Was I cheated?" tells each screen of one laptop, after real games."""

from pathlib import Path

from p2p_dubito.i18n import Language
from p2p_dubito.ui.web import review as reviewing
from tests.support.parlour import PORT, SMALL, next_game, open_parlour, play_out, until


def told(screen):
    answer = reviewing.review(Language("en", page=True), Path(screen.last_transcript), screen.view)["answer"]
    points = answer["origin"], answer["verdict"], *answer["questions"]
    return " ".join(text for point in points for text in (point["title"], *point["paragraphs"]))


async def test_the_owner_and_each_phone_hear_their_own_story(
    autojump_clock, no_threads, own_home, monkeypatch
):
    async with open_parlour() as parlour:
        ada = await (await parlour.computer("Ada")).host(settings=SMALL, port=PORT)
        screens = [ada, *(ada.table.phones.lend(name)[1] for name in ("Bea", "Ciro"))]
        for token in [person.stored.token for person in ada.table.people if person.stored.token]:
            ada.table.phones.note_phone(token, True)
        await until(ada, lambda view: view.can_start)
        ada.start()
        first = await play_out(*screens)
        await next_game(*screens)
        second = await play_out(*screens)

        read, reads = reviewing.read, []
        monkeypatch.setattr(reviewing, "read", lambda data: reads.append(data) or read(data))
        owner, bea, ciro = map(told, screens)
        assert len(reads) == 1
        assert owner.startswith("This computer played this game, as Ada.")
        assert "Your computer helped shuffle" in owner and "also carried Bea and Ciro" in owner
        assert bea.startswith("You played this game through Ada's computer, which also did this check.")
        assert "also carried Ada and Ciro" in bea and "Your computer" not in bea
        for text, *views in zip((owner, bea, ciro), first, second, strict=True):
            wins = sum(view.ending.winner == view.me for view in views)
            assert (f"Over 2 games you won {wins}," if wins else "you lost 2 games in a row") in text
            assert str(own_home) not in text
