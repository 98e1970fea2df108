// The shared screen's margin: the code for latecomers, the standings, and whose computer carries whom.

import { avatar } from "../art/icons.js";
import { newLines } from "../chat.js";
import { h, named, redraw, set } from "../dom.js";
import { button } from "../forms.js";
import { act, state } from "../peer.js";
import { phoneCode } from "../phones/lending.js";
import { t } from "../words.js";

const leader = (row) => h("li", {}, h("span.place", {}, String(row.place)), avatar(row), named(row.name), h("b", {}, String(row.wins)));

function invitation({ lending, grant }) {
  if (lending.address) return h(".invite", {}, phoneCode(lending), h("p", {}, t("shared.scan")));
  return grant === "owner" && [button(".gold", t("phones.start"), () => act("lend"), { symbol: "phone" }), h("p.problem", {}, lending.problem)];
}

/** It stands where a player has the chat, and answers to the same calls. */
export function sharedSide(onLine) {
  const node = h("aside.margin");
  const unheard = newLines();

  function draw() {
    const { lending, standings } = state;
    set(node, { "--rows": standings.length });
    redraw(node, [lending, standings], () => [
      standings.length > 0 && h(".leaders", {}, h("h2", {}, t("standings"), h("small", {}, t("standings.wins"))), h("ol", {}, standings.map(leader))),
      invitation(state),
    ]);
    for (const line of unheard()) onLine?.(line);
  }

  return { node, draw, open() {}, drawStory() {} };
}
