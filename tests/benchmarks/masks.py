"""Each mask's style and strength, from classic games of four masks drawn at random.

    python -m tests.benchmarks.masks LEVEL GAMES SEED

A bluff is counted as free if it has more false cards than the hand forced. A doubt is counted when the bot
asks for it, even if a nearer seat's doubt is the one that stands.
"""

import random
import statistics
import sys
from collections import Counter, defaultdict

from p2p_dubito import Strategy, make_bot, play_local
from p2p_dubito.bots.arena import wilson_interval
from p2p_dubito.bots.masks import MASK_NAMES, MASKS
from p2p_dubito.bots.odds import fitting


class Watched(Strategy):
    def __init__(self, bot, counts):
        self.bot, self.counts = bot, counts

    def play(self, view):
        play = self.bot.play(view)
        forced = not any(fitting(view.hand, rank) for rank in view.board.ranks_allowed)
        self.counts["plays"] += 1
        self.counts["free bluffs"] += len(play.cards) - len(fitting(play.cards, play.rank)) > forced
        return play

    def doubt(self, view):
        doubts = self.bot.doubt(view)
        self.counts["answers"] += 1
        self.counts["doubts"] += doubts
        return doubts


def main(level, games, seed):
    rng, counts, lengths = random.Random(int(seed)), defaultdict(Counter), []
    for _ in range(int(games)):
        masks = rng.sample(MASK_NAMES, 4)
        result = play_local(
            [Watched(make_bot(level, mask), counts[mask]) for mask in masks], seed=rng.random()
        )
        lengths.append(result.plays)
        for seat, mask in enumerate(masks):
            counts[mask].update(games=1, wins=result.winner == seat)
    print("Mask         Daring  Suspicion  Free bluffs  Doubts   Wins  95% interval")
    for mask in MASK_NAMES:
        count, style = counts[mask], MASKS[mask].style
        low, high = wilson_interval(count["wins"], count["games"])
        print(
            f"{mask:<12}{style.daring:>7}{style.suspicion:>11}{count['free bluffs'] / count['plays']:>13.0%}"
            f"{count['doubts'] / count['answers']:>8.0%}{count['wins'] / count['games']:>7.1%}"
            f"  {low:.1%} to {high:.1%}"
        )
    print(f"Median length: {statistics.median(lengths):.0f} plays.")


if __name__ == "__main__":
    main(*sys.argv[1:])
