"""What is kept on disk for a user, all in one `home` folder.

A seat's `journal` is only ever appended to, and a message is on the disk before it is sent, so a seat that
crashes never signs twice. Every other file is replaced whole (`files`): the preferences, the transcripts, and
the `evening`, which lets a computer come back between games. `past_games` lists transcripts by a `glance` at
their two ends, and verifies nothing.
"""
