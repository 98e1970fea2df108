"""The table as it stands: who holds what, the hand, and what this player can do."""

from p2p_dubito.app.view import TableView
from p2p_dubito.i18n import listed
from p2p_dubito.rules.cards import JOKER, rank_of
from p2p_dubito.rules.house import MIN_PLAYERS
from p2p_dubito.text import printable
from p2p_dubito.ui.terminal import people
from p2p_dubito.ui.terminal.layout import paint
from p2p_dubito.ui.terminal.terminal import Terminal
from p2p_dubito.ui.words.narration import rank_name, tell_about, tell_claim

FEW_CARDS = 3


def is_starting(view: TableView) -> bool:
    return view.stage == "lobby" and (
        view.dealing_soon or (len(view.players) == view.seats and not view.game_number)
    )


def card_counts(terminal: Terminal, view: TableView) -> str:
    """Everyone's card count in turn order, and the pile."""
    words = terminal.words
    entries = []
    for seat in view.order:
        player = view.players[seat]
        if player.gone:
            continue
        name = words("you") if seat == view.me else printable(player.name)
        if player.place:
            entry = words("terminal.standing.placed", name=name, place=player.place)
        else:
            entry = f"{name} {player.cards}"
        if player.away:
            entry = words("terminal.standing.away", entry=entry)
        if not player.online:
            entry = paint(words("terminal.standing.offline", entry=entry), "dim")
        elif terminal.has_panel and seat == view.turn:
            entry = paint(f"▸{entry}", "bold")
        elif not player.place and player.cards <= FEW_CARDS:
            entry = paint(entry, "yellow")
        entries.append(entry)
    if terminal.has_panel:
        return " · ".join([*entries, paint(words("terminal.standing.pile", count=view.pile), "cyan")])
    pile = words("terminal.standing.pile.long", count=view.pile)
    return f"{words('terminal.standing.cards')} {', '.join(entries)}. {pile}"


def hand(terminal: Terminal, view: TableView) -> str:
    rules = view.settings.rules
    due = (*view.ranks, JOKER) if view.can_play and not any_rank(view) else ()
    cards = terminal.cards(rules, view.hand, due) or terminal.words("terminal.hand.empty")
    return f"{terminal.words('terminal.hand')} {cards}"


def ranks_due(terminal: Terminal, view: TableView) -> str:
    if any_rank(view):
        return terminal.words("terminal.any-rank")
    names = [rank_name(terminal.words, view.settings.rules, rank, plural=True) for rank in view.ranks]
    return terminal.words.listed(names, "or")


def turn_advice(terminal: Terminal, view: TableView) -> list[str]:
    words, rules = terminal.words, view.settings.rules
    if view.chosen:
        return [f"{words('terminal.chosen')} {terminal.cards(rules, view.chosen)}"]
    if not view.can_play:
        if view.turn is None or view.turn == view.me or not view.ranks:
            return []
        return [
            words("terminal.turn.other", name=view.players[view.turn].name, ranks=ranks_due(terminal, view))
        ]
    held = [rank_of(card) for card in view.hand]
    if len(view.ranks) > 1:
        lie = next(rank for rank in reversed(view.ranks) if rank != held[0])
        if true := next((rank for rank in held if rank in view.ranks), None):
            how = words("terminal.turn.choose", honest=true, card=held[0], rank=lie)
        else:
            how = words("terminal.turn.choose.none", card=held[0], rank=lie)
    elif honest := [rank for rank in held if rank in (*view.ranks, JOKER)]:
        how = words("terminal.turn.honest", cards=" ".join(honest[: rules.set_size]))
    else:
        how = words("terminal.turn.bluff", card=held[-1])
    lines = [f"{paint(words('terminal.turn', ranks=ranks_due(terminal, view)), 'bold', 'green')} {how}"]
    if view.sets:
        lines.append(words("terminal.turn.sets", rank=view.sets[0]))
    return lines


def doubt_advice(terminal: Terminal, view: TableView, seconds: int = 0) -> list[str]:
    if not view.can_doubt or view.claim is None:
        return []
    words, claim = terminal.words, view.claim
    told = words(
        "terminal.doubt.ask",
        name=view.players[claim.seat].name,
        claim=tell_claim(words, view.settings.rules, claim.count, claim.rank),
    )
    held = sum(rank_of(card) == claim.rank for card in view.hand)
    parts = [paint(told, "bold", "yellow"), words("terminal.doubt.held", count=held) if held else ""]
    parts.append(words("terminal.doubt.keys" if view.can_pass else "terminal.doubt.key"))
    if seconds > 0:
        parts.append(paint(f"{seconds}s", "bold"))
    return [" ".join(filter(None, parts))]


def pause_line(terminal: Terminal, view: TableView) -> str:
    words, by = terminal.words, view.pause.by if view.pause else None
    told = words("terminal.pause.all") if by is None else tell_about(words, "terminal.pause", by, view)
    return told if view.me is None else f"{told} {words('terminal.pause.how')}"


def next_step(terminal: Terminal, view: TableView) -> str:
    """Before and between games: what this player can do, or what they are waiting for."""
    words, state = terminal.words, people.own_state(view)
    if view.closed:
        return ""
    if view.ended:
        return words("terminal.over.evening")
    if view.practice:
        return words("terminal.rematch.offer" if view.can_ready else "terminal.lobby.full")
    if state == "awaited":
        return words("terminal.ready.host" if view.hosting and view.can_start else "terminal.ready")
    if view.running and view.stage == "lobby":
        return words("terminal.lobby.running")
    if state in ("out", "watching") and not view.hosting:
        return words("terminal.ready.idle")
    if is_starting(view):
        return words("terminal.lobby.full")
    return _wait_for_deal(terminal, view)


def _wait_for_deal(terminal: Terminal, view: TableView) -> str:
    words = terminal.words
    awaited = [person.name for person in view.people if person.state in ("awaited", "playing")]
    ready = sum(person.state == "ready" for person in view.people)
    if awaited:
        key = "terminal.lobby.stragglers" if view.can_start else "terminal.lobby.awaiting"
        return words(key, names=listed(awaited))
    if (missing := (view.seats or MIN_PLAYERS) - ready) > 0:
        if view.can_start:
            return words("terminal.lobby.short.start", count=missing)
        return words("terminal.lobby.short.host" if view.hosting else "terminal.lobby.short", count=missing)
    return words("terminal.lobby.ready.host" if view.hosting else "terminal.lobby.ready")


def any_rank(view: TableView) -> bool:
    return len(view.ranks) == len(view.settings.rules.pack.ranks)
