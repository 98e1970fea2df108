// How the last doubt ended. It stays on show while play goes on, for whoever looked away.

import { cardFace } from "../art/cards.js";
import { h, named, redraw, set } from "../dom.js";
import { state } from "../peer.js";
import { t } from "../words.js";

/** Who takes the pile after these cards were turned over, as in "Ben takes the pile: 6 cards". */
export function takerText({ taker, pile }) {
  const { me, players } = state.view;
  return t(taker === me ? "takes.you" : "takes", { name: players[taker].name, cards: t("cards", { count: pile }) });
}

export const verdictText = ({ truthful }) => t(truthful ? "verdict.true" : "verdict.bluff");

export function lastDoubtPanel() {
  const node = h(".last-doubt", { role: "group", "aria-label": t("last-doubt") });

  function content(opened) {
    const { deck } = state;
    const corner = (card) => h("span.corner", { role: "img", "aria-label": deck.cards[card] }, cardFace(deck.pack, card));
    return [
      h("span.label", { "aria-hidden": true }, t("last-doubt")),
      h("span.corners", {}, opened.cards.map(corner)),
      h("strong", { "data-bluff": !opened.truthful }, verdictText(opened)),
      h("span.taker", {}, named(takerText(opened))),
    ];
  }

  function draw(story) {
    const opened = story.findLast(({ event }) => event.type === "opened")?.event;
    set(node, { "data-stale": false });
    redraw(node, opened ?? null, () => opened && content(opened));
  }

  return { node, draw, fade: () => set(node, { "data-stale": true }) };
}
