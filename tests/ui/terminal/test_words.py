from pathlib import Path

import pytest

from p2p_dubito.i18n import Language, language_codes
from p2p_dubito.ui.terminal.commands import COMMANDS, spellings, split_command


@pytest.mark.parametrize("code", language_codes())
def test_help_offers_only_commands_that_exist(code):
    catalogue = Language(code).export("terminal")["sentences"]
    examples = ("terminal.help.cards", "terminal.help.claim", "terminal.help.react")
    topics = [key for key in catalogue if key.startswith("terminal.help.") and not key.startswith(examples)]
    assert topics
    assert [key for key in topics if split_command(catalogue[key])[0] is None] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_no_word_means_two_commands_and_the_manual_has_each(command):
    assert {split_command(word)[0] for word in spellings(f"typed.{command}")} == {command}
    manual = (Path(__file__).parents[3] / "docs" / "terminal.md").read_text("utf-8")
    assert f"`{command}" in manual or command in ("play", "yes")
