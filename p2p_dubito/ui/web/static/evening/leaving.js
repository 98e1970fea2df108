// Leaving: what it does to the others, and the gentler ways to go.

import { h, named } from "../dom.js";
import { button } from "../forms.js";
import { closeDialog, openDialog } from "../notices.js";
import { act, state } from "../peer.js";
import { allOf, t } from "../words.js";
import { isHere } from "./people.js";

export const holdsCards = (view) => view.me !== null && ["dealing", "playing"].includes(view.stage) && !view.ending && !view.players[view.me].place;

function way(kind, key, type, details) {
  const go = async () => (await act(type, details)).error || closeDialog();
  return button(`${kind}.way`, [h("b", {}, t(`leave.${key}`)), " ", h("small", {}, t(`leave.${key}.what`))], go);
}

export function confirmLeaving() {
  const { view, grant } = state;
  const playing = holdsCards(view);
  const others = view.people.some((person) => isHere(person) && !person.bot && person.id !== view.person);
  if (view.closed || (!playing && !others && grant === "owner")) return act("leave");
  const along = view.practice ? [] : view.takes_along;
  const stay = button("", t("leave.stay"), closeDialog, { autofocus: true });
  openDialog(
    "confirm",
    t("leave"),
    along.length > 0 && h("p.note-box", {}, named(t("leave.along", { names: allOf(along), count: along.length }))),
    view.hosting && view.people.some((person) => isHere(person) && !person.mine) && h("p", {}, t("leave.host")),
    playing && !view.practice
      ? [!view.leaving && way(".primary", "stand-in", "leave", { stand_in: true }), way("", "game", "leavegame"), way(".danger", "now", "leave"), stay]
      : [h("p", {}, t(playing ? "leave.practice" : "leave.between")), h(".row", {}, stay, button(".danger", t("leave.go"), () => act("leave")))],
  );
}
