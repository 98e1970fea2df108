"""The auditor's documents name tests and fields, which must go on existing."""

import re
from pathlib import Path

import pytest

from p2p_dubito import AuditReport
from p2p_dubito.cheats.game import table
from p2p_dubito.core.referee.evidence import conflict
from p2p_dubito.crypto.hashing import digest

ROOT = Path(__file__).parents[2]
PROMISES = (ROOT / "protocol" / "SECURITY.md").read_text("utf-8")
SPEC = (ROOT / "protocol" / "SPEC.md").read_text("utf-8")
GUARDS = sorted(set(re.findall(r"`([^`\s]*test_[^`\s]*)`", PROMISES)))


@pytest.mark.parametrize("guard", GUARDS)
def test_each_guard_that_security_md_names_exists(guard):
    file, _, function = guard.partition("::")
    defined = re.findall(r"def (test_\w+)\(", (ROOT / "tests" / file).read_text("utf-8"))
    assert function in defined if function else defined


def test_each_promise_names_a_guard():
    promises = re.findall(r"^### .*?(?=^##)", PROMISES, re.MULTILINE | re.DOTALL)
    assert promises and all(any(guard in promise for guard in GUARDS) for promise in promises)


def test_the_manual_lists_every_field_of_the_json_report():
    manual = (ROOT / "docs" / "verifying.md").read_text("utf-8")
    section = manual.partition("### `--json`")[2].partition("\n#")[0]
    first_cells = "".join(re.findall(r"^\|([^|]*)", section, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == {
        *AuditReport(verdict="valid").as_dict(),
        "files",
        "played_here",
    }


def test_the_specifications_worked_line_is_the_vectors():
    game, unbroken = table("commit"), "".join(SPEC.split())
    line = (ROOT / "protocol/vectors/valid/italian.jsonl").read_text("utf-8").splitlines()[1]
    content = game.messages[0].content
    for value in (
        line,
        content.decode(),
        digest("message", game.charter.game + content).hex(),
        game.state.hash,
    ):
        assert value in unbroken


def test_the_specifications_example_of_a_fork_convicts_as_it_says():
    game = table("commit", players=5)

    def signed(kind, epoch, step, **body):
        return game.resigned(game.say(2, kind), epoch=epoch, step=step, body=body)

    def ballot(epoch, survivors, head=(0, 20)):
        return signed("vote", epoch, 0, survivors=survivors, leavers=[], head=list(head))

    first, resume = ballot(1, [0, 1, 2]), signed("resume", 1, 1)
    pairs = [(signed("pass", 0, 21), first), (ballot(1, [2, 3, 4]), first)]
    pairs += [(ballot(2, [2, 3, 4]), resume), (signed("leave", 0, 20), resume)]
    example = SPEC.partition("### Example: why")[2].partition("\n## ")[0]
    assert [conflict(*pair).code for pair in pairs] == re.findall(r"`([\w-]+)` \|$", example, re.MULTILINE)
    assert conflict(ballot(2, [0, 1, 2], head=(1, 1)), resume) is None
