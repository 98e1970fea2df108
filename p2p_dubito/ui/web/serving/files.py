"""The page's files, which are the same for everybody and hold no secret."""

import gzip
import hashlib
from functools import cache, cached_property
from pathlib import Path

import msgspec

from p2p_dubito.i18n import Language
from p2p_dubito.ui.web.choices import page_words

_STATIC = Path(__file__).parents[1] / "static"
# Not left to `mimetypes`: the Windows registry often calls a script plain text, and browsers then refuse it.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}


class File:
    """The body of a response, compressed when first asked for."""

    def __init__(self, suffix: str, body: bytes) -> None:
        self.body = body
        self.content_type = f"{_TYPES[suffix]}; charset=utf-8"
        self.etag = f'W/"{hashlib.sha256(body).hexdigest()[:16]}"'

    @cached_property
    def compressed(self) -> bytes:
        return gzip.compress(self.body, mtime=0)


@cache
def static_files() -> dict[str, File]:
    """By path. A request is only ever looked up in here, so it cannot name any other file."""
    files = {
        f"/{path.relative_to(_STATIC).as_posix()}": File(path.suffix, path.read_bytes())
        for path in _STATIC.rglob("*")
        if path.suffix in _TYPES
    }
    return files | {"/": files["/index.html"]}


def words_file(language: str) -> File:
    """The page's sentences. A name that has no catalogue gives English."""
    return _words_in(Language(language, page=True))


@cache
def _words_in(language: Language) -> File:
    return File(".json", msgspec.json.encode(page_words(language)))
