// Telling the player something: a passing note for the eye, a line for the screen reader, or a dialog.

import { iconButton } from "./art/icons.js";
import { h } from "./dom.js";
import { t } from "./words.js";

const TOAST_MS = 5000;
const SPOKEN_KEPT = 12;

const toasts = h(".toasts", { role: "alert" });
const spoken = h(".unseen.spoken", { role: "log" });

// An open dialog covers and silences everything that is not inside it.
const keepInFront = () => (document.querySelector("dialog[open]") ?? document.body).append(toasts, spoken);
keepInFront();

export function toast(text) {
  const note = h("p.toast", {}, text);
  toasts.replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

export function announce(text) {
  spoken.append(h("p", {}, text));
  if (spoken.children.length > SPOKEN_KEPT) spoken.firstChild.remove();
}

export function closeDialog() {
  const dialog = document.querySelector("dialog[open]");
  dialog?.close();
  dialog?.remove();
  keepInFront();
}

export function openDialog(kind, title, ...content) {
  closeDialog();
  const dialog = h(
    `dialog.${kind}`,
    {
      "aria-label": title,
      onclose: () => {
        keepInFront();
        dialog.remove();
      },
      onpointerdown: ({ target }) => target === dialog && dialog.close(),
    },
    h(".dialog-top", {}, h("h2", {}, title), iconButton("close", t("close"), () => dialog.close())),
    h(".dialog-body", { tabindex: 0 }, content),
  );
  document.body.append(dialog);
  dialog.showModal();
  keepInFront();
  return dialog;
}

let live = null;

/** A dialog that follows the table: `draw` is given its body now, and after every change. */
export function openLiveDialog(kind, title, draw) {
  live = { body: openDialog(kind, title).querySelector(".dialog-body"), draw };
  drawDialog();
}

export const drawDialog = () => live?.body.isConnected && live.draw(live.body);
