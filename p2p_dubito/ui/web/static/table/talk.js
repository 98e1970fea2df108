// Beside the table: the game so far, and the chat.

import { iconButton } from "../art/icons.js";
import { chatPanel } from "../chat.js";
import { following, h, set } from "../dom.js";
import { state } from "../peer.js";
import { t } from "../words.js";

const STORY_SHOWN = 150;

/** `onLine` hears of each new line of chat. */
export function talkPanel(onLine) {
  const story = h("ol.lines.story", { tabindex: 0, "aria-label": t("story") });
  const chat = chatPanel({ onLine: heard, onReact: () => set(node, { "data-open": false }) });
  const opener = iconButton("chat", t("chat.open"), open, { class: "plain square opener" });
  const node = h(
    "aside.talk",
    { onkeydown: ({ key }) => key === "Escape" && close() },
    h(".talk-top.story-top", {}, h("h2", {}, t("story")), iconButton("close", t("close"), close, { class: "plain square closer" })),
    story,
    chat.nodes,
  );
  let told = 0;

  function heard(line) {
    onLine(line);
    if (line.person !== state.view.person) set(opener, { "data-unread": !node.hasAttribute("data-open") });
  }

  function open(click) {
    set(node, { "data-open": true });
    set(opener, { "data-unread": false });
    for (const list of [story, chat.lines]) list.scrollTop = list.scrollHeight;
    // A finger may be after a reaction, which the phone's keyboard would only get in the way of.
    (chat.text.isConnected && !(click && matchMedia("(pointer: coarse)").matches) ? chat.text : story).focus();
  }

  function close() {
    set(node, { "data-open": false });
    document.activeElement.blur();
  }

  function drawStory(entries) {
    const line = ({ event, text }) => h("li", { "data-type": event.type, "data-bluff": event.truthful === false }, text);
    following(story, () => {
      story.append(...entries.slice(Math.max(told, entries.length - STORY_SHOWN)).map(line));
      while (story.children.length > STORY_SHOWN) story.firstChild.remove();
    });
    told = entries.length;
  }

  requestAnimationFrame(() => (story.scrollTop = story.scrollHeight));
  return { node, opener, open, drawStory, draw: chat.draw };
}
