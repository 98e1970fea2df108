"""A report as one web page that needs no other file and no network."""

import base64
import hashlib
from collections.abc import Callable, Iterable, Sequence
from html import escape
from importlib.resources import files

import msgspec

from p2p_dubito.audit import account
from p2p_dubito.audit.explain import HashCheck, Working
from p2p_dubito.audit.replay import Frame, Replay
from p2p_dubito.audit.report import AuditReport
from p2p_dubito.rules import events as ev
from p2p_dubito.rules.cards import JOKER, rank_of
from p2p_dubito.rules.house import Rules
from p2p_dubito.version import __version__

DOCTYPE = "<!doctype html>"

_SUITS = {
    "french": {"C": ("♣", "black"), "D": ("♦", "red"), "H": ("♥", "red"), "S": ("♠", "black")},
    "italian": {"C": ("cop", "red"), "D": ("den", "gold"), "S": ("spa", "blue"), "B": ("bas", "green")},
}


class _Html(str):
    """Markup. Any other string is text, and is escaped wherever it goes."""


def _tag(name: str, *children: str | Iterable[str], **attributes: str) -> _Html:
    parts = (part for child in children for part in ([child] if isinstance(child, str) else child))
    inside = "".join(part if isinstance(part, _Html) else escape(part) for part in parts)
    listed = "".join(f' {key.strip("_").replace("_", "-")}="{escape(v)}"' for key, v in attributes.items())
    return _Html(f"<{name}{listed}>{inside}</{name}>")


def page(report: AuditReport, *, expected: bool, working: Working, narrate: Callable[[ev.Event], str]) -> str:
    """`working` explains the deal, and `narrate` tells one event as a spectator sees it."""
    style, script = (files(__package__).joinpath(f"page.{kind}").read_text("utf-8") for kind in ("css", "js"))
    policy = f"default-src 'none'; style-src {_source_hash(style)}; script-src {_source_hash(script)}"
    checks, limits = account.checks(report), account.limits(report, expected=expected)
    sections = [_section("What was checked", _points(checks, "checks"))] if checks else []
    if report.replay:
        sections += [
            _section("The deal", _deal(report, report.replay), _working(working)),
            _section("Who bluffed", _conduct(report.replay)),
            _section("Replay", _replay(report.replay, narrate)),
        ]
    if limits:
        sections.append(
            _section("What a transcript cannot show", _tag("ul", (_tag("li", x) for x in limits)))
        )
    footer = _tag(
        "footer",
        f"Written by p2p-dubito {__version__}. A page can be edited, so it proves nothing by itself: run ",
        _tag("code", "dubito audit"),
        " on the transcript.",
    )
    return "\n".join(
        [
            f'{DOCTYPE}\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
            _tag("title", f"Dubito audit: {report.verdict}"),
            _tag("style", _Html(style)),
            _header(report),
            _tag("main", sections),
            footer,
            _tag("script", _Html(script)),
            "</html>\n",
        ]
    )


def _source_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _section(title: str, *content: _Html) -> _Html:
    return _tag("section", _tag("h2", title), content)


def _points(points: Sequence[account.Point], style: str) -> _Html:
    return _tag(
        "dl", (_tag("div", _tag("dt", title), _tag("dd", text)) for title, text in points), class_=style
    )


def _header(report: AuditReport) -> _Html:
    return _tag(
        "header",
        _tag("p", "Dubito · audit of a transcript", class_="over"),
        _tag("h1", report.verdict.capitalize()),
        _tag("p", account.headline(report), " ", account.advice(report) or "", class_="lead"),
        _points(account.facts(report), "facts"),
        class_=report.verdict,
    )


def _card(rules: Rules, card: str) -> _Html:
    sign, colour = ("joker", "gold") if card == JOKER else _SUITS[rules.deck][card[-1]]
    suit = _tag("small" if sign.isascii() else "span", sign)
    rank = _tag("b", "★" if card == JOKER else rank_of(card))
    return _tag("span", rank, suit, class_=f"card {colour}", data_card=card)


def _row(label: str, *cards: str | Iterable[str]) -> _Html:
    return _tag("div", _tag("bdi", label), _tag("div", *cards, class_="cards"), class_="row")


def _deal(report: AuditReport, replay: Replay) -> _Html:
    rows = [(name, report.hands.get(name)) for name in report.players]
    if report.discarded_count:
        rows.append(("Left over", report.discarded))
    hidden = [_tag("i", account.why_hidden(report))]
    shown = (_row(name, [_card(replay.rules, card) for card in hand or ()] or hidden) for name, hand in rows)
    return _tag("div", shown, class_="felt")


def _working(working: Working) -> _Html:
    parts = (
        _tag("p", f"{part.label}:", _tag("code", part.command), _tag("samp", part.digest.hex()))
        if isinstance(part, HashCheck)
        else _tag("p", part)
        for part in working
    )
    return _tag("details", _tag("summary", "Check the seeds yourself, in any shell"), parts)


def _conduct(replay: Replay) -> _Html:
    titles = ("Player", "Plays", "Bluffs", "Caught", "Doubts", "Right")
    rows = (
        (
            one.name,
            one.plays,
            "?" if one.bluffs is None else one.bluffs,
            one.caught,
            one.doubts,
            one.doubts_right,
        )
        for one in replay.players
    )
    return _tag(
        "table",
        _tag("thead", _tag("tr", (_tag("th", title) for title in titles))),
        _tag("tbody", (_tag("tr", (_tag("td", str(cell)) for cell in row)) for row in rows)),
    )


def _replay(replay: Replay, narrate: Callable[[ev.Event], str]) -> _Html:
    """The story reads without a script. With one, the table above it follows the chosen line."""
    buttons = {"back": "‹ Back", "on": "Next ›", "doubt": "Next doubt"}
    controls = _tag(
        "div",
        (_tag("button", label, id=name) for name, label in buttons.items()),
        _Html('<input id="position" type="range" value="0" aria-label="Position in the game">'),
        class_="controls",
    )
    table = _tag("div", _row("Pile"), (_row(player.name) for player in replay.players), class_="felt")
    deck = _tag("template", (_card(replay.rules, card) for card in dict.fromkeys(replay.rules.cards())))
    lines = (_told(replay, frame, narrate(frame.event)) for frame in replay.frames)
    story = _tag("ol", lines, id="story", tabindex="0", aria_label="The game, move by move")
    return _tag("div", _tag("div", controls, table, deck, id="stage", hidden=""), story, class_="replay")


def _told(replay: Replay, frame: Frame, sentence: str) -> _Html:
    # Each row of the table is its cards, or how many lie face down.
    hands = (frame.hands[player.seat] or frame.counts[player.seat] for player in replay.players)
    played = frame.event.cards if isinstance(frame.event, ev.Played) else None
    return _tag(
        "li",
        _tag("span", sentence),
        [_tag("em", "bluff")] if frame.bluff else [],
        (_card(replay.rules, card) for card in played or ()),
        class_=type(frame.event).__name__.lower(),
        title=f"line {frame.line}",
        data_rows=msgspec.json.encode([frame.pile, *(_codes(hand) for hand in hands)]).decode(),
    )


def _codes(hand: Sequence[str] | int) -> str | int:
    return hand if isinstance(hand, int) else " ".join(hand)
