"""Installs the package as a player would, outside the checkout, and plays with it.

python -m tests.tools.check_release          the wheel
python -m tests.tools.check_release --git    also `pip install git+file://...` of the last commit
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
import venv
from pathlib import Path

ROOT = Path(__file__).parents[2].resolve()
STATIC = ROOT / "p2p_dubito" / "ui" / "web" / "static"


def build_wheel(folder):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def check(requirement, folder):
    venv.create(folder / "venv", with_pip=True)
    scripts = folder / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    subprocess.run([scripts / "pip", "install", "-q", requirement], check=True)
    elsewhere = {"cwd": folder, "env": os.environ | {"DUBITO_HOME": str(folder / "home")}, "text": True}

    def dubito(*words):
        return subprocess.check_output(
            [scripts / "dubito", *words], stdin=subprocess.DEVNULL, timeout=300, **elsewhere
        )

    print(dubito("--version"), end="")
    dubito("practice", "--bot", "--pause", "0", "--transcript", "game.jsonl")
    report = json.loads(dubito("audit", "game.jsonl", "--json"))
    assert report["verdict"] == "valid", report
    print(f"In the terminal, {report['winner']} won a valid game of {report['plays']} plays.")

    command = [scripts / "dubito", "practice", "--ui", "web", "--no-open"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, **elsewhere) as peer:
        try:
            check_page(
                next(found[0] for line in peer.stdout if (found := re.search(r"http://[\d.:]+", line)))
            )
        finally:
            peer.kill()


def check_page(origin):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    files = [path for path in STATIC.rglob("*") if path.is_file()]
    for path in files:
        with direct.open(f"{origin}/{path.relative_to(STATIC).as_posix()}", timeout=30) as response:
            assert response.read() == path.read_bytes(), path
    print(f"The browser table serves all {len(files)} of its files.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--git", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        check(build_wheel(folder), folder / "wheel")
        if options.git:
            check(f"git+{ROOT.as_uri()}", folder / "git")


if __name__ == "__main__":
    main()
