// The page of `dubito doctor --phones`: it opens a channel as the game's page would, and shows the answer.

import { keepConnected } from "./channel.js";

const channel = keepConnected({
  onOpen: () => channel.send(navigator.language),
  onText(text) {
    document.querySelector("p").textContent = text;
    channel.send("shown");
    channel.stop();
  },
  onClose() {},
});
