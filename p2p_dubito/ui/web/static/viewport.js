// The part of the window that a phone's keyboard leaves in sight, as CSS variables.
// Safari lays the keyboard over the page without resizing it, so no CSS unit can tell.

import { set } from "./dom.js";

function measure() {
  const { offsetTop, height, scale } = visualViewport;
  if (scale <= 1) set(document.documentElement, { "--sight-top": `${offsetTop}px`, "--sight": `${height}px` });
}

for (const type of ["resize", "scroll"]) visualViewport.addEventListener(type, measure);
measure();
