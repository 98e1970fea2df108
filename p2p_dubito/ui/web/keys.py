"""What opens the owner's page: their own tab has it, and no other site or account."""

import secrets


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
