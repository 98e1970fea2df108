// What a player should know about a table: shown in the lobby, and over the game if the lobby went by too fast.

import { icon, iconButton } from "./art/icons.js";
import { h, redraw } from "./dom.js";
import { state } from "./peer.js";
import { t } from "./words.js";

const READING_MS = 5000;
const BANNER_MS = 20000;

const read = new Set();
const content = (texts, close) => texts.length > 0 && [icon("warning"), h("div", {}, texts.map((text) => h("p", {}, text))), close];

export function lobbyCautions() {
  const node = h(".cautions", { role: "status" });
  function update() {
    const texts = state.told.cautions;
    redraw(node, texts, () => {
      setTimeout(() => node.isConnected && texts.forEach((text) => read.add(text)), READING_MS);
      return content(texts);
    });
  }
  return { node, update };
}

export function unreadCautions() {
  const node = h(".cautions", { role: "status" });
  function update() {
    const playing = state.line === "open" && ["dealing", "playing"].includes(state.view?.stage);
    if (!state.view) read.clear();
    const texts = playing ? state.told.cautions.filter((text) => !read.has(text)) : [];
    const dismiss = () => {
      texts.forEach((text) => read.add(text));
      update();
    };
    redraw(node, texts, () => {
      if (texts.length) setTimeout(dismiss, BANNER_MS);
      return content(texts, iconButton("close", t("close"), dismiss));
    });
  }
  return { node, update };
}
