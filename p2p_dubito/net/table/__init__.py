"""The table protocol: what computers say to each other around the games of one evening (SPEC 16).

Every computer keeps a link to every other, and declares on it who is at that computer and what they wish.
One of them is the host. It merges the declarations into a roster, and adds a deal to it when enough people
are ready. If the host goes, the others choose the next by a rule that needs no vote (`succession`).

The host is trusted with the order of things and with nothing else. Each computer checks a deal against
what its people were shown (`deals`). Chat is signed by its author (`chat`). The standings are worked out
from transcripts, which any computer can supply (`exchange`). No game depends on any of this once it is
dealt: its seats then talk through their own mesh.
"""
