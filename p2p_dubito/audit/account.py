"""The technical part of a report, for the terminal and the page alike: facts, checks and limits."""

from collections import Counter

from p2p_dubito.audit.answer import Point
from p2p_dubito.audit.asker import Asker
from p2p_dubito.audit.report import AuditReport
from p2p_dubito.i18n import Phrase
from p2p_dubito.rules import events as ev

# The kinds of message whose checks are listed, in the order of a game.
_CHECKED = (
    "agree", "commit", "shuffle", "reveal", "deal",
    "play", "discard", "open", "mix", "resume", "close", "disclose",
)  # fmt: skip


def facts(report: AuditReport) -> list[Point]:
    """Nothing from a damaged file, whose header nobody may have signed."""
    if report.verdict == "damaged" or report.settings is None:
        return []
    drawn = report.checked.get("reveal") == len(report.players)
    rules = Phrase(f"preset.{report.settings.rules.name}")
    table = Phrase("table.practice") if report.table == "Practice" else report.table
    told = {
        "table": Phrase("audit.table", table=table, rules=rules),
        "fingerprint": report.fingerprint,
        "order" if drawn else "players": report.players,
        "gone": report.removed,
        "result": _result_and_length(report),
    }
    return [
        Point(Phrase(f"audit.fact.{name}"), [Phrase("text", text=value)])
        for name, value in told.items()
        if value
    ]


def checks(report: AuditReport) -> list[Point]:
    """Only what this transcript reached."""
    if report.verdict == "damaged":
        return []
    done = Counter(report.checked)
    counts = dict(done) | {"agree": done.total()}

    def told(kind: str) -> Phrase:
        key = "close.partly" if kind == "close" and not report.outcome else kind
        values = {"count": counts[kind], "seats": len(report.players), "handovers": done["handover"]}
        return Phrase(f"audit.checked.{key}", **values)

    return [Point(Phrase(f"audit.check.{kind}"), [told(kind)]) for kind in _CHECKED if done[kind]]


def why_hidden(report: AuditReport) -> Phrase:
    """Why a hand is not in the report."""
    secret = report.settings and not report.settings.disclose
    return Phrase("audit.hidden.secret" if secret else "audit.hidden")


def limits(report: AuditReport, asker: Asker) -> list[Phrase]:
    """What no transcript can show."""
    if report.verdict == "damaged":
        return []
    known = asker.expected or asker.presence != "absent"
    return [Phrase(f"audit.limit.{limit}") for limit in ("names" if known else "game", "people", "silence")]


def _result_and_length(report: AuditReport) -> Phrase:
    if not report.plays:
        return _result(report)
    plays, doubts = Phrase("audit.plays", count=report.plays), Phrase("audit.doubts", count=report.doubts)
    return Phrase("audit.result.after", result=_result(report), plays=plays, doubts=doubts)


def _result(report: AuditReport) -> Phrase:
    if len(report.places) > 1:
        return Phrase("audit.result.places", name=report.winner, others=report.places[1:])
    if report.winner:
        return Phrase("audit.result.won", name=report.winner)
    if report.outcome:
        return Phrase("audit.result.draw" if report.outcome == "draw" else "audit.result.no-winner")
    for frame in report.replay.frames if report.replay else ():
        if isinstance(frame.event, ev.Finished):
            return Phrase("audit.result.unsigned", name=report.seats[frame.event.seat])
    return Phrase("audit.result.none")
