"""The table in a browser, served by the player's own peer on loopback."""
