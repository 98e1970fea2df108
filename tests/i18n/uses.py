"""Which keys of the catalogue the program's Python and JavaScript can ask for."""

import ast
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import p2p_dubito

PACKAGE = Path(p2p_dubito.__file__).parent
BLANK = "\0"

_KEY = re.compile(rf"[\w.{BLANK}-]+")
_WORDING_CALLS = {"Phrase", "language", "words", "tell"}


class Use(NamedTuple):
    """A string that may be a key. BLANK stands for a part that is computed."""

    text: str
    file: str
    certain: bool  # it is the first argument of a call that words a key
    values: frozenset[str] | None = None  # the names that the call passes, where the source shows them all

    def fits(self, key):
        """A computed part is made of words from the source. One that comes first is a string in it."""
        found = re.fullmatch(re.escape(self.text).replace(BLANK, "(.*)"), key)
        if not found or not set(re.findall(r"\w+", " ".join(found.groups()))) <= _words():
            return False
        leading = self.text.removeprefix("web.").startswith(BLANK)
        return (
            not leading or found[1] in _strings(self.file) or ("." in found[1] and found[1] in _strings(None))
        )


@cache
def uses():
    found = []
    for path in PACKAGE.rglob("*"):
        if read := {".py": _in_python, ".js": _in_script}.get(path.suffix):
            found += read(path.read_text("utf-8"), path.relative_to(PACKAGE).as_posix())
    return [use for use in found if _KEY.fullmatch(use.text) and (BLANK not in use.text or _is_pattern(use))]


def _is_pattern(use):
    """It has a fixed word and a dot, or it is surely a key."""
    text = use.text.removeprefix("web.")
    return "." in text and (use.certain or re.search("[a-z]", text))


@cache
def _strings(file):
    """Those of one file, or of all. The page is handed some of its strings by the Python beside it."""
    near = [
        use
        for use in uses()
        if file in (use.file, None) or (file.endswith(".js") and use.file.startswith("ui/web/"))
    ]
    return {use.text.removeprefix("web.") for use in near}


@cache
def _words():
    sources = (path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".js"))
    return {word for path in sources for word in re.findall(r"\w+", path.read_text("utf-8"))}


def _in_python(source, file):
    for node in ast.walk(ast.parse(source)):
        if text := _text(node):
            yield Use(text, file, False)
        if isinstance(node, ast.Call) and node.args and (text := _text(node.args[0])):
            called = ast.unparse(node.func).replace("._", ".")
            if called.rpartition(".")[2].lstrip("_") in _WORDING_CALLS or called.endswith("terminal.error"):
                names = [keyword.arg for keyword in node.keywords]
                yield Use(text, file, True, None if None in names else frozenset(names))


def _text(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(_text(part) or BLANK for part in node.values)
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value.replace("{}", BLANK)
    return None


def _in_script(source, file):
    """The page's `t("x")` is the entry `web.x`."""
    source = re.sub(r"\$\{[^{}`]*\}", BLANK, source)
    for call, _, text in re.findall(rf"""(\bt\()?(["'`])([\w.{BLANK}-]+)(?=\2)""", source):
        yield Use(f"web.{text}", file, bool(call))
