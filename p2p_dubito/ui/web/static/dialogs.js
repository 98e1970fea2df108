// The dialogs behind the bar: how to play, preferences, what was verified, and leaving.

import { cardBack, cardFace } from "./art/cards.js";
import { icon } from "./art/icons.js";
import { h, named, range } from "./dom.js";
import { switches } from "./forms.js";
import { openDialog } from "./notices.js";
import { act, state } from "./peer.js";
import { presetLabel } from "./presets.js";
import { sound } from "./sound.js";
import { t } from "./words.js";

const KEYS = { doubt: "D", pass: "P", move: "← →", select: "␣", true: "T", rank: "↑ ↓", play: "↵", set: "S", clear: "Esc", chat: "C", pause: "B" };
const CLASSIC_MOST = 4;

export const ticked = (lines) => h("ul.ticked", {}, lines.map((line) => h("li", {}, icon("check"), line)));

export function showHelp() {
  const most = state.view ? state.deck.most : CLASSIC_MOST;
  const faces = (...cards) => cards.map((card) => cardFace("french", card));
  const pictures = {
    play: range(3).map(() => cardBack()),
    lie: faces("5H", "5S", "QC"),
    doubt: h("span.shout", {}, "Dubito!"),
    win: icon("crown"),
  };
  const step = ([key, picture]) =>
    h("li", {}, h(".fan", { "aria-hidden": true }, picture), h("h3", {}, t(`help.${key}.title`)), h("p", {}, t(`help.${key}`, { most })));
  const key = ([action, cap]) => h("div", {}, h("dt", {}, h("kbd", {}, cap === "␣" ? t("key.space") : cap)), h("dd", {}, t(`key.${action}`)));
  openDialog(
    "help",
    t("help"),
    h("ol.steps", {}, Object.entries(pictures).map(step)),
    state.view
      ? [h("h3", {}, t("rules.here")), ticked(state.told.settings)]
      : [h("h3", {}, t("help.presets")), h(".presets", {}, state.menus.preferences.preset.map(presetLabel))],
    h(".keys", {}, h("h3", {}, t("keys")), h("dl", {}, Object.entries(KEYS).map(key))),
  );
}

export function showPreferences() {
  const choose = (key) => async (value) => {
    await act("prefer", { key, value });
    if (key === "sound") sound("turn");
  };
  const choice = (key, label = (value) => t(`${key}.${value}`)) =>
    switches(key, t(key), state.menus.preferences[key], state.preferences[key], label, choose(key));
  openDialog(
    "preferences",
    t("preferences"),
    choice("back", (back) => cardBack({ "data-back": back, role: "img", "aria-label": t(`back.${back}`), title: t(`back.${back}`) })),
    !state.shared && choice("theme"),
    choice("sound"),
    choice("language"),
  );
}

export function showProof() {
  const { view, told, log } = state;
  const lastDoubt = log.findLast(({ event }) => event.type === "opened");
  const group = ([name, lines]) =>
    lines.length > 0 && [
      h("h3", {}, t(`proof.${name}`)),
      name === "doubts" && lastDoubt && h("p.quiet", {}, t("proof.last", { story: lastDoubt.text })),
      ticked(lines),
    ];
  openDialog(
    "checked",
    view.checked_by ? t("proof.other", { computer: view.checked_by }) : t("proof"),
    view.ending?.kind === "cheating" ? h("p.problem", {}, told.ending) : h("p", {}, named(view.checked_by ? t("proof.intro.other", { computer: view.checked_by }) : t("proof.intro"))),
    Object.entries(told.checks).map(group),
    told.carriers.length > 0 && [h("h3", {}, t("proof.carriers")), told.carriers.map((line) => h("p", {}, named(line))), h("p.quiet", {}, t("proof.carriers.why"))],
    fingerprint(view),
  );
}

export const fingerprint = (view) =>
  h(".fingerprint", {}, h("h3", {}, t("fingerprint")), h("code", {}, view.fingerprint), h("p.quiet", {}, t("fingerprint.why")));
