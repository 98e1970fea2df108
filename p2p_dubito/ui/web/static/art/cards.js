// A card as an element: a face from either deck, or the back that the player has chosen.

import { h, svg } from "../dom.js";
import { frenchFace, jokerFace } from "./french.js";
import { italianFace } from "./italian.js";

const drawn = new Map();

export function cardFace(deck, card) {
  const key = `${deck} ${card}`;
  if (!drawn.has(key)) {
    const draw = deck === "italian" ? italianFace : frenchFace;
    const art = card === "JOKER" ? jokerFace() : draw(card.slice(0, -1), card.at(-1));
    drawn.set(key, h("span.card.face", {}, svg("svg", { viewBox: "0 0 100 140", "aria-hidden": true }, art)));
  }
  return drawn.get(key).cloneNode(true);
}

export const cardBack = (attributes = {}) => h("span.card.back", attributes);
