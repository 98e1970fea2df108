"""An evening as the program lives it, between the protocol below and the terminal or page above.

| Class      | Is                                                              | Lives as long as |
|------------|-----------------------------------------------------------------|------------------|
| `Computer` | this program: its owner's name, home folder and tables nearby   | the process      |
| `Table`    | one listener and code; who is here, the chat and the scores     | the evening      |
| `Person`   | the owner, a bot or somebody at a phone, on this computer       | their stay       |
| `Game`     | one charter, with this computer's seats in it                   | one deal         |
| `Seat`     | a person's keys, journal and hand, moved by a controller        | one game         |
| `Screen`   | a view of the table, and the actions that its grant allows      | its person       |

`entering` has the ways to a table, and `states` the states that a table and a seat go through. Changes
flow one way: a screen's action or a frame changes the table, the table signals its screens, and each screen
builds a new immutable view when it is next asked for one.
"""
