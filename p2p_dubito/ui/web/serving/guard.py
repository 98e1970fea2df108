"""Keeping other sites in the same browser away from the page."""

from collections.abc import Callable, Mapping


def is_own_request(headers: Mapping[str, str], is_host: Callable[[str], bool], *, websocket: bool) -> bool:
    """Whether the request is for a host of ours, which defeats DNS rebinding, and from our own page."""
    host = headers.get("host", "")
    # A browser names no origin when it opens the page, but always does on a WebSocket.
    origins = [f"http://{host}"] if websocket else [f"http://{host}", None]
    return is_host(host) and headers.get("origin") in origins


def hardening(host: str) -> dict[str, str]:
    # Older Safari takes no WebSocket for 'self', and a policy has no way to write an IPv6 address.
    socket = "" if host.startswith("[") else f" ws://{host}"
    policy = (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        f"connect-src 'self'{socket}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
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
