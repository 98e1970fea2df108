// The players round the table, clockwise in order of play, with this player at the bottom.

import { cardBack } from "../art/cards.js";
import { avatar, hueOf, icon } from "../art/icons.js";
import { h, put, range, redraw, set } from "../dom.js";
import { carrierText } from "../evening/people.js";
import { t } from "../words.js";

const BUBBLE_MS = 4000;
const MOST_FANNED = 7;
// How many sit at each of the two short sides, by the number of other players.
const AT_A_SIDE = [0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 3, 3];
// A phone has no width to spare beside the pile, so the far side fills first.
const AT_A_PHONES_SIDE = [0, 0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 3, 3];
const phone = matchMedia("(width < 36rem), (height < 30rem)");

/** `onReshape` is called when the window has changed so much that the seats must be drawn again. */
export function seatsPanel(onReshape) {
  phone.addEventListener("change", onReshape);
  const sides = Object.fromEntries(["bottom", "left", "top", "right"].map((side) => [side, h(`.side.${side}`)]));
  const seats = [];
  let seating;

  function seatAt(seat) {
    if (!seats[seat]) {
      const [body, speech] = [h(".seat-body"), h(".speech", { "aria-hidden": true })];
      seats[seat] = { body, speech, node: h(".seat", { role: "group" }, body, speech) };
    }
    return seats[seat];
  }

  function arrange(view, felt) {
    const order = view.order.length ? view.order : range(view.players.length);
    if (seating === String([order, view.me, phone.matches])) return;
    seating = String([order, view.me, phone.matches]);
    const first = Math.max(0, order.indexOf(view.me));
    const [nearest, ...others] = [...order.slice(first), ...order.slice(0, first)].map((seat) => seatAt(seat).node);
    const each = (phone.matches ? AT_A_PHONES_SIDE : AT_A_SIDE)[others.length];
    put(sides.bottom, nearest);
    put(sides.left, others.splice(0, each));
    put(sides.right, others.splice(others.length - each));
    put(sides.top, others);
    set(felt, { "data-rows": each });
  }

  function draw(view, felt) {
    arrange(view, felt);
    view.players.forEach((player, seat) => {
      const { node, body } = seatAt(seat);
      const [mine, turn, dealt] = [seat === view.me, seat === view.turn, view.order.length > 0];
      const note = noteOn(player);
      const label = [player.name, mine && t("you"), carrierText(player), dealt && t("cards", { count: player.cards }), note, turn && t("turn.theirs")];
      set(node, {
        "aria-label": label.filter(Boolean).join(", "),
        title: [player.name, carrierText(player)].filter(Boolean).join(", "),
        "data-turn": turn,
        "data-claimant": seat === view.claim?.seat,
        "data-absent": player.gone || !player.online,
      });
      redraw(body, [player, dealt], () => [
        h(
          ".figure",
          { "aria-hidden": true },
          !mine && h(".held", {}, fan(Math.min(player.cards, MOST_FANNED))),
          avatar(player),
          player.lent && h("span.lent", { "--hue": hueOf(player.computer) }, icon("phone")),
          dealt && !player.gone && !player.place && h("span.count", { "data-few": player.cards <= 2 }, String(player.cards)),
        ),
        h("bdi.name", { "aria-hidden": true }, player.name),
        note && h("span.note", { "aria-hidden": true }, note),
      ]);
    });
  }

  function speak(seat, text, manner = "calm") {
    const bubble = h(`bdi.bubble.${manner}`, {}, text);
    put(seatAt(seat).speech, bubble);
    setTimeout(() => bubble.remove(), manner === "loud" ? BUBBLE_MS / 2 : BUBBLE_MS);
  }

  const avatarOf = (seat) => seatAt(seat).body.querySelector(".avatar");
  return { nodes: Object.values(sides), draw, speak, avatarOf, close: () => phone.removeEventListener("change", onReshape) };
}

const fan = (count) => range(count).map((index) => cardBack({ "--turn": `${(index - (count - 1) / 2) * 15}deg` }));

function noteOn({ gone, place, online, away }) {
  if (place) return t("place", { place });
  if (gone) return t("gone");
  if (!online) return t("offline");
  return away && t("away");
}
