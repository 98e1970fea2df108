"""One player's visit, as every screen sees it: the front door, a view of the table and the actions."""
