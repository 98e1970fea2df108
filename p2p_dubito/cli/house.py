"""House rules on the command line, and `dubito rules`."""

import argparse
from typing import TYPE_CHECKING

from p2p_dubito.cli.language import command_language
from p2p_dubito.rules.house import OPTIONS, PRESETS, Rules

if TYPE_CHECKING:
    from p2p_dubito.core.settings import Settings


def add_rule_options(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    group = parser.add_argument_group(words("cli.house.title"), words("cli.house.about"))
    group.add_argument("--rules", choices=PRESETS, help=words("cli.house.rules"))
    for option, values in OPTIONS.items():
        group.add_argument(
            _flag(option), type=type(values[0]), choices=values, help=words(f"cli.option.{option}")
        )


def rules_from(args: argparse.Namespace) -> Rules:
    return settings_from(args).rules


def settings_from(args: argparse.Namespace, usual: "Settings | None" = None, **others: object) -> "Settings":
    """`usual`, with the command line's house rules and those of the `others` that are not None."""
    from p2p_dubito.app.editing import edit_settings
    from p2p_dubito.core.settings import Settings

    changes = (
        {option: getattr(args, option) for option in OPTIONS} | {"preset": args.rules or "classic"} | others
    )
    return edit_settings(
        usual or Settings(), {name: value for name, value in changes.items() if value is not None}
    )


def configure(parser: argparse.ArgumentParser) -> None:
    words = command_language()
    parser.description = words("cli.rules.about")
    parser.epilog = words("cli.rules.examples")
    add_rule_options(parser)


def run(args: argparse.Namespace) -> int:
    import textwrap

    from p2p_dubito.rules.describe import WIDTH, describe_in

    words = command_language()

    def row(name: str, text: str) -> str:
        return textwrap.fill(
            text, WIDTH, initial_indent=f"  {name:<28}", subsequent_indent=" " * 30, break_on_hyphens=False
        )

    print(describe_in(words, rules_from(args)))
    print(words("cli.rules.presets"))
    for name, rules in PRESETS.items():
        changed = [option for option in OPTIONS if getattr(rules, option) != getattr(Rules(), option)]
        print(row(name, words(f"preset.{name}.about")))
        print(
            row(
                "",
                " ".join(f"{_flag(key)}={getattr(rules, key)}" for key in changed)
                or words("cli.rules.default"),
            )
        )
    print(words("cli.rules.options"))
    for option, values in OPTIONS.items():
        print(row(f"{_flag(option)} {'|'.join(map(str, values))}", words(f"cli.option.{option}")))
    return 0


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")
