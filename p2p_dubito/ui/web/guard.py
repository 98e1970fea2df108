"""Who may talk to the page's server: this player's own tab, and no other site or account."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = "127.0.0.1"


class Keys:
    """The token opens the table for as long as the peer runs. The ticket does so once.

    A browser is started with the ticket, because other accounts can read a command line.
    """

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        self._ticket: str | None = None

    def issue_ticket(self) -> str:
        self._ticket = secrets.token_urlsafe(24)
        return self._ticket

    def admit(self, key: str) -> bool:
        if self._ticket and secrets.compare_digest(key.encode(), self._ticket.encode()):
            self._ticket = None
            return True
        return secrets.compare_digest(key.encode(), self.token.encode())


class Guard:
    """Refuses other hosts (DNS rebinding) and other origins, and hardens every response."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = (f"{LOOPBACK}:{port}", f"localhost:{port}")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            # There is nothing to start or stop, and Starlette would log a cancellation as a failure.
            for _ in ("startup", "shutdown"):
                await send({"type": f"{(await receive())['type']}.complete"})
            return
        headers = Headers(scope=scope)
        host, live = headers.get("host"), scope["type"] == "websocket"
        # A browser names no origin when it opens the page, but always does on a WebSocket.
        origins = [f"http://{host}"] if live else [f"http://{host}", None]
        if host not in self._hosts or headers.get("origin") not in origins:
            refusal = PlainTextResponse("Open the address that dubito printed.", 403)
            await (WebSocketClose() if live else refusal)(scope, receive, send)
            return

        async def send_hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_hardening(str(host)))
            await send(message)

        await self._app(scope, receive, send_hardened)


def _hardening(host: str) -> dict[str, str]:
    policy = (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        f"connect-src 'self' ws://{host}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    )
    return {
        "content-security-policy": policy,
        "cross-origin-opener-policy": "same-origin",
        "cross-origin-resource-policy": "same-origin",
        "referrer-policy": "no-referrer",
        "x-content-type-options": "nosniff",
        "cache-control": "no-cache",
    }
