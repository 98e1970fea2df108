"""A report as one web page that needs no other file and no network."""

import base64
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files

import msgspec

from p2p_dubito.audit import account
from p2p_dubito.audit.answer import Answer, Point, answer, last_words
from p2p_dubito.audit.asker import Asker
from p2p_dubito.audit.explain.working import HashCheck, Values, Working
from p2p_dubito.audit.replay import Frame, Replay
from p2p_dubito.audit.report import AuditReport
from p2p_dubito.i18n import Language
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


def page(
    language: Language,
    report: AuditReport,
    asker: Asker,
    working: Working,
    narrate: Callable[[ev.Event], str],
) -> str:
    """`working` explains the cheat if there is one, or else the deal. `narrate` tells one event."""
    style, script = (files(__package__).joinpath(f"page.{kind}").read_text("utf-8") for kind in ("css", "js"))
    policy = f"default-src 'none'; style-src {_source_hash(style)}; script-src {_source_hash(script)}"
    # A page is passed on, so it names no folder of the computer that wrote it.
    told = answer(report, asker.without_paths())
    first, *others = told.questions
    sections = {
        "answer": [_tag("p", first.said(language)[1], class_="short"), _points(language, others, "asked")]
    }
    if report.verdict == "cheating":
        sections["cheat"] = [_tag("div", _working(language, working), class_="working")]
    if report.replay:
        sections["deal"] = [_deal(language, report, report.replay)]
        if report.verdict != "cheating":
            summary = _tag("summary", language("report.seeds"))
            sections["deal"].append(_tag("details", summary, _working(language, working), class_="working"))
        sections["conduct"] = [_conduct(language, report.replay)]
        sections["replay"] = [_replay(language, report.replay, narrate)]
        if (last := last_words(report, asker)) is not None:
            sections["replay"].append(_tag("p", language.say(last), class_="stops"))
    if checks := account.checks(report):
        sections["checks"] = [_points(language, checks, "checks")]
    if limits := account.limits(report, asker):
        sections["limits"] = [_tag("ul", (_tag("li", language.say(limit)) for limit in limits))]
    titles = {name: language(f"audit.section.{name}") for name in sections if name != "answer"}
    titles["answer"] = language.say(first.title)
    return "\n".join(
        [
            f'{DOCTYPE}\n<html lang="{language.code.replace("_", "-")}">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
            _tag("title", language("report.title", verdict=told.verdict.title)),
            _tag("style", _Html(style)),
            _header(language, report, told),
            _tag(
                "main", (_tag("section", _tag("h2", titles[name]), body) for name, body in sections.items())
            ),
            _tag("footer", language("report.footer", version=__version__)),
            _tag("script", _Html(script)),
            "</html>\n",
        ]
    )


def _source_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _points(language: Language, points: Sequence[Point], style: str) -> _Html:
    said = ((language.say(point.title), point.paragraphs(language)) for point in points)
    items = (_tag("div", _tag("dt", title), (_tag("dd", text) for text in texts)) for title, texts in said)
    return _tag("dl", items, class_=style)


def _header(language: Language, report: AuditReport, told: Answer) -> _Html:
    verdict, headline = told.verdict.said(language)
    origins = [told.origin.said(language)] if told.origin else []
    return _tag(
        "header",
        _tag("p", language("report.over"), class_="over"),
        (_tag("p", _tag("strong", title), " ", text, class_="origin") for title, text in origins),
        _tag("h1", language("report.unproven") if told.tone == "unproven" else verdict),
        _tag("p", headline, class_="lead"),
        _points(language, account.facts(report), "facts"),
        class_=told.tone,
    )


def _card(rules: Rules, card: str) -> _Html:
    sign, colour = ("joker", "gold") if card == JOKER else _SUITS[rules.deck][card[-1]]
    suit = _tag("small" if sign.isascii() else "span", sign)
    rank = _tag("b", "★" if card == JOKER else rank_of(card))
    return _tag("span", rank, suit, class_=f"card {colour}", data_card=card)


def _row(label: str, *cards: str | Iterable[str]) -> _Html:
    return _tag("div", _tag("bdi", label), _tag("div", *cards, class_="cards"), class_="row")


def _deal(language: Language, report: AuditReport, replay: Replay) -> _Html:
    rows = [(name, report.hands.get(name)) for name in report.players]
    if report.discarded_count:
        rows.append((language("audit.left-over"), report.discarded))
    hidden = [_tag("i", language.say(account.why_hidden(report)))]
    shown = (_row(name, [_card(replay.rules, card) for card in hand or ()] or hidden) for name, hand in rows)
    return _tag("div", shown, class_="felt")


def _working(language: Language, working: Working) -> Iterator[_Html]:
    for part in working:
        if isinstance(part, HashCheck):
            yield _tag(
                "p", f"{language.say(part.label)}:", _tag("code", part.command), _tag("samp", part.digest)
            )
        elif isinstance(part, Values):
            rows = [(language.say(label), language.say(value)) for label, value in part.rows]
            rows += (
                []
                if part.equal is None
                else [("", language(f"explain.{'equal' if part.equal else 'differ'}"))]
            )
            cells = (_tag("div", _tag("dt", label), _tag("dd", value)) for label, value in rows)
            yield _tag("dl", cells, class_="values differ" if part.equal is False else "values")
        else:
            yield _tag("p", language.say(part))


def _conduct(language: Language, replay: Replay) -> _Html:
    columns = ("player", "plays", "bluffs", "caught", "doubts", "right")
    titles = (language(f"report.column.{column}") for column in columns)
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


def _replay(language: Language, replay: Replay, narrate: Callable[[ev.Event], str]) -> _Html:
    """The story reads without a script. With one, the table above it follows the chosen line."""
    buttons = {name: language(f"report.button.{name}") for name in ("back", "on", "doubt")}
    controls = _tag(
        "div",
        (_tag("button", label, id=name) for name, label in buttons.items()),
        _Html(
            f'<input id="position" type="range" value="0" aria-label="{escape(language("report.slider"))}">'
        ),
        class_="controls",
    )
    labels = [language("report.pile"), *(player.name for player in replay.players), language("report.out")]
    table = _tag("div", map(_row, labels), class_="felt")
    deck = _tag("template", (_card(replay.rules, card) for card in dict.fromkeys(replay.rules.cards())))
    lines = (_told(language, replay, frame, narrate(frame.event)) for frame in replay.frames)
    story = _tag("ol", lines, id="story", tabindex="0", aria_label=language("report.story"))
    return _tag("div", _tag("div", controls, table, deck, id="stage", hidden=""), story, class_="replay")


def _told(language: Language, replay: Replay, frame: Frame, sentence: str) -> _Html:
    # Each row of the table is its cards, or how many lie face down.
    hands = (frame.hands[player.seat] or frame.counts[player.seat] for player in replay.players)
    played = frame.event.cards if isinstance(frame.event, ev.Played) else None
    return _tag(
        "li",
        _tag("span", sentence),
        [_tag("em", language("report.bluff"))] if frame.bluff else [],
        (_card(replay.rules, card) for card in played or ()),
        class_=type(frame.event).__name__.lower(),
        title=language("explain.line", line=frame.line),
        data_rows=msgspec.json.encode([frame.pile, *(_codes(hand) for hand in hands), frame.out]).decode(),
    )


def _codes(hand: Sequence[str] | int) -> str | int:
    return hand if isinstance(hand, int) else " ".join(hand)
