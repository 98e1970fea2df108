"""What the game says, in English and Italian, as plain text."""
