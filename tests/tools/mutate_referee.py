"""Remove each check of the referee in turn, on a copy, and see a test fail.

    python -m tests.tools.mutate_referee [TEXT]

With TEXT, only the checks whose description holds it. Exits 1 if any check can go unnoticed,
other than those listed as redundant.
"""

import ast
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
CORE = Path("p2p_dubito", "core")

# Besides every `require` and every size given to `unhex`: each clause of each condition in these functions.
GUARDS = {
    "evidence.py": {"conflict", "_slot", "_breaks", "add"},
    "messages.py": {"parse", "is_authentic"},
    "votes.py": {"read", "tally"},
    "verdicts.py": {"authentic"},
    "ledger.py": {"add", "_place", "_has_room_for", "_judge", "_park", "_count"},
}
# No message can tell these from their absence.
REDUNDANT = {
    "body.rank in state.rules.pack.ranks": "no other rank has a set's worth of cards, not even the jokers",
}
# The quickest first, because a run stops at its first failure.
TESTS = [
    "tests/cheats/test_catalogue.py",
    "tests/core/referee",
    "tests/core/test_parsing.py",
    "tests/core/chain",
]


class Mutant(NamedTuple):
    file: str
    function: str
    node: ast.expr
    replacement: str

    def __str__(self):
        return (
            f"{self.file}:{self.node.lineno} {self.function}: {ast.unparse(self.node)} -> {self.replacement}"
        )

    def applied_to(self, source):
        lines, node = source.splitlines(keepends=True), self.node
        before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
        after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
        return before + f"({self.replacement})".encode() + after


def clauses(condition, neutral):
    """Each part of a condition, with what stands in its place once it is gone."""
    if isinstance(condition, ast.BoolOp):
        for part in condition.values:
            yield from clauses(part, isinstance(condition.op, ast.And))
    elif isinstance(condition, ast.UnaryOp) and isinstance(condition.op, ast.Not):
        yield from clauses(condition.operand, not neutral)
    elif isinstance(condition, ast.Compare) and len(condition.ops) == 2:
        first, middle, last = condition.left, *condition.comparators
        yield condition, ast.unparse(ast.Compare(first, condition.ops[:1], [middle]))
        yield condition, ast.unparse(ast.Compare(middle, condition.ops[1:], [last]))
    else:
        yield condition, str(neutral)


def removals(node, guarding):
    match node:
        case ast.Call(func=ast.Name("require"), args=[condition, _]):
            for part, stand_in in clauses(condition, True):
                # A proof is still decoded, so that only a well-formed false one shows that it is unchecked.
                yield part, f"{ast.unparse(part)} or True" if isinstance(part, ast.Call) else stand_in
        case ast.Call(func=ast.Name("unhex"), args=[_, size]):
            yield size, "None"
        case ast.If(test=condition) | ast.IfExp(test=condition) if guarding:
            yield from clauses(condition, False)
            # Dropping one part of an `and` only widens it, so the whole goes too.
            if isinstance(condition, ast.BoolOp) and isinstance(condition.op, ast.And):
                yield condition, "False"
        case ast.comprehension(ifs=[condition]) | ast.Return(ast.BoolOp() | ast.Compare() as condition) if (
            guarding
        ):
            yield from clauses(condition, True)


def mutants(root):
    for path in sorted((root / CORE).rglob("*.py")):
        for function in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(function, ast.FunctionDef):
                guarding = function.name in GUARDS.get(path.name, ())
                for node in ast.walk(function):
                    yield from (
                        Mutant(path.relative_to(root / CORE).as_posix(), function.name, *each)
                        for each in removals(node, guarding)
                    )


def first_failure(copy):
    """The test that fails, or None. Cached bytecode is kept out, because it could hide a mutant."""
    command = [sys.executable, "-m", "pytest", "-xq", "--tb=no", "--assert=plain", "-ptrio", *TESTS]
    settings = {"PYTHONDONTWRITEBYTECODE": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    run = subprocess.run(command, cwd=copy, env=os.environ | settings, capture_output=True, text=True)
    if run.returncode not in (0, 1):
        sys.exit(f"The tests could not be run:\n{run.stdout}{run.stderr}")
    return re.search(r"^(?:FAILED|ERROR) (.+?)(?: - |$)", run.stdout, re.M)[1] if run.returncode else None


def main(wanted=""):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for part in ("p2p_dubito", "tests"):
            shutil.copytree(ROOT / part, copy / part, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", copy)
        if failure := first_failure(copy):
            sys.exit(f"{failure} fails with every check in place. Mend that first.")
        chosen, tally = [mutant for mutant in mutants(copy) if wanted in str(mutant)], Counter()
        for mutant in chosen:
            path = copy / CORE / mutant.file
            source = path.read_bytes()
            path.write_bytes(mutant.applied_to(source))
            failure = first_failure(copy)
            path.write_bytes(source)
            excuse = REDUNDANT.get(ast.unparse(mutant.node))
            fate = "caught" if failure else "redundant" if excuse else "UNNOTICED"
            tally[fate] += 1
            print(f"{mutant}\n    {fate}: {failure or excuse or 'every test passes'}", flush=True)
    print(f"{len(chosen)} checks removed: {', '.join(f'{count} {fate}' for fate, count in tally.items())}")
    return 1 if tally["UNNOTICED"] or not chosen else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]))
