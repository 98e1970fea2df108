"""An audit as text in a terminal: the answer in plain words first, and the technical checks after it."""

from collections.abc import Iterable, Mapping

from p2p_dubito.audit import account
from p2p_dubito.audit.answer import Answer, Tone, answer
from p2p_dubito.audit.asker import Asker
from p2p_dubito.audit.explain.working import HashCheck, Values, Working
from p2p_dubito.audit.report import AuditReport
from p2p_dubito.cli.printing import heading, say, show, show_rows
from p2p_dubito.i18n import Language
from p2p_dubito.ui.terminal.layout import Style, paint

COLOURS: dict[Tone, Style] = {
    "good": "green",
    "unproven": "cyan",
    "bad": "red",
    "unfinished": "yellow",
    "damaged": "magenta",
}


def print_account(
    words: Language, report: AuditReport, asker: Asker, each: Mapping[str, AuditReport]
) -> None:
    told = answer(report, asker)
    _print_verdict(words, told, "")
    for question in told.questions:
        heading(words.say(question.title))
        for paragraph in question.paragraphs(words):
            say(paragraph, "  - " if len(question.sentences) > 1 else "  ")
    if each:
        _print_copies(words, report, each)
    _print_rows(words("audit.section.game"), [fact.said(words) for fact in account.facts(report)])
    if report.replay:
        hidden = [f"({words.say(account.why_hidden(report))})"]
        hands = [(name, report.hands.get(name, hidden)) for name in report.players]
        hands += [(words("audit.left-over"), report.discarded or hidden)] if report.discarded_count else []
        _print_rows(words("audit.section.deal"), [(name, " ".join(cards)) for name, cards in hands])
    checks = (check.said(words) for check in account.checks(report))
    _print_rows(
        words("audit.section.checks"), [(paint("✓ ", "green") + title, text) for title, text in checks]
    )
    if limits := account.limits(report, asker):
        heading(words("audit.section.limits"))
        for limit in limits:
            say(words.say(limit), "  - ")


def print_working(words: Language, report: AuditReport, asker: Asker, working: Working) -> None:
    """All but the commands is a shell comment, so that no player's name is ever run."""
    _print_verdict(words, answer(report, asker), "# ")
    if any(isinstance(part, HashCheck) for part in working):
        say(words("explain.how"), "# ", "# ")
    print_parts(words, working, "# ")


def print_parts(words: Language, working: Working, margin: str) -> None:
    for part in working:
        if isinstance(part, Values):
            show(margin.rstrip())
            show_rows([(words.say(label), words.say(value)) for label, value in part.rows], f"{margin}  ")
            if part.equal is not None:
                mark = (
                    paint(words("explain.equal"), "green")
                    if part.equal
                    else paint(words("explain.differ"), "red")
                )
                show(f"{margin}  {mark}")
            continue
        show("")
        if isinstance(part, HashCheck):
            say(f"{words.say(part.label)}:", margin, margin)
            show(margin + paint(part.digest, "green"), paint(part.command, "cyan"))
        else:
            say(words.say(part), margin, margin)


def _print_verdict(words: Language, told: Answer, margin: str) -> None:
    if told.origin:
        title, text = told.origin.said(words)
        styles: list[Style] = ["bold", "yellow"] if told.tone == "unproven" else ["bold"]
        say(f"{paint(title, *styles)} {text}", margin, margin)
        show(margin.rstrip())
    verdict, headline = told.verdict.said(words)
    say(f"{paint(verdict.upper(), 'bold', COLOURS[told.tone])}. {headline}", margin, margin)


def _print_copies(words: Language, report: AuditReport, each: Mapping[str, AuditReport]) -> None:
    heading(words("audit.copies", count=len(each)))
    for name, one in each.items():
        verdict = words(f"audit.verdict.{one.verdict}").lower()
        where = words("explain.line", line=one.line) if one.line else words("audit.plays", count=one.plays)
        key = "audit.copies.reported" if name == report.file else "audit.copies.other"
        say(words(key, file=name, verdict=verdict, where=where), "  ")
    if report.verdict in ("valid", "unfinished"):
        say(words("audit.copies.agree"), "  ")


def _print_rows(title: str, rows: Iterable[tuple[str, str]]) -> None:
    if rows := list(rows):
        heading(title)
        show_rows(rows, "  ")
