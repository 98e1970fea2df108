// The shared screen before and between games: who won, who is here, and the host's button to deal.

import { avatar, icon } from "../art/icons.js";
import { h, named, redraw, set } from "../dom.js";
import { changedRules, dealButton, endEveningButton, nextGameText } from "../evening/next-game.js";
import { isHere, shownPeople, stateTag } from "../evening/people.js";
import { button } from "../forms.js";
import { act, state } from "../peer.js";
import { t } from "../words.js";
import { sharedSide } from "./side.js";

export function gatheringPanel() {
  const [heading, people, changes, foot] = [h("header"), h("ul.company"), h("div"), h("footer")];
  const node = h("section.gathering", { hidden: true }, heading, people, changes, foot);

  function draw(view) {
    if (view.stage !== "lobby" && !view.ending) return;
    const { told, grant } = state;
    const here = shownPeople(view).filter(isHere);
    const winner = view.players[view.ending?.winner]?.id;
    const guest = (person) =>
      h("li", { "data-winner": person.id === winner }, person.id === winner && icon("crown"), avatar(person), named(person.name), stateTag(person));
    set(node, { hidden: false });
    set(people, { "data-crowd": here.length > 10 ? "large" : here.length > 5 ? "middling" : "small" });
    redraw(heading, [view.table, told.ending, told.settings], () =>
      view.ending ? h("h2", { "data-long": told.ending.length > 40 }, named(told.ending)) : [h("h2", {}, named(view.table)), h("p", {}, told.settings.slice(1, 3).join(" · "))],
    );
    redraw(people, [here, winner], () => here.map(guest));
    redraw(changes, told.changed, changedRules);
    redraw(foot, [nextGameText(view), view.hosting, view.can_start, view.running, view.people, state.standings.length], () => [
      h("p", { role: "status" }, named(nextGameText(view))),
      grant === "owner" && view.hosting && !view.running && h(
        ".row",
        {},
        dealButton(view),
        button(".on-felt", t("bot.add"), () => act("addbot", { level: state.preferences.level }), { symbol: "plus", "data-key": "add" }),
        endEveningButton(view, ".on-felt"),
      ),
    ]);
  }

  return { node, draw };
}

export function gatheringScreen() {
  const [gathering, side] = [gatheringPanel(), sharedSide()];
  const node = h(".table-screen", {}, h("main", {}, h("h1.unseen", {}, state.view.table), gathering.node), side.node);

  function update() {
    gathering.draw(state.view);
    side.draw();
  }

  return { node, update };
}
