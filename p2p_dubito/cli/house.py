"""House rules on the command line, and `dubito rules`."""

import argparse

from msgspec.structs import asdict

from p2p_dubito.rules.house import OPTIONS, PRESETS, Rules

_MEANINGS = {
    "deck": "52 French cards or 40 Italian cards",
    "decks": "how many decks are shuffled together",
    "next_claim": "one rank up; one up, one down or the same; or the same rank until a doubt",
    "after_doubt": "the sequence goes on, or the next player chooses any rank",
    "jokers": "no jokers, or two wild jokers for each French deck",
    "sets": "whether a player who holds every card of a rank may discard them",
    "ending": "the first empty hand wins, or play on for places while three remain",
}


def add_rule_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("house rules", "A single option overrides the preset.")
    group.add_argument("--rules", choices=PRESETS, help="the preset to start from (default: classic)")
    for option, values in OPTIONS.items():
        group.add_argument(_flag(option), type=type(values[0]), choices=values, help=_MEANINGS[option])


def rules_from(args: argparse.Namespace) -> Rules:
    changes = {option: getattr(args, option) for option in OPTIONS if getattr(args, option) is not None}
    return Rules(**asdict(Rules.preset(args.rules or "classic")) | changes)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = "Explain the game in plain words, and list the presets and house rules."
    parser.epilog = "examples:\n  dubito rules\n  dubito rules --rules italian --ending places"
    add_rule_options(parser)


def run(args: argparse.Namespace) -> int:
    import textwrap

    from p2p_dubito.rules.describe import WIDTH, describe_rules

    def row(name: str, text: str) -> str:
        return textwrap.fill(
            text, WIDTH, initial_indent=f"  {name:<28}", subsequent_indent=" " * 30, break_on_hyphens=False
        )

    print(describe_rules(rules_from(args)))
    print("\nPresets, for --rules:")
    for name, rules in PRESETS.items():
        changed = [option for option in OPTIONS if getattr(rules, option) != getattr(Rules(), option)]
        print(row(name, " ".join(f"{_flag(key)}={getattr(rules, key)}" for key in changed) or "the default"))
    print("\nOptions, which override the preset (the first value is classic's):")
    for option, values in OPTIONS.items():
        print(row(f"{_flag(option)} {'|'.join(map(str, values))}", _MEANINGS[option]))
    return 0


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")
