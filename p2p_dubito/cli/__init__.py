"""The `dubito` command.

`main` lists the subcommands. Each has a module with `configure`, which declares its arguments, and `run`.
Those modules import little, and load what does the work only when they run, so that the help is quick.
The commands that take a seat share `seat_arguments` and `take_seat`.
"""
