"""A report in plain words, for the terminal and the page alike."""

from collections import Counter
from typing import NamedTuple

from p2p_dubito.audit.report import AuditReport
from p2p_dubito.rules import events as ev


class Point(NamedTuple):
    title: str
    text: str


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def headline(report: AuditReport) -> str:
    """What follows the verdict's own word."""
    where = f"{report.line} of {report.file}" if report.file else report.line
    match report.verdict:
        case "valid":
            return "The game is complete and countersigned, and every check holds."
        case "cheating":
            return f"{report.reason} Their own signature shows it, at line {where}."
        case "unfinished":
            return f"{report.reason} Every check holds as far as it goes."
    return f"Line {where}: {report.reason} Nobody is blamed."


def advice(report: AuditReport) -> str | None:
    if report.code == "other-game":
        return "Check the fingerprint that you gave, or ask for the transcript of that game."
    if report.verdict == "damaged" and report.file:
        return "Audit the other copies without this one."
    if report.verdict == "damaged":
        return "Every player has a copy of the transcript. Ask for one, unedited, and audit that."
    if report.code == "cut-short":
        return "Another player's copy may go further."
    return None


def facts(report: AuditReport) -> list[Point]:
    """Nothing from a damaged file, whose header nobody may have signed."""
    if report.verdict == "damaged" or report.settings is None:
        return []
    drawn = report.checked.get("reveal") == len(report.players)
    points = [
        Point("Table", f"{report.table}, {report.settings.rules.name} rules"),
        Point("Fingerprint", f"{report.fingerprint}"),
        Point("Turn order" if drawn else "Players", ", ".join(report.players)),
    ]
    if report.removed:
        points.append(Point("Gone", ", ".join(report.removed)))
    length = f", after {counted(report.plays, 'play')} and {counted(report.doubts, 'doubt')}"
    return [*points, Point("Result", _result(report) + (length if report.plays else ""))]


def checks(report: AuditReport) -> list[Point]:
    """Only what this transcript reached."""
    if report.verdict == "damaged":
        return []
    done, seats = Counter(report.checked), len(report.players)

    def of_all(kind: str, noun: str) -> str:
        return f"All {seats} {noun}" if done[kind] == seats else f"{done[kind]} of the {seats} {noun}"

    signed = f"{counted(done.total(), 'message')}, each signed by its player and chained to those before."
    closed = f"{counted(done['close'], 'player')} signed the result that the moves lead to"
    moved = f"{counted(done['handover'], 'proof')} of handing over and {done['mix']:,} of mixing"
    told = {
        "agree": ("Signatures", signed),
        "commit": ("Commitments", f"{of_all('commit', 'players')} sealed a seed before any was shown."),
        "shuffle": ("Shuffles", f"{of_all('shuffle', 'secret shuffles')} provably kept each card once."),
        "reveal": (
            "Reveals",
            f"{of_all('reveal', 'seeds')} matched. They fix the last shuffle and the turns.",
        ),
        "deal": ("Deal", f"{of_all('deal', 'players')} provably unlocked the others' cards without a swap."),
        "play": ("Plays", f"{done['play']:,} made in turn, of an allowed rank, from the player's own hand."),
        "discard": ("Sets", f"{done['discard']:,} discarded, provably complete and held."),
        "open": ("Doubts", f"{done['open']:,} settled by turning over the very cards that went down."),
        "mix": ("Piles", f"{moved}: no card was swapped, lost or added."),
        "resume": ("Removals", "The table went on only by the signed vote of a majority."),
        "close": ("Result", f"{closed}." if report.outcome else f"{closed}, but not everybody has."),
        "disclose": (
            "Hands",
            f"{counted(done['disclose'], 'disclosed key')} matched every card that they had put down.",
        ),
    }
    return [Point(*point) for kind, point in told.items() if done[kind]]


def why_hidden(report: AuditReport) -> str:
    """Why a hand is not in the report."""
    if report.settings and not report.settings.disclose:
        return "kept secret by this table"
    return "not disclosed"


def limits(report: AuditReport, *, expected: bool) -> list[str]:
    """What no transcript can show. `expected` is whether it was held to a fingerprint."""
    if report.verdict == "damaged":
        return []
    if expected:
        who = "Who held each key. It is the game that you expected, but players choose their own names."
    else:
        who = (
            "That this is the game you sat in: anybody can invent one, with any names. Compare the "
            "fingerprint with the one your table showed, or give it to --expect."
        )
    return [
        who,
        "Whether players showed each other their cards, or one person took two seats.",
        "Why anybody fell silent, or how many deals were walked away from before this one.",
    ]


def _result(report: AuditReport) -> str:
    if len(report.places) > 1:
        return f"{report.winner} won, ahead of {', '.join(report.places[1:])}"
    if report.winner:
        return f"{report.winner} won"
    if report.outcome:
        return "a draw" if report.outcome == "draw" else "no winner"
    if report.replay:
        for frame in report.replay.frames:
            if isinstance(frame.event, ev.Finished):
                return (
                    f"{report.replay.names[frame.event.seat]} went out first, but that is not countersigned"
                )
    return "none"
