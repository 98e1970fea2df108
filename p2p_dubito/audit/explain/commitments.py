"""The working behind a deal or a doubt, with commands that check its commitments (SPEC 2.3) in any shell."""

from collections.abc import Iterator

from p2p_dubito.audit.account import why_hidden
from p2p_dubito.audit.explain.working import (
    HashCheck,
    NotInTranscript,
    Part,
    Values,
    Working,
    closes,
    lines_of,
    numbered,
    steps_of,
)
from p2p_dubito.audit.reading import Chain
from p2p_dubito.audit.report import AuditReport
from p2p_dubito.core import bodies
from p2p_dubito.crypto.commitments import card_preimage, joint_preimage, seed_preimage
from p2p_dubito.i18n import Phrase
from p2p_dubito.rules import events as ev


def explain_deal(chain: Chain, report: AuditReport) -> Working:
    state, names = chain.state, chain.charter.names
    if not state.seeds:
        raise NotInTranscript(Phrase("error.explain.no-deal"))
    (committed,), (revealed,) = steps_of(chain, "commit"), steps_of(chain, "reveal")
    seeds = [
        HashCheck(
            Phrase("explain.deal.seed", name=name, shown=shown.number, promised=promised.number),
            seed_preimage(commitment.context, seed),
        )
        for name, promised, shown, commitment, seed in zip(
            names, committed.lines, revealed.lines, state.seed_commitments, state.seeds, strict=True
        )
    ]
    shuffles = lines_of(*steps_of(chain, "shuffle"))
    return [
        Phrase("explain.deal.commit", lines=lines_of(committed)),
        Phrase("explain.deal.shuffle", lines=shuffles, cards=len(state.rules.cards())),
        Phrase("explain.deal.reveal", lines=lines_of(revealed)),
        *seeds,
        Phrase("explain.deal.joint"),
        HashCheck(Phrase("explain.deal.seeds"), joint_preimage(chain.charter.game, state.seeds)),
        Phrase("explain.deal.order", names=report.players),
        *_hands(chain, report),
    ]


def explain_doubt(chain: Chain, number: int) -> Working:
    opening, names = numbered(steps_of(chain, "open"), "doubt", number), chain.charter.names
    earlier = chain.steps[: next(at for at, step in enumerate(chain.steps) if step is opening)]
    played, answered = (
        next(step for step in reversed(earlier) if closes(step, phase)) for phase in ("play", "answer")
    )
    opened = next(event for event in opening.after.events if isinstance(event, ev.Opened))
    claimant, claimed = names[opened.claimant], opening.before.claimed
    salts = bodies.read(opening.lines[0].message.body, bodies.Open).salts
    doubters = [
        Phrase("explain.doubt.by", name=names[line.message.seat], line=line.number)
        for line in answered.lines
        if line.message.kind == "doubt"
    ]
    cards = [
        HashCheck(
            Phrase("explain.doubt.card", card=code, place=place, lines=lines_of(played)),
            card_preimage(laid.context, laid.slot, code, bytes.fromhex(salt)),
        )
        for place, (laid, code, salt) in enumerate(zip(claimed, opened.cards, salts, strict=True), 1)
    ]
    false = " ".join(card for card in opened.cards if not chain.state.rules.is_true(opened.rank, [card]))
    play = {"number": played.after.dealt_board.plays, "lines": lines_of(played), "rank": opened.rank}
    taken = {"pile": Phrase("cards", count=opened.pile), "name": names[opened.taker]}
    return [
        Phrase("explain.doubt.play", name=claimant, cards=Phrase("cards", count=len(claimed)), **play),
        Phrase(
            "explain.doubt.doubt",
            number=number,
            count=len(doubters),
            names=doubters,
            name=names[opened.doubter],
        ),
        Phrase("explain.doubt.open", lines=lines_of(opening), name=claimant, cards=" ".join(opened.cards)),
        *cards,
        Phrase("explain.doubt.proof", name=claimant),
        Phrase("explain.doubt.bluff" if false else "explain.doubt.true", cards=false, **taken),
    ]


def _hands(chain: Chain, report: AuditReport) -> Iterator[Part]:
    for dealt in steps_of(chain, "deal"):
        yield Phrase("explain.deal.deal", lines=lines_of(dealt), each=dealt.after.dealt_board.counts[0])
        hands: list[tuple[Phrase | str, list[str]]] = [(n, report.hands.get(n, [])) for n in report.seats]
        hands += [(Phrase("audit.left-over"), report.discarded)] if report.discarded_count else []
        yield Values([(name, " ".join(cards) or why_hidden(report)) for name, cards in hands])
