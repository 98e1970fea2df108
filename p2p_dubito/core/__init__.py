"""The protocol of one game, with no I/O: it touches no socket, file or clock (SPEC 4 to 10).

A game is a chain of steps. In each, some seats owe one signed message, and when all are in, the step
closes into the next `State`. The modules here say what a charter, a message and a state are. Then:

- `referee` judges one message against a state. It is the trusted part.
- `chain` holds the messages that have passed, and writes them as a transcript.
- `seat` decides what one player signs, and when.
"""
