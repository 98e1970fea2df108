"""The rules of a table in plain words."""

import textwrap

from p2p_dubito.rules.cards import JOKER
from p2p_dubito.rules.house import MAX_PLAYERS, MAX_PLAYS, MIN_PLAYERS, Rules

WIDTH = 79

_PACKS = {
    "french": "French cards: Ace, 2 to 10, Jack, Queen and King, in clubs, diamonds, hearts and spades",
    "italian": "Italian cards: asso, 2 to 7, fante, cavallo and re, in coppe, denari, spade and bastoni",
}
_TOP_AND_BOTTOM = {"french": ("King", "Ace"), "italian": ("re", "asso")}
_NEXT_CLAIM = {
    "up": "Every later claim is one rank above the one before, and after {top} comes {bottom}.",
    "near": "Every later claim is one rank above the one before, one below, or the same. "
    "{Top} and {bottom} are neighbours.",
    "same": "Everyone then claims that same rank, until somebody doubts.",
}
_AFTER_DOUBT = {
    "continue": "The sequence goes on from the doubted claim.",
    "any": "Whoever plays next chooses any rank.",
}
_ENDING = {
    "first": "The first empty hand wins, once its last play has survived the chance of a doubt. "
    f"A game that reaches {MAX_PLAYS:,} plays is a draw.",
    "places": "An empty hand takes the next place, once its last play has survived the chance of a doubt. "
    f"The others play on while at least {MIN_PLAYERS} remain. A game that reaches {MAX_PLAYS:,} plays "
    "stops there, and is a draw if nobody has finished.",
}


def describe_rules(rules: Rules | str = "classic") -> str:
    """The whole game under these rules, or under the preset of this name, wrapped for 80 columns."""
    if isinstance(rules, str):
        rules = Rules.preset(rules)
    paragraphs = [
        f"Dubito, {rules.name} rules",
        f"Get rid of your cards, by bluffing if you must. For {MIN_PLAYERS} to {MAX_PLAYERS} players.",
        *(f"{heading}. {text}" for heading, text in _sections(rules).items()),
    ]
    return "\n\n".join(textwrap.fill(paragraph, WIDTH) for paragraph in paragraphs)


def _sections(rules: Rules) -> dict[str, str]:
    top, bottom = _TOP_AND_BOTTOM[rules.deck]
    jokers = rules.cards().count(JOKER)
    sections = {
        "The cards": f"{'One deck' if rules.decks == 1 else 'Two decks'} of {len(rules.pack.cards())} "
        f"{_PACKS[rules.deck]}."
        + (f" {jokers} jokers are added. They are wild: a joker counts as any rank." if jokers else ""),
        "The deal": f"The {len(rules.cards())} cards are dealt in equal parts, and any left over are "
        "discarded unseen. The order of turns is random.",
        "Your turn": f"Put 1 to {rules.set_size} cards face down on the pile and claim that they are all of "
        "one rank. The count is always true, but the cards may be anything. You cannot pass.",
        "The claim": "The first player claims any rank. "
        + _NEXT_CLAIM[rules.next_claim].format(top=top, Top=top.capitalize(), bottom=bottom),
        "Doubting": "Any other player may doubt the last play, out of turn, until the next cards go down. "
        "Of several doubts, the one nearest after the claimant counts. Only that play is turned over, and "
        "one wrong card makes it a bluff.",
        "After a doubt": "If the claim was true, the doubter takes the whole pile and the same player plays "
        "again. If it was a bluff, the bluffer takes the whole pile and the turn jumps to the doubter. "
        + _AFTER_DOUBT[rules.after_doubt],
    }
    if rules.sets == "discard":
        sections["Complete sets"] = (
            f"On your turn, if you hold all {rules.set_size} cards of a rank, you may show and discard them, "
            "and then you still play." + (" A joker does not complete a set." if jokers else "")
        )
    return sections | {"The end": _ENDING[rules.ending]}
