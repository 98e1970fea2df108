// The end of the evening: the best three on a stage, and the rest of the company below.

import { avatar, icon } from "../art/icons.js";
import { h, named, range, redraw } from "../dom.js";
import { button, singleClick } from "../forms.js";
import { announce } from "../notices.js";
import { act, state } from "../peer.js";
import { sound } from "../sound.js";
import { allOf, t, today } from "../words.js";
import { standingsTable } from "./standings.js";

const CONFETTI = 46;
const AWARDS = { good_doubts: "🧐", bluffs_caught: "🤥" };
// An award that more than this many share tells nobody apart.
const MOST_AWARDED = 2;

const names = (rows) => named(allOf(rows.map(({ name }) => name)));

/** Those who tie share a step, and the step after theirs stays away. */
function step(place) {
  const rows = state.standings.filter((row) => row.place === place);
  return (
    rows.length > 0 &&
    h(
      "li.step",
      { "data-place": place, "--sharing": rows.length },
      place === 1 && icon("crown"),
      h(".faces", {}, rows.map(avatar)),
      h("h2", {}, names(rows)),
      h(".block", {}, h("b", {}, String(place)), h("span", {}, t("podium.wins", { count: rows[0].wins }))),
    )
  );
}

function award([column, emoji]) {
  const count = Math.max(...state.standings.map((row) => row[column]));
  const rows = state.standings.filter((row) => row[column] === count);
  return (
    count > 0 &&
    rows.length <= MOST_AWARDED &&
    h("li", {}, h("span.emoji", { "aria-hidden": true }, emoji), h("small", {}, t(`award.${column}`)), h("b", {}, names(rows)), h("small", {}, t(`award.${column}.count`, { count })))
  );
}

// Scattered by arithmetic, so that every screen shows the same picture.
const confetti = (index) =>
  h("i", { "--x": `${(index * 61.8) % 100}%`, "--y": `${27 + ((index * index * 7.3) % 30)}%`, "--turn": `${index * 47}deg`, "--hue": (index * 83) % 360 });

function theatre({ table, people, game_number: count }) {
  // A table is named after its host by default, and that name over the podium would read as the winner's.
  const title = people.some(({ name }) => name === table) ? t("podium.table-of", { name: table }) : table;
  return h(
    ".theatre",
    {},
    h(".scenery", { "aria-hidden": true }, range(CONFETTI).map(confetti), h(".curtain"), h(".curtain"), h(".valance")),
    h("header", {}, h("h1", {}, named(title)), h("p", {}, `Dubito · ${today()} · ${t("podium.games", { count })}`)),
    h("ol.podium", {}, [1, 2, 3].map(step)),
    h("ul.awards", {}, Object.entries(AWARDS).map(award)),
  );
}

/** A new deal takes the podium away again. */
function encore(view) {
  const kind = state.shared ? "" : ".large";
  if (view.hosting && view.can_start) return button(kind, t("encore"), () => act("start"), { "data-key": "encore" });
  return view.can_ready && button(kind, t("encore.me"), singleClick(() => act("ready")), { "data-key": "encore" });
}

export function podiumScreen() {
  const [stage, rest] = [h("div"), h(".stack")];
  const node = h("main.room.finale", {}, stage, rest);
  const home = () => button(".large", t(state.grant === "owner" ? "door" : "go-home"), () => act("leave"), { symbol: "leave", "data-key": "home" });

  function update() {
    const { view, standings, shared, told } = state;
    redraw(stage, standings, () => theatre(view));
    redraw(rest, [standings, view.closed, told.standings_differ, view.people, view.can_start, view.can_ready], () => [
      !shared && h("section.panel", {}, standingsTable(), h("p.problem", {}, told.standings_differ)),
      h(".row", {}, !view.closed && encore(view), !shared && (state.grant === "owner" || !view.closed) && home()),
    ]);
  }

  const first = state.standings.filter(({ place }) => place === 1);
  announce(t("podium.won", { names: allOf(first.map(({ name }) => name)), count: first.length }));
  sound("win");
  return { node, update };
}
