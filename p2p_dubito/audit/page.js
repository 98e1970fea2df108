"use strict";
// Steps through the story. Each of its lines carries the rows of the table at that moment.
const story = document.getElementById("story");

if (story) {
  const [stage, position] = ["stage", "position"].map((id) => document.getElementById(id));
  const lines = [...story.children];
  const rows = stage.querySelectorAll(".cards");
  const deck = stage.querySelector("template").content.children;
  const faces = new Map([...deck].map((card) => [card.dataset.card, card]));
  let now = 0;

  const span = (className, textContent = "") =>
    Object.assign(document.createElement("span"), { className, textContent });

  const cards = (row) =>
    typeof row === "string"
      ? row.split(" ").map((code) => faces.get(code).cloneNode(true))
      : [span("count", row), ...Array.from({ length: row }, () => span("card back"))];

  const show = (wanted) => {
    lines[now].removeAttribute("aria-current");
    position.value = now = Math.max(0, Math.min(lines.length - 1, wanted));
    const line = lines[now];
    line.setAttribute("aria-current", "step");
    position.setAttribute("aria-valuetext", line.firstChild.textContent);
    story.scrollTop = line.offsetTop - (story.clientHeight - line.offsetHeight) / 2;
    JSON.parse(line.dataset.rows).forEach((row, at) => rows[at].replaceChildren(...cards(row)));
  };

  const nextDoubt = () => {
    const found = lines.findIndex((line, at) => at > now && line.classList.contains("opened"));
    return found < 0 ? lines.length : found;
  };

  position.max = lines.length - 1;
  position.oninput = () => show(position.valueAsNumber);
  document.getElementById("back").onclick = () => show(now - 1);
  document.getElementById("on").onclick = () => show(now + 1);
  document.getElementById("doubt").onclick = () => show(nextDoubt());
  lines.forEach((line, at) => (line.onclick = () => show(at)));
  stage.hidden = false;
  show(0);
}
