"""Hashes, signatures, sealed cards and the proofs about them. Knows no game."""
