"""All that a tab needs of its connection, whether that is the owner's loopback socket or a phone's."""

from typing import Protocol

from p2p_dubito.ui.web.serving.connections import ChannelClosed

__all__ = ["ChannelClosed", "PageChannel"]


class PageChannel(Protocol):
    """Whole messages to and from one page. Both methods raise ChannelClosed, which needs no catching."""

    async def send_text(self, text: str) -> None:
        """Any number of tasks may send at once."""

    async def receive_text(self) -> str:
        """One task must always wait here, since this is also what notices a page that has gone."""
