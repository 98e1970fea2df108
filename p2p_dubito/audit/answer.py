"""The question "Was I cheated?", answered from a report and from what the asker's computer knows.

A transcript alone supports only sentences about keys: "if one of these computers was honest". A sentence
about the asker needs the asker's computer to have played. So each point below picks the strongest wording
that the `Asker` supports, and no stronger.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from p2p_dubito.audit.asker import Asker
from p2p_dubito.audit.luck import OwnGame, tell_luck
from p2p_dubito.audit.report import AuditReport, Removal
from p2p_dubito.i18n import Language, Phrase, listed
from p2p_dubito.rules import events as ev

Tone = Literal["good", "unproven", "bad", "unfinished", "damaged"]
"""What a screen colours the verdict by. "unproven" is a valid file that may be of a game that never was."""


class Point(NamedTuple):
    """A title, and the sentences under it."""

    title: Phrase
    sentences: list[Phrase]

    def said(self, language: Language) -> tuple[str, str]:
        return language.say(self.title), " ".join(self.paragraphs(language))

    def paragraphs(self, language: Language) -> list[str]:
        return [language.say(sentence) for sentence in self.sentences]


class Answer(NamedTuple):
    """In the order in which it is told. `origin` is None for a file that names no game."""

    tone: Tone
    origin: Point | None
    verdict: Point
    questions: list[Point]


def answer(report: AuditReport, asker: Asker) -> Answer:
    tones: dict[str, Tone] = {"cheating": "bad", "unfinished": "unfinished", "damaged": "damaged"}
    tone = tones.get(report.verdict, "good" if asker.vouches else "unproven")
    tone = "unfinished" if tone == "good" and asker.convicted else tone
    questions = {"cheated": _cheated(report, asker)}
    if report.verdict != "damaged":
        dealt = report.checked.get("deal") == len(report.seats)
        questions |= {"chosen": _chosen(asker), "seen": _seen(report, asker)} if dealt else {}
        questions |= {"gone": _gone(report, asker), "luck": _luck(report, asker)}
    mine = "" if asker.presence == "played" else ".theirs"
    points = [
        Point(Phrase(f"audit.question.{topic}{mine}"), sentences)
        for topic, told in questions.items()
        if (sentences := list(told))
    ]
    word = Phrase(f"audit.verdict.{'other-game' if report.code == 'other-game' else report.verdict}")
    return Answer(tone, _origin(report, asker), Point(word, list(_headline(report, asker))), points)


def own_game(report: AuditReport, seat: int) -> OwnGame | None:
    """None unless somebody won."""
    if report.winner is None or report.settings is None:
        return None
    name = report.seats[seat]
    return OwnGame(
        report.settings.rules, len(report.seats), report.winner == name, report.hands.get(name, [])
    )


def tell_win(report: AuditReport) -> Phrase:
    """Who won, and who had gone by then: a table can win by voting a rival out."""
    before = [removal for removal in report.removals if removal.when != "end"]
    causes = [
        Phrase(f"audit.after.{how}", names=listed(names), count=len(names))
        for how, left in (("voted", False), ("left", True))
        if (names := [removal.name for removal in before if removal.left == left])
    ]
    if causes:
        return Phrase("audit.won.after", name=report.winner, after=listed(causes))
    return Phrase("audit.won", name=report.winner)


def last_words(report: AuditReport, asker: Asker) -> Phrase | None:
    """Why a replay stops before the game's end. None if it reaches it."""
    if report.replay is None or any(isinstance(frame.event, ev.Ended) for frame in report.replay.frames):
        return None
    return _stopped(report, asker) or report.why


def _origin(report: AuditReport, asker: Asker) -> Point | None:
    misnamed = [Phrase("audit.origin.misnamed", fingerprint=asker.misnamed)] if asker.misnamed else []
    if asker.presence == "absent":
        if report.game is None and report.code != "other-game":
            return None
        caution = Phrase("audit.origin.expected" if asker.expected else "audit.origin.invented")
        return Point(Phrase("audit.origin.absent"), [caution, *misnamed])
    if asker.lender is not None:
        title = Phrase("audit.origin.phone", lender=asker.lender)
    elif asker.presence == "played" and asker.seat is not None and report.seats:
        title = Phrase("audit.origin.played.as", name=report.seats[asker.seat])
    else:
        title = Phrase(f"audit.origin.{asker.presence}")
    compared = [] if report.code == "other-game" else [Phrase(f"audit.copy.{asker.agreement or 'none'}")]
    sentences = [*compared, *misnamed]
    if asker.kept and asker.agreement not in ("own", "same", "longer", "conflicts"):
        sentences.append(Phrase("audit.copy.where", path=asker.kept))
    return Point(title, sentences)


def _headline(report: AuditReport, asker: Asker) -> Iterator[Phrase]:
    line = Phrase("audit.line.of" if report.file else "explain.line", line=report.line, file=report.file)
    if report.verdict == "valid":
        yield Phrase("audit.headline.valid" if asker.vouches else "audit.headline.unproven")
        yield tell_win(report) if report.winner else Phrase("audit.draw")
    elif report.verdict == "cheating":
        yield Phrase("audit.headline.cheating", why=report.why, line=line)
    elif report.verdict == "unfinished":
        why = _stopped(report, asker) or report.why
        yield Phrase("audit.headline.unfinished", why=why)
        yield from [tell_win(report)] if report.winner else []
    elif report.code == "other-game":
        yield Phrase("audit.headline.other-game", why=report.why)
    else:
        yield Phrase("audit.headline.damaged", why=report.why, line=line)
    if asker.convicted and not report.culprit:
        yield Phrase("audit.headline.convicted", name=asker.convicted.name)


def _stopped(report: AuditReport, asker: Asker) -> Phrase | None:
    """Why the asker's own copy ends early, if the asker is the reason."""
    if report.code != "cut-short" or asker.seat is None or asker.agreement not in ("own", "same"):
        return None
    if report.seats[asker.seat] in report.removed:
        return Phrase("audit.stopped.removed")
    return Phrase("audit.stopped.left") if asker.left else None


def _cheated(report: AuditReport, asker: Asker) -> Iterator[Phrase]:
    me = None if asker.seat is None or not report.seats else report.seats[asker.seat]
    known = asker.presence != "absent"
    if report.code == "other-game":
        yield Phrase("audit.cheated.other-game")
    elif report.verdict == "damaged":
        yield Phrase("audit.cheated.damaged.copies" if report.file else "audit.cheated.damaged")
    elif report.verdict == "cheating":
        who = "own" if report.culprit == me else "caught" if known or asker.expected else "unproven"
        yield Phrase(f"audit.cheated.{who}", name=report.culprit)
        yield Phrase("audit.cheated.explain")
    elif found := asker.convicted:
        yield Phrase("audit.cheated.aside" if found.aside else "audit.cheated.kept", name=found.name)
        yield from [Phrase("audit.cheated.see", path=found.path)] if found.path else []
        yield from [] if known or asker.expected else [Phrase("audit.cheated.unknown")]
    elif asker.agreement == "parts":
        yield Phrase("audit.cheated.other-copy")
    elif not asker.vouches:
        yield Phrase("audit.cheated.unknown")
    else:
        voted = any(not removal.left and removal.when != "end" for removal in report.removals)
        extent = "no" if report.verdict == "valid" else "so-far"
        caution = ".expected" if not known else ".voted" if voted and extent == "no" else ""
        yield Phrase(f"audit.cheated.{extent}{caution}")
        yield from [Phrase("audit.cheated.but-voted")] if voted else []
        yield from [Phrase("audit.cheated.further")] if report.code == "cut-short" else []


def _chosen(asker: Asker) -> Iterator[Phrase]:
    if asker.lender is not None:
        yield Phrase("audit.chosen.phone", lender=asker.lender)
    else:
        yield Phrase("audit.chosen.own" if asker.presence == "played" else "audit.chosen.theirs")


def _seen(report: AuditReport, asker: Asker) -> Iterator[Phrase]:
    names, played = report.seats, asker.presence == "played"
    shared = [names[seat] for seat in asker.shared or ()]
    here = [*shared, *([] if asker.seat is None else [names[asker.seat]])]
    if asker.lender is not None:
        yield Phrase("audit.seen.phone", lender=asker.lender)
    else:
        yield Phrase("audit.seen.own" if played else "audit.seen.theirs")
    if shared:
        yield Phrase("audit.seen.shared", names=listed(shared), count=len(shared))
    if bots := [name for name in report.bots if name not in here]:
        yield Phrase("audit.seen.bots", names=listed(bots), count=len(bots))
    if len(here) < len(names):
        yield Phrase("audit.seen.pooled" if played else "audit.seen.pooled.theirs")
    if report.settings and not report.settings.disclose:
        yield Phrase("audit.seen.secret")
    elif asker.seat is not None and names[asker.seat] in report.hands:
        yield Phrase("audit.seen.disclosed")


def _gone(report: AuditReport, asker: Asker) -> Iterator[Phrase]:
    me = None if asker.seat is None else report.seats[asker.seat]
    removals = list(report.removals)
    if asker.left and me is not None and _stopped(report, asker) and me not in report.removed:
        when: Literal["deal", "game"] = "game" if report.checked.get("deal") else "deal"
        removals.append(Removal(name=me, left=True, when=when, plays=report.plays, voters=()))
    for removal in removals:
        how = f"{'left' if removal.left else 'voted'}{'.you' if removal.name == me else ''}"
        moment = "start" if removal.when == "game" and not removal.plays else removal.when
        at = Phrase(f"audit.when.{moment}", play=removal.plays)
        yield Phrase(f"audit.gone.{how}", name=removal.name, when=at, voters=listed(removal.voters))
    if any(not removal.left for removal in removals):
        yield Phrase("audit.gone.why")
    if not removals:
        yield Phrase("audit.gone.nobody" if report.outcome else "audit.gone.nobody-yet")


def _luck(report: AuditReport, asker: Asker) -> Iterator[Phrase]:
    if asker.seat is None or not asker.vouches or report.verdict == "cheating":
        return
    if this := own_game(report, asker.seat):
        yield from tell_luck([*asker.earlier, this], "this")
