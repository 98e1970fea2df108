"""Finding tables on the LAN, and being found (SPEC 11).

Anybody can forge an mDNS record, so an announcement is only a hint: a table is listed once it has answered
a probe under the announced key. `doctor` explains why that does not happen.
"""
