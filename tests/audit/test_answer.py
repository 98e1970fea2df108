"""What a sceptic is told depends on what this computer knows, and never on the name of a file."""

import itertools
import json
import math
import os
import random
import statistics

import pytest

from p2p_dubito import DubitoError, Rules, audit_transcript
from p2p_dubito.audit import account
from p2p_dubito.audit.answer import answer, own_game
from p2p_dubito.audit.asker import Agreement, Asker, Conviction
from p2p_dubito.audit.luck import OwnGame, at_most_wins, ranks_in_a_hand, tell_luck
from p2p_dubito.audit.recall import recall
from p2p_dubito.cheats.catalogue import CLASSICS
from p2p_dubito.cheats.game import table
from p2p_dubito.cli import audit
from p2p_dubito.core.chain.transcript import write_lines
from p2p_dubito.i18n import Language, language_codes
from p2p_dubito.rules.cards import rank_of
from p2p_dubito.storage.home import Home
from tests.support.audits import command, finish, play, rewound
from tests.vectors.files import FOLDER

ENGLISH = Language("en")


def keep(game, seat=0, data=None, when=None):
    """As the computer that played would have saved it."""
    Home().games.mkdir(exist_ok=True)
    path = Home().transcript_path(game.charter, seat)
    path.write_bytes(data or game.transcript())
    if when is not None:
        os.utime(path, (when, when))
    return path


@pytest.fixture
def ask(capsys):
    def ask(*words):
        code, text = command(audit, *words), " ".join(capsys.readouterr().out.split())
        assert command(audit, *words, "--json") == code
        return code, text, json.loads(capsys.readouterr().out)

    return ask


def said(report, asker, language=ENGLISH):
    told = answer(report, asker)
    points = [told.origin, told.verdict, *told.questions]
    return " ".join(" ".join(point.said(language)) for point in points if point)


@pytest.mark.parametrize("inside_the_home", [False, True])
def test_an_invented_game_under_a_real_games_name_is_not_vouched_for(
    ask, save, game, removals, inside_the_home
):
    real = keep(game)
    forged = (
        keep(game, 1, removals.transcript()) if inside_the_home else save(real.name, removals.transcript())
    )
    code, text, report = ask(forged)
    assert (code, report["verdict"], report["played_here"]) == (0, "valid", False)
    assert text.startswith("This computer did not play this game.")
    assert f"named after game {game.charter.fingerprint}" in text
    assert "cannot tell you" in text and "Your computer" not in text


def test_a_name_in_the_home_folder_vouches_for_nothing_unless_the_file_holds_that_game(
    ask, saved, game, removals
):
    keep(game, data=removals.transcript())
    assert ask(saved)[2]["played_here"] is False


def test_the_own_copy_is_vouched_for_however_it_is_passed_on(ask, save, game):
    own = keep(game, 1)
    for file, copy in (
        (own, "This is the copy that it kept"),
        (save("same", game.transcript()), "message for message"),
        (save("mailed", game.transcript().decode().encode("utf-16")), "message for message"),
    ):
        code, text, report = ask(file)
        assert (code, report["played_here"]) == (0, True)
        assert text.startswith("This computer played this game, as Bea.") and copy in text
        assert "Your computer helped shuffle" in text
        assert text.index("Was I cheated?") < text.index("What was checked")


def test_a_second_story_under_the_same_fingerprint_is_cheating(ask, save, game):
    other = finish(play(rewound(game, "play"), 1))
    second = save("second", other.transcript())
    assert ask(second)[0] == 0
    own = keep(game, game.order[1])
    code, text, report = ask(second)
    assert (code, report["code"], report["played_here"]) == (1, "double-signed", True)
    assert (report["culprit"], report["file"]) == (game.charter.names[game.order[0]], str(second))
    assert "CONTRADICTS" in text and str(own) in report["reason"]


def test_short_of_a_fork_the_kept_copy_changes_no_verdict(ask, save, game):
    short, whole = rewound(game, "open").transcript(), game.transcript()
    voted = rewound(game, "play").remove(silent=[game.order[0]]).transcript()
    for kept, given, code, told in (
        (whole, short, 3, "but stops earlier"),
        (short, whole, 0, "goes on where that one stops"),
        (play(rewound(game, "play")).transcript(), voted, 3, "does NOT agree"),
        (whole, whole[:-9], 4, "NOT as the one that it kept"),
        (whole[:-9], whole, 0, "The copy that it kept is damaged"),
    ):
        keep(game, data=kept)
        found = ask(save("given", given))
        assert (found[0], found[2]["played_here"]) == (code, True) and told in found[1]


def test_evidence_that_was_cut_from_a_copy_is_pointed_out(ask, save):
    cheat = CLASSICS["claim-the-win"]
    keep(cheat.game, data=write_lines(cheat.game.charter, cheat.game.messages, cheat.evidence))
    code, text, _ = ask(save("cut", cheat.game.transcript()))
    assert code == 3 and "leaves the proof out" in text and "Not as far as" not in text.partition("Could")[0]


def test_evidence_from_a_dropped_branch_is_found_beside_the_transcript_and_checked(ask):
    cheat = CLASSICS["card-never-held"]
    own = keep(cheat.game, data=cheat.game.fork().step().transcript())
    beside = own.with_name(f"{own.name}.evidence")
    beside.write_bytes(proof := write_lines(cheat.game.charter, cheat.game.messages, cheat.evidence))
    code, text, _ = ask(own)
    name = cheat.game.charter.names[cheat.culprit]
    assert code == 3 and f"another file proves that {name} cheated" in text and "You left" not in text
    assert ask(beside)[0] == 1
    beside.write_bytes(proof.replace(b"bad-slot", b"own-doubt"))
    assert "cheated in this game" not in ask(own)[1]


def test_a_spectator_and_a_seat_with_only_a_journal(ask, save, game):
    watched = keep(game, None)
    _, text, report = ask(watched)
    assert not report["played_here"] and "you had no seat" in text and "Your computer" not in text
    watched.unlink()
    Home().journals.mkdir()
    Home().journal_path(game.charter, 2).touch()
    _, text, report = ask(save("given", game.transcript()))
    assert report["played_here"] and "as Ciro" in text and "no copy to compare with" in text


def test_a_game_that_was_left_says_so_unless_it_can_be_resumed(ask, game):
    own = keep(game, data=rewound(game, "play", 2).transcript())
    assert "You left after play 2." in ask(own)[1]
    Home().journals.mkdir()
    Home().journal_path(game.charter, 0).touch()
    assert "You left" not in ask(own)[1]


def test_another_game_than_expected_does_not_sound_like_a_bad_download(ask, saved, removals):
    code, text, report = ask(saved, "--expect", removals.charter.fingerprint)
    assert (code, report["verdict"], report["code"]) == (4, "damaged", "other-game")
    assert "ANOTHER GAME" in text and "DAMAGED" not in text and "unedited" not in text


def test_an_invented_accusation_is_not_laid_on_a_real_person(ask):
    assert "an accusation can be invented" in ask(FOLDER / "cheating" / "slot-not-held.jsonl")[1]


def test_a_win_after_a_removal_says_so_in_the_headline(removals):
    report = audit_transcript(removals.transcript())
    told = answer(report, Asker(presence="played", seat=2))
    assert f"{report.winner} won, after Bea was voted out and Dino left." in told.verdict.said(ENGLISH)[1]
    text = said(report, Asker(presence="played", seat=2))
    assert "Bea was voted out after play 1, by Ada, Ciro and Elio." in text
    assert "Ada was voted out once the game was decided" in text and "whether that was deserved" in text
    withheld = audit_transcript(FOLDER / "valid" / "key-withheld.jsonl")
    assert answer(withheld, Asker()).verdict.said(ENGLISH)[1].endswith(f"{withheld.winner} won.")


def test_a_phone_is_told_whom_it_trusts(game):
    text = said(
        audit_transcript(game.transcript()), Asker(presence="played", seat=1, lender="Ada", shared=(0,))
    )
    assert "Ada's computer, which also did this check" in text and "could have seen them" in text
    assert "Your computer" not in text and "only your computer" not in text


@pytest.mark.parametrize("code", language_codes())
def test_every_verdict_can_be_told_to_every_asker(code, removals):
    files = ["valid/secret-hands", "valid/leaving", "valid/fun", "cheating/forged-result", "damaged/prose"]
    files += [f"unfinished/{name}" for name in ("void", "abandoned", "header-only", "not-countersigned")]
    reports = [audit_transcript(FOLDER / f"{file}.jsonl") for file in [*files, "damaged/body-edited"]]
    reports += [audit_transcript(removals.transcript(), expect=expect) for expect in (None, "0" * 20)]
    askers = [Asker(), Asker(expected=True), Asker(presence="watched"), Asker(presence="played")]
    askers += [Asker(presence="played", seat=0, lender="Pia", shared=(1, 2))]
    askers += [Asker(convicted=Conviction("Ada", "x", aside)) for aside in (False, True)]
    askers += [
        Asker(presence="played", seat=1, agreement=each, kept="x", left=True) for each in Agreement.__args__
    ]
    for report, asker, page in itertools.product(reports, askers, (False, True)):
        language = Language(code, page=page)
        text = said(report, asker, language)
        text += str([point.said(language) for point in (*account.facts(report), *account.checks(report))])
        assert "None" not in text and "{" not in text and not (page and " --" in text)
        assert code == "en" or " the " not in text


def test_three_losses_at_four_seats_happen_42_times_in_100(ask):
    rules = Rules.preset("classic")
    games = [table("end", 4, rules, seed) for seed in range(3)]
    loser = next(seat for seat in range(4) if all(game.order[0] != seat for game in games))
    paths = [keep(game, loser, when=when) for when, game in enumerate(games)]
    assert "lost 3 games in a row. Among equal players, that happens 42% of the time" in ask(paths[2])[1]
    assert "lost 2 games in a row" in ask(paths[1])[1]
    assert "lost the last 3 games. Among equal players, that happens 42%" in ask(Home().games)[1]


def test_chances_agree_with_counting_and_with_shuffling():
    games = [OwnGame(Rules(), players, False, ()) for players in (3, 4, 5)]
    assert at_most_wins(games, 0) == pytest.approx(2 / 5)
    assert at_most_wins(games, 2) == pytest.approx(59 / 60)
    assert ranks_in_a_hand(Rules(), 13)[13] == pytest.approx(4**13 / math.comb(52, 13))
    rules, rng = Rules.preset("fun"), random.Random(1)
    drawn = statistics.mean(len(set(map(rank_of, rng.sample(rules.cards(), 18)))) for _ in range(4000))
    assert sum(ranks * p for ranks, p in ranks_in_a_hand(rules, 18).items()) == pytest.approx(drawn, abs=0.06)
    poor = tell_luck([OwnGame(Rules(), 4, False, Rules().cards()[:13])], "this")
    assert "Yours held 4, and chance gives 9.1" in str(poor[1]) and "less than 1%" in str(poor[1])


@pytest.mark.parametrize("name", ["classic", "fun", "removal", "secret-hands", "vote-for-everybody"])
def test_a_recalled_game_is_the_audited_one(name, tmp_path):
    report = audit_transcript(path := FOLDER / "valid" / f"{name}.jsonl")
    for seat in range(len(report.seats)):
        quick, full = recall(path, seat), own_game(report, seat)
        assert quick._replace(hand=sorted(quick.hand)) == full._replace(hand=sorted(full.hand))
    (tmp_path / "torn").write_bytes(path.read_bytes()[:-99])
    assert recall(tmp_path / "torn", 0) is None


def test_a_folder_gets_a_line_for_each_game_and_the_worst_exit_code(capsys, save, tmp_path, game, removals):
    keep(game)
    for name, data in {"a.jsonl": game.transcript(), "b": game.transcript(), "notes.txt": b"hi"}.items():
        save(name, data)
    save("._a.jsonl", b"\0\5\26\7")
    for name, data, code in (
        ("c.jsonl", removals.transcript(), 0),
        ("d.jsonl", (FOLDER / "unfinished/void.jsonl").read_bytes(), 3),
        ("e.jsonl", b"junk", 4),
        ("f.jsonl", (FOLDER / "cheating/slot-not-held.jsonl").read_bytes(), 1),
    ):
        save(name, data)
        assert command(audit, tmp_path) == code
        lines, summary = capsys.readouterr().out.split("\n\n")
    rows = {line.split(".jsonl")[0][-1]: " ".join(line.split()) for line in lines.splitlines()}
    assert len(rows) == len(lines.splitlines()) == 5
    assert rows["a"].startswith("VALID played here") and "(2 copies)" in rows["a"]
    assert rows["c"].startswith("VALID NOT PLAYED HERE") and "was voted out" in rows["c"]
    assert "This computer played 1 of 5" in summary and "1 file is no transcript" in summary
    assert command(audit, tmp_path, "--json") == 1
    report = json.loads(capsys.readouterr().out)
    assert report["summary"] == {"valid": 2, "cheating": 1, "unfinished": 1, "damaged": 1, "played_here": 1}
    assert [each["played_here"] for each in report["games"]].count(True) == 1


def test_a_folder_is_a_wrong_call_when_empty_or_not_alone(tmp_path, saved):
    (tmp_path / "empty").mkdir()
    with pytest.raises(DubitoError, match="holds no transcript"):
        command(audit, tmp_path / "empty")
    for more in ([saved], ["--explain", "deal"], ["--html", "x.html"]):
        with pytest.raises(DubitoError, match="audited by itself"):
            command(audit, tmp_path, *more)
