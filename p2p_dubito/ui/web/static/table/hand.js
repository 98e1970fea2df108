// This player's cards: laid out in as many rows as it takes to show every corner, and picked for a play.

import { cardFace } from "../art/cards.js";
import { h, set } from "../dom.js";
import { toast } from "../notices.js";
import { state } from "../peer.js";
import { t } from "../words.js";
import { arrive } from "./motion.js";

// In card widths.
const HEIGHT = 1.4;
const LEAST_STEP = 0.3;
const MOST_STEP = 0.72;
const ROW_STEP = 0.68;
const LIFT = 0.2;
const LEAST_STEP_PX = 22;

export function handPanel(onPick, pile) {
  const node = h(".hand", { role: "group", "aria-label": t("hand") });
  // With two decks a code can be held twice, so a card is known by its code and which copy it is.
  const buttons = new Map();
  const picked = new Set();
  let keys = [];
  let locked = false;
  let drawn = false;

  const codeOf = (key) => key.split("#")[0];
  const cards = () => keys.filter((key) => picked.has(key)).map(codeOf);

  function keyed(codes) {
    const seen = {};
    return codes.map((code) => `${code}#${(seen[code] = (seen[code] ?? 0) + 1)}`);
  }

  function pick(wanted) {
    if (locked) return;
    picked.clear();
    for (const key of wanted) picked.add(key);
    mark();
    onPick();
  }

  function toggle(key) {
    if (picked.has(key)) pick([...picked].filter((other) => other !== key));
    else if (picked.size < state.deck.most) pick([...picked, key]);
    else if (!locked) toast(t("too-many", { count: state.deck.most }));
  }

  function mark() {
    for (const [key, button] of buttons) set(button, { "aria-pressed": picked.has(key), "aria-disabled": locked });
  }

  function rove(current) {
    for (const button of buttons.values()) button.tabIndex = button === current ? 0 : -1;
  }

  function create(key) {
    const { deck } = state;
    const attributes = { type: "button", "data-card": codeOf(key), tabindex: -1 };
    const button = h("button.slot", { ...attributes, onclick: () => toggle(key), onfocus: () => rove(button) }, cardFace(deck.pack, codeOf(key)), h("span.unseen", {}, deck.cards[codeOf(key)]));
    buttons.set(key, button);
    return button;
  }

  function layOut() {
    const room = node.clientWidth;
    if (!room) return;
    const largest = Math.max(58, Math.min(112, innerHeight * 0.125, room * 0.2));
    const fitting = (width) => Math.floor((room - width) / Math.max(LEAST_STEP_PX, width * LEAST_STEP)) + 1;
    const width = keys.length > fitting(largest) ? Math.max(54, largest * 0.78) : largest;
    const rows = Math.max(1, Math.ceil(keys.length / fitting(width)));
    const columns = Math.ceil(keys.length / rows);
    const step = Math.min(width * MOST_STEP, (room - width) / Math.max(1, columns - 1));
    set(node, { "--card": `${width}px`, "--height": `${width * (LIFT + HEIGHT + (rows - 1) * ROW_STEP)}px` });
    keys.forEach((key, index) => {
      const row = Math.floor(index / columns);
      const inRow = Math.min(columns, keys.length - row * columns);
      set(buttons.get(key), {
        "--x": `${(room - width - (inRow - 1) * step) / 2 + (index % columns) * step}px`,
        "--y": `${width * (LIFT + row * ROW_STEP)}px`,
        "--strip": `${step}px`,
        "--depth": `${width * (row < rows - 1 ? ROW_STEP - LIFT : HEIGHT)}px`,
      });
    });
  }

  function draw(view) {
    const focused = keys.indexOf([...buttons].find(([, button]) => button === document.activeElement)?.[0]);
    keys = keyed(view.hand);
    for (const [key, button] of buttons) {
      if (keys.includes(key)) continue;
      button.remove();
      buttons.delete(key);
      picked.delete(key);
    }
    const added = keys.filter((key) => !buttons.has(key)).map(create);
    keys.forEach((key, index) => {
      if (node.children[index] !== buttons.get(key)) node.insertBefore(buttons.get(key), node.children[index] ?? null);
    });
    // Cards chosen for a play stay raised until they go down, or until a doubt sends them back.
    if (locked || view.chosen.length) picked.clear();
    for (const key of keyed(view.chosen)) picked.add(key);
    locked = view.chosen.length > 0;
    set(node, { hidden: view.me === null });
    mark();
    layOut();
    if (!node.querySelector('[tabindex="0"]')) rove(node.firstChild);
    if (focused >= 0 && !node.contains(document.activeElement)) focusAt(Math.min(focused, keys.length - 1));
    const from = drawn && added.length && pile.getBoundingClientRect();
    if (from) added.forEach((button, index) => arrive(button, from, (index * 400) / added.length));
    drawn = true;
  }

  const focusAt = (index) => node.children[index]?.focus();

  /** Points out the cards that would make the claim true. */
  function hint(honest) {
    for (const [key, button] of buttons) set(button, { "data-honest": honest.includes(codeOf(key)) });
  }

  function pickHonest() {
    const honest = keys.filter((key) => buttons.get(key).hasAttribute("data-honest"));
    pick(honest.slice(0, state.deck.most));
    // Enter must then play them, whichever button had the focus.
    buttons.get(honest[0])?.focus();
  }

  function press({ key }) {
    const at = [...node.children].indexOf(document.activeElement);
    const last = keys.length - 1;
    const moves = { ArrowRight: at === last ? 0 : at + 1, ArrowLeft: at > 0 ? at - 1 : last, Home: 0, End: last };
    if (key in moves) focusAt(moves[key]);
    else if (key === "Escape") pick([]);
    else if (key.toLowerCase() === "t") pickHonest();
    else return false;
    return true;
  }

  let lastBox;
  /** Hands over the picked cards, and remembers where they were for their flight to the pile. */
  function take() {
    const taken = cards();
    lastBox = buttons.get([...picked][0]).getBoundingClientRect();
    pick([]);
    return taken;
  }

  new ResizeObserver(() => requestAnimationFrame(layOut)).observe(node);
  return { node, draw, cards, take, hint, press, chosenBox: () => lastBox };
}
