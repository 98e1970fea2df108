"""Dubito, the Italian bluffing card game, with no server and a provably fair deal."""
