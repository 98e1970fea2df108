// A phone's way in: one sentence on trust, and a name.

import { cardBack, cardFace } from "../art/cards.js";
import { icon } from "../art/icons.js";
import { h, named, redraw } from "../dom.js";
import { button, field, form, input } from "../forms.js";
import { act, ask, state } from "../peer.js";
import { t } from "../words.js";

export function entryScreen() {
  const [title, step, others] = [h("h1"), h("section.panel"), h("p.quiet")];
  const cards = [cardFace("italian", "CD"), cardBack(), cardFace("french", "QH")];
  const node = h("main.room.entry", {}, h(".welcome-mat", {}, h(".fan", { "aria-hidden": true }, cards), title, others), step);
  const name = input("name", { required: true, maxlength: state.menus.longest.name, autocomplete: "given-name", autocapitalize: "words", enterkeyhint: "go" });

  const askForName = (entry) => [
    form(t("entry.sit"), (fields) => ask("sit", fields), field(t("name"), name), h("p.trust", {}, icon("eye"), named(t("entry.trust", entry)))),
    h("a.quiet", { href: `?shared${location.hash}` }, t("entry.shared")),
  ];

  const back = () => button("", t("entry.other-name"), () => act("askforseat", { asking: false }));

  const nameTaken = (entry) => [
    h("p", {}, named(t("entry.taken", { name: entry.wanted }))),
    button(".primary", t("entry.ask"), () => act("askforseat", { asking: true })),
    back(),
  ];

  const turnedAway = (entry) => [
    h("p", { role: "alert" }, named(t("entry.turned-away", entry))),
    button("", t("entry.ask-back"), () => act("askforseat", { asking: true })),
  ];

  const waiting = (entry) => [h("p", { role: "status" }, named(t("entry.asked", entry))), h("p.number", {}, String(entry.number)), entry.wanted && back()];

  function update() {
    const { entry } = state;
    redraw(title, entry.table, () => named(entry.table));
    redraw(others, entry.here, () => t("entry.here", { count: entry.here }));
    redraw(step, [entry.computer, entry.wanted, entry.number, entry.refused, entry.turned_away], () => [
      entry.refused && h("p.problem", { role: "alert" }, named(t("entry.refused", entry))),
      (entry.number ? waiting : entry.turned_away ? turnedAway : entry.wanted ? nameTaken : askForName)(entry),
    ]);
  }

  return { node, update };
}
