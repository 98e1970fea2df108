// Chooses the screen, and keeps the bar above it.

import { iconButton } from "./art/icons.js";
import { unreadCautions } from "./cautions.js";
import { confirmLeaving, showHelp, showPreferences, showProof } from "./dialogs.js";
import { focusOn, h, put, redraw, set, write } from "./dom.js";
import { doorScreen } from "./door.js";
import { button } from "./forms.js";
import { lobbyScreen } from "./lobby.js";
import { closeDialog } from "./notices.js";
import { connect, quit, state } from "./peer.js";
import { tableScreen } from "./table/table.js";
import "./viewport.js";
import { language, loadWords, t } from "./words.js";

const bar = h("header.bar");
const trouble = h("p.trouble", { role: "status" });
const cautions = unreadCautions();
const stage = h(".stage");
let screen = { key: null };
let changingLanguage = false;

function stoppedScreen() {
  const title = h("h1", {}, t(`${state.line}.title`));
  const node = h("main.stopped", { role: "alert" }, h("img", { src: "mask.svg", alt: "" }), title, h("p", {}, t(state.line)));
  return { node, update() {} };
}

function wantedScreen() {
  if (state.line !== "open") return [state.line, stoppedScreen];
  if (!state.view) return ["door", doorScreen];
  return state.view.stage === "lobby" ? ["lobby", lobbyScreen] : [`table ${state.game}`, tableScreen];
}

function barContent() {
  const { view, line } = state;
  const brand = h(".brand", {}, h("img", { src: "mask.svg", alt: "" }), h("span", {}, "Dubito"));
  if (line !== "open") return brand;
  const stopped = view?.ending?.kind === "cheating";
  return [
    brand,
    h("bdi.table-name", {}, view?.table),
    view?.order.length > 0 &&
      button(stopped ? ".plain.proof.failed" : ".plain.proof", h("span", {}, t(stopped ? "proof.failed" : "proof.mark")), showProof, {
        symbol: stopped ? "warning" : "shield",
        "data-key": "proof",
      }),
    iconButton("help", t("help"), showHelp, { "data-key": "help" }),
    iconButton("settings", t("preferences"), showPreferences, { "data-key": "preferences" }),
    view ? iconButton("leave", t("leave"), confirmLeaving) : button(".plain", t("quit.button"), quit, { symbol: "leave" }),
  ];
}

function title() {
  if (state.line !== "open") return `${t(`${state.line}.title`)} · Dubito`;
  const { view } = state;
  if (view?.can_play && !view.chosen.length) return `● ${t("turn.you")} · Dubito`;
  return view ? `${view.table} · Dubito` : "Dubito";
}

function draw() {
  const { view, preferences, line } = state;
  if (line === "open" && state.language !== language) return void changeLanguage();
  if (preferences) set(document.documentElement, { "data-theme": preferences.theme, "data-back": preferences.back });
  document.title = title();
  redraw(bar, [line, language, view?.table, view?.order.length, view?.ending?.kind], barContent);
  write(trouble, line === "open" ? view?.notice : "");
  cautions.update();
  const [key, create] = wantedScreen();
  if (key !== screen.key) {
    closeDialog();
    screen.close?.();
    screen = { key, ...create() };
    put(stage, screen.node);
    scrollTo(0, 0);
  }
  screen.update();
}

/** Builds everything again in the new words, and leaves the player where they were. */
async function changeLanguage() {
  if (changingLanguage) return;
  changingLanguage = true;
  await loadWords(state.language).finally(() => (changingLanguage = false));
  const [focused, choosing] = [document.activeElement.dataset.key, document.querySelector("dialog.preferences[open]")];
  screen.key = null;
  draw();
  if (choosing) {
    // Closing a dialog gives the focus back to what had it before.
    focusOn("preferences");
    showPreferences();
  }
  focusOn(focused);
}

addEventListener("keydown", (event) => {
  const typing = event.target.matches('[type="text"], select');
  const taken = event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]");
  if (typing || taken || state.line !== "open") return;
  if (event.key === "?") showHelp();
  else screen.press?.(event);
});
// A new address pasted into an old tab differs only after the "#", which loads nothing by itself.
addEventListener("hashchange", () => location.reload());

document.body.prepend(bar, trouble, cautions.node, stage);
connect(draw);
