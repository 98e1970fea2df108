// The inks of both decks, and the strokes they are drawn with.

import { svg } from "../dom.js";

export const INK = "#22202b";
export const RED = "#c4262e";
export const BLUE = "#24589c";
export const GOLD = "#eeb63c";
export const GREEN = "#2c7a4b";
export const BROWN = "#7b4a26";
export const SKIN = "#fbdcbc";
export const WHITE = "#fffdf7";
export const STEEL = "#cfe0ee";

const outline = (width) => ({
  stroke: INK,
  "stroke-width": width,
  "stroke-linejoin": "round",
  "stroke-linecap": "round",
});

export const flat = (d, fill) => svg("path", { d, fill });
export const shape = (d, fill, width = 0.8) => svg("path", { d, fill, ...outline(width) });
export const line = (d, stroke = INK, width = 0.8) => svg("path", { d, fill: "none", ...outline(width), stroke });
export const dot = (cx, cy, r, fill) => svg("circle", { cx, cy, r, fill });
export const ball = (cx, cy, r, fill, width = 0.8) => svg("circle", { cx, cy, r, fill, ...outline(width) });

export const at = (x, y, scale, turn, ...children) =>
  svg("g", { transform: `translate(${x} ${y}) rotate(${turn}) scale(${scale})` }, ...children);

/** Draws a thing twice, the second time upside down, as on a double-headed card. */
export const bothWays = (draw) => [draw(), svg("g", { transform: "rotate(180 50 70)" }, draw())];

export function numeral(text, x, y, fill) {
  const narrow = text.length > 1 ? { textLength: 23, lengthAdjust: "spacingAndGlyphs" } : {};
  return svg("text", { x, y, fill, class: "numeral", "text-anchor": "middle", ...narrow }, text);
}
