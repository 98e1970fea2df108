"""Cards, house rules and legal moves. No cryptography."""
