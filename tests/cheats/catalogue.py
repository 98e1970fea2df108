"""Every cheat. Each is run against honest peers and kept as a vector."""

from tests.cheats import at_the_deal, at_the_table, in_form, in_votes
from tests.cheats.cheat import Cheat

CHEATS = [
    value
    for module in (in_form, in_votes, at_the_deal, at_the_table)
    for value in vars(module).values()
    if isinstance(value, Cheat)
]
