// The evening's standings, as the games' own records give them.

import { avatar } from "../art/icons.js";
import { h, named } from "../dom.js";
import { state } from "../peer.js";
import { t } from "../words.js";

const COLUMNS = ["wins", "games", "bluffs_caught", "good_doubts", "walked_out"];

export function standingsTable(rows = state.standings) {
  const row = (each) =>
    h(
      "tr",
      { "data-me": each.identity === state.view.person },
      h("th", { scope: "row" }, h("div", {}, h("span.place", {}, String(each.place)), avatar(each), named(each.name))),
      COLUMNS.map((column) => h("td", {}, String(each[column]))),
    );
  const heads = [t("score.player"), ...COLUMNS.map((column) => t(`standings.${column}`))].map((head) => h("th", { scope: "col" }, head));
  return h("table.scoreboard.standings", { "aria-label": t("standings") }, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, rows.map(row)));
}

/** Nothing until a game has ended. */
export const standingsSection = () =>
  state.standings.length > 0 && [h("h2", {}, t("standings")), standingsTable(), h("p.problem", {}, state.told.standings_differ)];
