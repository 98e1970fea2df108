from string import Formatter

import pytest

from p2p_dubito.ui.terminal import english, italian
from p2p_dubito.ui.terminal.commands import split_command
from p2p_dubito.ui.words.language import CATALOGUES, system_language

PAIRS = [(CATALOGUES["en"], CATALOGUES["it"]), (english.ENGLISH, italian.ITALIAN)]


def blanks(catalogue):
    return {
        key: {field for _, field, _, _ in Formatter().parse(text) if field} for key, text in catalogue.items()
    }


@pytest.mark.parametrize(("first", "second"), PAIRS, ids=["shared", "terminal"])
def test_both_languages_have_the_same_sentences_with_the_same_blanks(first, second):
    assert blanks(first) == blanks(second)


def test_the_terminal_hides_no_shared_sentence():
    assert not english.ENGLISH.keys() & CATALOGUES["en"].keys()


@pytest.mark.parametrize("catalogue", [english.ENGLISH, italian.ITALIAN], ids=["en", "it"])
def test_help_offers_only_commands_that_exist(catalogue):
    examples = ("help.cards", "help.claim", "help.react")
    topics = [key for key in catalogue if key.startswith("help.") and not key.startswith(examples)]
    assert topics
    assert [key for key in topics if split_command(catalogue[key])[0] is None] == []


@pytest.mark.parametrize(
    ("variables", "code"),
    [
        ({"LANG": "it_IT.UTF-8"}, "it"),
        ({"LANG": "it_IT.UTF-8", "DUBITO_LANG": "en"}, "en"),
        ({"LANGUAGE": "de:it"}, "it"),
        ({"LANG": "C"}, "en"),
    ],
)
def test_the_language_follows_the_system(monkeypatch, variables, code):
    for name in ("DUBITO_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert system_language() == code
