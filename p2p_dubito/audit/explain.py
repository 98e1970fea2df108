"""The working behind a deal or a doubt, with commands that check its commitments without this program."""

from collections.abc import Iterator
from typing import NamedTuple

from p2p_dubito.audit.account import counted, why_hidden
from p2p_dubito.audit.reading import Chain, Step
from p2p_dubito.audit.report import AuditReport
from p2p_dubito.core import bodies
from p2p_dubito.crypto.commitments import card_preimage, commit, joint_preimage, seed_preimage
from p2p_dubito.errors import DubitoError
from p2p_dubito.rules import events as ev


class NotInTranscript(DubitoError):
    pass


class HashCheck(NamedTuple):
    """A preimage holds only ASCII letters, digits, spaces and `/=,`, so it is safe between quotes."""

    label: str
    preimage: str
    digest: bytes

    @property
    def command(self) -> str:
        return f"printf '%s' '{self.preimage}' | sha256sum"


Working = list[str | HashCheck]
"""Paragraphs, and the checks between them."""


def explain_deal(chain: Chain, report: AuditReport) -> Working:
    state, names = chain.state, chain.charter.names
    if not state.seeds:
        raise NotInTranscript("There is no deal to explain: the seeds were never all revealed.")
    (committed,), (revealed,) = _steps(chain, "commit"), _steps(chain, "reveal")
    shuffles, joint = _steps(chain, "shuffle"), joint_preimage(chain.charter.game, state.seeds)
    seeds = [
        HashCheck(
            f"{name}'s seed, from line {shown.number}, gives the commitment in line {promised.number}",
            seed_preimage(commitment.context, seed),
            commitment.digest,
        )
        for name, promised, shown, commitment, seed in zip(
            names, committed.lines, revealed.lines, state.seed_commitments, state.seeds, strict=True
        )
    ]
    return [
        f"1. Commit ({_lines(committed)}). Each player chose a secret seed and published only its SHA-256 "
        "hash. From then on nobody could change their seed, and nobody knew another's.",
        f"2. Shuffle ({_lines(*shuffles)}). The deck was locked with everybody's keys. Each player in turn "
        f"shuffled it in secret, and proved that it still held the same {len(state.rules.cards())} cards.",
        f"3. Reveal ({_lines(revealed)}). Only then were the seeds shown. Each command hashes one, with the "
        "game, step and seat that it belongs to.",
        *seeds,
        "4. The joint seed is the hash of all of them. If even one player chose at random, nobody could "
        "foresee or steer it.",
        HashCheck("The seeds, in seat order, give the joint seed", joint, commit(joint)),
        "The joint seed drives two Fisher-Yates shuffles. One reorders the locked deck a last time. The "
        f"other gives the turn order: {', '.join(report.players)}.",
        *_hands(chain, report),
    ]


def explain_doubt(chain: Chain, number: int) -> Working:
    doubts, names = _steps(chain, "open"), chain.charter.names
    if not 1 <= number <= len(doubts):
        choice = f" Choose from doubt:1 to doubt:{len(doubts)}." if doubts else ""
        raise NotInTranscript(f"There is no doubt {number}: this game has {len(doubts)}.{choice}")
    opening = doubts[number - 1]
    earlier = chain.steps[: next(at for at, step in enumerate(chain.steps) if step is opening)]
    played, answered = (
        next(step for step in reversed(earlier) if _closes(step, phase)) for phase in ("play", "answer")
    )
    opened = next(event for event in opening.after.events if isinstance(event, ev.Opened))
    claimant, doubter, claimed = names[opened.claimant], names[opened.doubter], opening.before.claimed
    salts = bodies.read(opening.lines[0].message.body, bodies.Open).salts
    doubted = [line for line in answered.lines if line.message.kind == "doubt"]
    who = ", ".join(f"{names[line.message.seat]} (line {line.number})" for line in doubted)
    nearest = f" The nearest after the claimant counts: {doubter}." if len(doubted) > 1 else ""
    cards = [
        HashCheck(
            f"{code}, with its salt, gives commitment {place} of {_lines(played)}",
            card_preimage(laid.context, laid.slot, code, bytes.fromhex(salt)),
            laid.commitment,
        )
        for place, (laid, code, salt) in enumerate(zip(claimed, opened.cards, salts, strict=True), 1)
    ]
    false = [card for card in opened.cards if not chain.state.rules.is_true(opened.rank, [card])]
    verdict = f"A bluff, because of {' '.join(false)}." if false else "The claim was true."
    return [
        f"1. Play {played.after.table.plays} ({_lines(played)}). {claimant} put down "
        f"{counted(len(claimed), 'card')}, claimed rank {opened.rank}, and published a SHA-256 commitment "
        "to each. A secret salt kept the others from guessing the cards from their hashes.",
        f"2. Doubt {number}. Doubted by {who}.{nearest}",
        f"3. Open ({_lines(opening)}). {claimant} showed {' '.join(opened.cards)} and the salts. Any other "
        "card would give another hash, so these are the cards that were committed to.",
        *cards,
        f"The same line proves that the locked cards which left {claimant}'s hand are these very cards. "
        "That proof takes curve arithmetic, and the audit has checked it.",
        f"4. {verdict} The pile of {counted(opened.pile, 'card')} fell to {names[opened.taker]}.",
    ]


def _hands(chain: Chain, report: AuditReport) -> Iterator[str]:
    for dealt in _steps(chain, "deal"):
        each, left = dealt.after.table.counts[0], report.discarded_count
        yield (
            f"5. Deal ({_lines(dealt)}). Each seat in order got the next {each} cards"
            + (f", leaving {left} over" if left else "")
            + ". Every player took their lock off the others' cards, with a proof, so that only its owner "
            "could read a hand. A key disclosed after the game opens it:"
        )
        for name in chain.charter.names:
            yield f"{name}: {' '.join(report.hands.get(name, [why_hidden(report)]))}"
        if report.discarded:
            yield f"Left over: {' '.join(report.discarded)}"


def _closes(step: Step, phase: str) -> bool:
    """A vote that carries in the middle of a phase does not close it."""
    return step.before.phase == phase and step.before.epoch == step.after.epoch


def _steps(chain: Chain, phase: str) -> list[Step]:
    return [step for step in chain.steps if _closes(step, phase)]


def _lines(*steps: Step) -> str:
    first, last = steps[0].lines[0].number, steps[-1].lines[-1].number
    return f"line {first}" if first == last else f"lines {first} to {last}"
