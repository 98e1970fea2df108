"""The `terminal` and the page (`web`), which decide nothing about the game.

Each is given a `Screen` from `app`. It draws the screen's view, waits for the next one, and calls the
screen's actions. What both say in the same way is in `words`.
"""
