// When the game stands still, or goes on without this player: a pause, a long wait, being away, only watching.

import { icon } from "../art/icons.js";
import { h, named, redraw, set, write } from "../dom.js";
import { myself } from "../evening/people.js";
import { button, singleClick } from "../forms.js";
import { announce } from "../notices.js";
import { act, state } from "../peer.js";
import { t } from "../words.js";

function pauseText({ pause, players, me }) {
  if (pause.by === null) return t("paused.all-away");
  return t(pause.by === me ? "paused.you" : "paused.by", players[pause.by]);
}

/** Lies over the middle of the felt. */
export function pausePanel() {
  const [words, limit] = [h("div"), h("p.limit")];
  const node = h(".paused", { hidden: true }, words, limit);
  let said = "";

  function draw(view) {
    const text = view.pause && !view.ending ? pauseText(view) : "";
    set(node, { hidden: !text });
    write(limit, state.clocks.pause);
    redraw(words, [text, view.me], () => text && [
      h("h2", {}, icon("pause"), t("paused")),
      h("p", {}, named(text)),
      view.me !== null && button(".gold.large", t("unpause"), () => act("unpause"), { symbol: "play", "data-key": "unpause" }),
    ]);
    if (text !== said) announce((said = text) || t("unpaused"));
  }

  return { node, draw };
}

/** What takes the place of the prompt, as [text, button], or null if this player plays as usual. */
function absence(view) {
  if (view.leaving) return [t("away.leaving")];
  if (view.away) return [t("away.now"), button(".gold", t("away.back"), () => act("away", { away: false }), { "data-key": "back" })];
  const mine = myself(view)?.state;
  if (view.me !== null || !mine) return null;
  const why = t(`watching.${view.out_of_game ?? "late"}`);
  if (mine === "ready") return [`${why} ${t("next.dealt-in")}`, button("", t("sit-out"), singleClick(() => act("sitout")), { "data-key": "next" })];
  return [why, view.can_ready && button(".gold", t("deal-me-in.next"), singleClick(() => act("ready")), { "data-key": "next" })];
}

export function absencePanel() {
  const node = h(".absence", { role: "status" });

  function draw(view) {
    redraw(node, [view.leaving, view.away, view.me, view.out_of_game, view.can_ready, myself(view)?.state], () => {
      const [text, action] = absence(view) ?? [];
      return text && [h("p", {}, text), action];
    });
  }

  return { node, draw };
}

/** What a player can do about those whom the table waits for. */
export function patienceButtons(view) {
  const more = (seat) => button(".small", named(t("more-time", view.players[seat])), () => act("givetime", { seat }), { "data-key": `time ${seat}` });
  return [state.clocks.may_give_time.map(more), view.waiting?.asks && button(".small.go-on", t("go-on-alone"), () => act("goonalone"), { "data-key": "go on" })];
}
