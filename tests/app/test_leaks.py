"""An evening holds on to nothing of its earlier games but their scores."""

import gc
from collections import Counter

import trio

from p2p_dubito.app.game import Game
from p2p_dubito.core.chain.ledger import Ledger
from p2p_dubito.core.referee.verdicts import Verdicts
from tests.support.parlour import evening, next_game, open_parlour, play_out


def held():
    gc.collect()
    counts = Counter(type(each) for each in gc.get_objects())
    tasks = trio.lowlevel.current_statistics().tasks_living
    return {kind.__name__: counts[kind] for kind in (Game, Ledger, Verdicts)} | {"tasks": tasks}


async def test_each_game_frees_the_one_before(no_threads, autojump_clock):
    async with open_parlour() as parlour:
        screens, samples = await evening(parlour, 3), []
        screens[0].table.display()
        for _ in range(3):
            await trio.sleep(10)
            samples.append(held())
            await play_out(*screens)
            await next_game(*screens)
    assert samples == samples[:1] * 3
