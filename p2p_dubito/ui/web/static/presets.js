// The ready-made rules, each with its cards and a sentence, so that nobody chooses blind.

import { cardFace } from "./art/cards.js";
import { h } from "./dom.js";
import { switches } from "./forms.js";
import { state } from "./peer.js";
import { t } from "./words.js";

const CARDS = {
  classic: ["french", "QH", "KS", "AD"],
  italian: ["italian", "RC", "RS", "RD"],
  fun: ["french", "8C", "8H", "JOKER"],
};

export function presetLabel(preset) {
  const [deck, ...cards] = CARDS[preset];
  return h(
    "span.preset-label",
    {},
    h("span.fan", { "aria-hidden": true }, cards.map((card) => cardFace(deck, card))),
    h("b", {}, t(`preset.${preset}`)),
    " ",
    h("small", {}, t(`preset.${preset}.what`)),
  );
}

export const presetChoice = (title, chosen, choose) => switches("preset", title, state.menus.preferences.preset, chosen, presetLabel, choose);
