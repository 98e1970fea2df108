// A QR code, drawn from the rows of "0" and "1" that the program worked out.

import { svg } from "../dom.js";

// Scanners need this many light modules all round.
const MARGIN = 4;

export function qrCode(rows, label) {
  const side = rows.length + 2 * MARGIN;
  const runs = rows.flatMap((row, y) => [...row.matchAll(/1+/g)].map(({ index, 0: { length } }) => `M${index} ${y}h${length}v1h-${length}z`));
  const attributes = { class: "qr", viewBox: `${-MARGIN} ${-MARGIN} ${side} ${side}`, role: "img", "aria-label": label, "shape-rendering": "crispEdges" };
  return svg("svg", attributes, svg("path", { d: runs.join("") }));
}
