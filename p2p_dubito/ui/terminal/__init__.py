"""The table in a terminal, for a person at a keyboard or a script on a pipe.

Output has two parts. `narrator` compares each view with the one before and writes what changed, as lines
that scroll; `game_news`, `people` and `scores` word its parts. `panel` draws what stands under them and
changes in place, where the `console` can do that.

Input goes the other way: `keyboard` queues lines, `lines` decides when each is due, and `controls` carries
it out. `table_loop` alternates between the two directions, and `front` does the same before there is a
table. `run` holds the entry points.
"""
