"""The messages that a peer holds, in whatever order they came, and the transcript that they make.

The `ledger` puts each message before the referee, and builds the states that follow. Peers that hold the
same messages reach the same head, and so write the same `transcript`, byte for byte.
"""
