"""Keeping other sites in the same browser away from the page."""

from collections.abc import Collection, Mapping


def is_own_request(headers: Mapping[str, str], hosts: Collection[str], *, websocket: bool) -> bool:
    """Whether the request is for one of our `hosts`, which defeats DNS rebinding, and from our own page."""
    host = headers.get("host")
    # A browser names no origin when it opens the page, but always does on a WebSocket.
    origins = [f"http://{host}"] if websocket else [f"http://{host}", None]
    return host in hosts and headers.get("origin") in origins


def hardening(host: str) -> dict[str, str]:
    policy = (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        f"connect-src 'self' ws://{host}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    )
    headers = {
        "content-security-policy": policy,
        "cross-origin-resource-policy": "same-origin",
        "referrer-policy": "no-referrer",
        "x-content-type-options": "nosniff",
        "cache-control": "no-cache",
    }
    # Over plain HTTP, browsers heed this header on the loopback alone, and log an error anywhere else.
    if host.startswith(("127.", "localhost:")):
        headers["cross-origin-opener-policy"] = "same-origin"
    return headers
