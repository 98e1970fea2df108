"""The table in a terminal: a story that only grows, and one line to type on."""
