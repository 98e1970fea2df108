// Towards the next game: what it waits for, which rules have changed, and this player's say in it.

import { icon } from "../art/icons.js";
import { h, named } from "../dom.js";
import { button, singleClick } from "../forms.js";
import { closeDialog, openDialog } from "../notices.js";
import { act, state } from "../peer.js";
import { allOf, t } from "../words.js";
import { inState, myself } from "./people.js";

/** Those whom a deal now would leave out. A host who deals is thereby ready. */
const stragglers = (view) => inState(view, "awaited").filter(({ host }) => !(host && view.hosting)).map(({ name }) => name);

export function nextGameText(view) {
  const awaited = stragglers(view);
  const missing = state.menus.players.least - inState(view, "ready", "awaited").length;
  if (view.running) return t(["ready", "playing"].includes(myself(view)?.state) ? "next.dealt-in" : "next.running");
  if (view.host === null) return t("next.no-host");
  if (view.dealing_soon) return t("next.soon");
  if (missing > 0) return t(view.hosting ? "start.missing" : "next.missing", { count: missing });
  if (awaited.length) return t("next.awaited", { names: allOf(awaited) });
  if (view.seats) return t("start.when-full");
  return view.hosting ? t(view.game_number ? "next.all-ready" : "start.ready") : t("start.host", { name: view.host });
}

export function dealButton(view) {
  const without = view.can_start ? stragglers(view) : [];
  const label = without.length ? t("start.without", { name: without[0], count: without.length }) : t("start");
  return button(".gold.large.deal", named(label), () => act("start"), { "aria-disabled": !view.can_start, "data-key": "next" });
}

/** The gold button always has one key, so the focus stays on it as it turns from one thing into the next. */
export function nextGameButtons(view, kind = "") {
  const mine = myself(view)?.state;
  const ready = () => button(".gold.large", t(view.stage === "over" ? "again" : "ready"), singleClick(() => act("ready")), { "data-key": "next" });
  const sitOut = () => button(kind, t("sit-out"), singleClick(() => act("sitout")), { "data-key": view.hosting || mine !== "ready" ? "sit out" : "next" });
  const mayReady = view.can_ready && mine !== "ready";
  const dealing = view.hosting && !view.running && view.stage === "lobby";
  return [
    dealing && dealButton(view),
    mayReady && (dealing ? mine !== "awaited" && button(kind, t("deal-me-in"), singleClick(() => act("ready")), { "data-key": "sit out" }) : ready()),
    ["ready", "awaited"].includes(mine) && !view.practice && !view.old_host && sitOut(),
  ];
}

export function changedRules() {
  const { now, before } = state.told.changed;
  return (
    now.length + before.length > 0 &&
    h(
      ".changed",
      { role: "status" },
      h("h2", {}, icon("warning"), t("changed")),
      h("ul", {}, now.map((line) => h("li", {}, h("ins", {}, line))), before.map((line) => h("li", {}, h("span.unseen", {}, t("changed.before")), h("del", {}, line)))),
    )
  );
}

export function endEveningButton(view, kind = "") {
  const end = () => act("endevening");
  const confirm = () =>
    openDialog("confirm", t("end-evening"), h("p", {}, t("end-evening.what")), h(".row", {}, button("", t("end-evening.no"), closeDialog, { autofocus: true }), button(".gold", t("end-evening.yes"), end)));
  return view.hosting && !view.running && state.standings.length > 0 && button(kind, t("end-evening"), confirm, { symbol: "trophy", "data-key": "end" });
}
