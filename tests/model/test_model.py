"""Runs Spin over protocol/model/removal.pml, whose README explains the bounds and the rules."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

MODEL = Path(__file__).parents[2] / "protocol" / "model" / "removal.pml"
WITNESSES = set(re.findall(r'witness\(\d+, "([^"]+)"', MODEL.read_text(encoding="utf-8")))
FAILED_VOTE = "a failed vote is tried again"
DEPTH = 10_000
MEGABYTES = 1500


@pytest.fixture
def search(tmp_path):
    """Builds the verifier with these definitions, and returns what it prints."""
    if missing := [tool for tool in ("spin", "gcc") if not shutil.which(tool)]:
        reason = f"the model needs {' and '.join(missing)} (Debian: apt-get install spin gcc)"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    shutil.copy(MODEL, tmp_path)

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def build_and_search(definitions, *gcc_options):
        run("spin", "-a", *(f"-D{each}" for each in definitions.split()), MODEL.name)
        run(
            "gcc",
            "-DSAFETY",
            "-DNOREDUCE",
            "-DPRINTF",
            f"-DMEMLIM={MEGABYTES}",
            *gcc_options,
            "-opan",
            "pan.c",
        )
        return run(tmp_path / "pan", "-n", "-w22", f"-m{DEPTH}")

    return build_and_search


def is_complete(report):
    """Spin says "errors: 0" of a search that it cut short, too."""
    return (
        "Full statespace search" in report
        and "Search not completed" not in report
        and "max search depth too small" not in report
        and "MEMLIM bound" not in report
        and "out of memory" not in report
    )


@pytest.mark.parametrize(
    ("bounds", "optimise", "out_of_reach"),
    [
        ("MOTIONS=2", "-O1", set()),
        ("MOTIONS=3 IN_TURN", "-O1", {FAILED_VOTE}),
        ("MOTIONS=2 IN_TURN PLAY_ON", "-O0", {FAILED_VOTE}),
    ],
)
def test_the_properties_hold_in_every_state_and_the_hard_cases_occur(search, bounds, optimise, out_of_reach):
    report = search(bounds, optimise)
    assert re.search(r"errors: 0$", report, re.MULTILINE), report
    assert is_complete(report), report
    assert FAILED_VOTE in WITNESSES
    assert set(re.findall("^reached: (.+)", report, re.MULTILINE)) == WITNESSES - out_of_reach


@pytest.mark.parametrize(
    ("rule", "broken", "bounds"),
    [
        ("MAJORITY", "FORK", "MOTIONS=2"),
        ("OLD_MEMBERS", "FORK", "MOTIONS=4 IN_TURN"),
        ("LEAVER_HEAD", "FORK", "MOTIONS=2"),
        ("DOUBLE_SIGNED", "FORK", "MOTIONS=2"),
        ("BROKEN_VOTE", "FORK", "MOTIONS=2 IN_TURN"),
        ("BROKEN_LEAVING", "FORK", "MOTIONS=3 IN_TURN"),
        ("HIGHEST_HEAD", "UNDONE", "MOTIONS=1"),
        ("SHRINKING", "UNDONE", "MOTIONS=2 IN_TURN"),
        ("HALTING", "FRAMED", "MOTIONS=1"),
        ("ONE_VOTE", "FRAMED", "MOTIONS=2"),
        ("NO_GOING_BACK", "FRAMED", "MOTIONS=1"),
    ],
)
def test_taking_a_rule_out_breaks_a_property(search, rule, broken, bounds):
    # The order of the moves changes only how soon the counterexample turns up.
    report = search(f"{bounds} WITHOUT={rule} ONLY={broken}", "-DT_REVERSE")
    assert f"violated: {broken}\n" in report, report
    assert "assertion violated" in report
