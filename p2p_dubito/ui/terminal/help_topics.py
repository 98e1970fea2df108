"""Which commands are worth listing just now. Each is an entry `terminal.help.TOPIC`."""

from p2p_dubito.app.view import TableView
from p2p_dubito.ui.terminal import people


def help_topics(view: TableView) -> list[str]:
    in_game = view.stage in ("dealing", "playing")
    playing = in_game and view.me is not None and not view.ending
    managing = view.hosting and not in_game
    company, watching = not view.practice, people.own_state(view) == "watching"
    rules = view.settings.rules
    offered = {
        f"cards.{rules.deck}": playing,
        "claim": playing,
        "doubt": playing,
        "pass": playing,
        "discard": playing and rules.sets == "discard",
        "hand": playing,
        "pause": playing and not view.old_peers,
        "wait": playing and company and not view.old_peers,
        "away": playing,
        "fold": playing and company,
        "ready": view.can_ready,
        "skip": company and not playing and not watching,
        "only-watch": company and not playing and not watching,
        "replay": not in_game and view.game_number > 0,
        "start": managing and company,
        "bot": managing and company,
        "remove": company and (managing or bool(people.own_phones(view))),
        "allow": view.hosting and any(person.state == "turned-away" for person in view.people),
        "change-rules": managing,
        "end": managing and view.game_number > 0,
        "invite": company and not playing,
        "phones": company and not view.old_host,
        "speed": any(person.bot and person.mine for person in people.present(view)),
        "scores": view.game_number > 0,
        "table": True,
        "rules": True,
        "verified": view.stage != "lobby",
        "say": True,
        "react": True,
        "mute": True,
        "language": True,
        "plain": True,
        "quit": True,
    }
    return [topic for topic, applies in offered.items() if applies]
