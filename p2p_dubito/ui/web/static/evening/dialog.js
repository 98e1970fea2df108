// The evening at a glance, from any screen: the standings, and who is here.

import { h, redraw } from "../dom.js";
import { openLiveDialog } from "../notices.js";
import { state } from "../peer.js";
import { t } from "../words.js";
import { endEveningButton } from "./next-game.js";
import { oldPeersNote, peopleRows } from "./people.js";
import { standingsTable } from "./standings.js";

export function showEvening() {
  openLiveDialog("evening", t("evening"), (body) => {
    const { view, standings, told } = state;
    redraw(body, [view.people, view.hosting, view.running, standings, told.old, told.standings_differ], () => [
      standings.length ? standingsTable() : h("p.quiet", {}, t("standings.none")),
      h("p.problem", {}, told.standings_differ),
      h("ul.list.people", { "aria-label": t("people") }, peopleRows(view)),
      oldPeersNote(),
      endEveningButton(view),
    ]);
  });
}
