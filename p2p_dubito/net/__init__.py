"""Everything between computers (SPEC 11 to 14, and 16).

`discovery` finds a table, and `channel` opens an encrypted connection to a key. Three protocols run over
channels: `table` keeps an evening together, `mesh` carries one game, and `lobby` joins a host of wire
version 1. A computer has one listener, and the `dispatcher` hands each caller to one of the three. Nothing
here judges a move, and a frame that makes no sense only ends its link.
"""
