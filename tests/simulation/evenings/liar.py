"""A computer that lies in every frame of the table protocol (SPEC 16), and otherwise plays by the rules."""

import json
from copy import deepcopy

import trio
from msgspec.structs import replace

from p2p_dubito.crypto.signing import SigningKey
from p2p_dubito.net import frames
from p2p_dubito.net.table import deals
from p2p_dubito.net.table.frames import Fetch, Goodbye, Records
from p2p_dubito.net.table.vouchers import vouch

ODD = [
    *(None, True, False, 0, -1, 1, 2, 13, 2**53 - 1, 1.5, [], {}, [[]], [{}], [None], {"players": [1]}),
    *("", " ", "00", "00" * 32, "ff" * 32, "ff" * 64, "you", "\x1b[2J", "\u202eada", "\u3164", "x" * 24),
    *("owner", "bot", "phone", "ready", "awaited", "out", "watching", "playing", "gone", "turned-away"),
]


def places_in(value):
    """Every (container, key) in a JSON value."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places_in(value[key])


class TableLiar:
    def __init__(self, table, rng):
        self._table, self._rng = table, rng
        self._membership = table.membership
        self.lies = 0

    async def run(self):
        makers = [self._presence, self._invented_people, self._roster, self._deal, self._chat, self._other]
        while True:
            await trio.sleep(self._rng.expovariate(2))
            frame = self._rng.choice(makers)()
            data = self._spoil(frame) if self._rng.random() < 0.8 else frames.encode(frame)
            links = self._membership._links
            for computer in sorted(links.open):
                if self._rng.random() < 0.8:  # so not everybody hears the same
                    links.send(computer, data)
                    self.lies += 1

    def _spoil(self, frame):
        """Change, drop or repeat a part. Values from elsewhere in the frame pass most checks of form."""
        rng, value = self._rng, json.loads(frames.encode(frame))
        for _ in range(rng.choice((1, 1, 2, 4))):
            if not (places := [place for place in places_in(value) if place[1] != "type"]):
                break
            # By key first, or the many fields of the members would crowd out the rest.
            wanted = rng.choice(sorted({str(key) for _, key in places}))
            holder, key = rng.choice([place for place in places if str(place[1]) == wanted])
            alike = [each[at] for each, at in places if type(each[at]) is type(holder[key])]
            match rng.randrange(5):
                case 0:
                    del holder[key]
                case 1 if isinstance(holder, list):
                    holder.append(deepcopy(holder[key]))
                case 2 | 3:
                    holder[key] = deepcopy(rng.choice(alike))
                case _:
                    holder[key] = deepcopy(rng.choice(ODD))
        return json.dumps(value).encode()

    def _presence(self):
        membership = self._membership
        host = self._rng.choice([membership.host, membership.host, membership.me])
        return replace(membership._presences[membership.me], host=host)

    def _invented_people(self):
        rng, table, people = self._rng, self._table, []
        keys = [SigningKey(rng.randbytes(32)) for _ in range(rng.choice((2, 4, 20)))]
        for _ in range(rng.choice((1, 3, 14))):
            person, seat = rng.choice(keys), rng.choice(keys)
            voucher = vouch(table.stored.id, self._membership.me, person, seat)
            name = rng.choice([member.name for member in table.roster.members] or ["Ada"])
            entry = replace(table.owner.entry, key=person.public.hex(), seat=seat.public.hex(), name=name)
            people.append(replace(entry, voucher=voucher, wish=rng.choice(["out", "awaited", "watching"])))
        return replace(self._presence(), people=(table.owner.entry, *people)[:14])

    def _roster(self):
        return replace(self._table.roster, host=self._membership.me)

    def _deal(self):
        """Of everybody in reach, whether or not they are ready, or still in another game."""
        roster, presences = self._roster(), self._membership._presences
        declared = {entry.key for presence in presences.values() for entry in presence.people}
        known = (each for each in roster.members if each.key in declared and each.computer in presences)
        ready = replace(roster, members=tuple(replace(each, state="ready") for each in known))
        return deals.dealt(ready, presences, {}) if self._membership.hosting else roster

    def _chat(self):
        kind = self._rng.choice(["said", "handed-over", "sung"])
        return self._table.talk.chat.sign(self._table.owner.key, kind, self._rng.choice(ODD[16:26]))

    def _other(self):
        rng = self._rng
        games = (*self._table.roster.games, rng.randbytes(32).hex())
        game = rng.choice(games)
        refusal = frames.Refuse(rng.choice(["turned-away", "closed", "full", "?"]))
        piece = self._table.scores.piece(rng.choice(games), 0)
        return rng.choice([Records(games), Fetch(game, 0), replace(piece, game=game), Goodbye(), refusal])
