"""Whether many deals, taken together, look uniformly random.

The proofs show that each deal followed the protocol. These statistics ask the separate question whether the
protocol's deals are fair in fact, and whether a folder of games was rigged by somebody who held every key.
`deals.py` makes or gathers the deals, `uniformity.py` tests them by seat, and `by_person.py` by name.
"""
