// Beside the table: the game so far, and the chat.

import { icon, iconButton } from "../art/icons.js";
import { h, named, redraw, set } from "../dom.js";
import { button, input } from "../forms.js";
import { announce } from "../notices.js";
import { act, state } from "../peer.js";
import { sound } from "../sound.js";
import { t } from "../words.js";

const REACTIONS = { applause: "👏", laugh: "😂", suspicious: "🤨", innocent: "😇", shock: "😮", luck: "🍀" };
const STORY_SHOWN = 150;

export function talkPanel(speak) {
  const scroller = (kind) => h(`ol.lines.${kind}`, { tabindex: 0, "aria-label": t(kind) });
  const [story, chat, mutes] = [scroller("story"), scroller("chat"), h(".mutes")];
  const text = input("text", { maxlength: state.menus.longest.chat, "aria-label": t("chat.write"), placeholder: t("chat.write") });
  const opener = iconButton("chat", t("chat.open"), open, { class: "plain square opener" });
  const reaction = ([name, emoji]) => button(".plain.square", emoji, (click) => react(emoji, click), { "aria-label": t(`react.${name}`), title: t(`react.${name}`) });
  const onsubmit = async (event) => {
    event.preventDefault();
    const said = text.value;
    if (said.trim() && !(await act("say", { text: said })).error && text.value === said) text.value = "";
  };
  const node = h(
    "aside.talk",
    { onkeydown: ({ key }) => key === "Escape" && close() },
    h(".talk-top.story-top", {}, h("h2", {}, t("story")), iconButton("close", t("close"), close, { class: "plain square closer" })),
    story,
    // Chat does not reach spectators.
    state.view.me !== null && [
      h(".talk-top.chat-top", {}, h("h2", {}, t("chat")), h("details", {}, h("summary", {}, t("mute")), mutes)),
      chat,
      h(".reactions", {}, Object.entries(REACTIONS).map(reaction)),
      h("form.say", { onsubmit }, text, h("button.plain.square", { "aria-label": t("chat.send") }, icon("send"))),
    ],
  );
  let told = 0;
  let heard = state.view.chat.at(-1)?.number ?? -1;

  function open(click) {
    set(node, { "data-open": true });
    set(opener, { "data-unread": false });
    for (const list of [story, chat]) list.scrollTop = list.scrollHeight;
    // A finger may be after a reaction, which the phone's keyboard would only get in the way of.
    (text.isConnected && click?.pointerType !== "touch" ? text : story).focus();
  }

  function close() {
    set(node, { "data-open": false });
    document.activeElement.blur();
  }

  function react(emoji, { detail, currentTarget }) {
    // After a click, Enter should play the picked cards and not react again.
    if (detail > 0) currentTarget.blur();
    set(node, { "data-open": false });
    return act("say", { text: emoji });
  }

  function drawStory(entries) {
    const line = ({ event, text }) => h("li", { "data-type": event.type, "data-bluff": event.truthful === false }, text);
    following(story, () => {
      story.append(...entries.slice(Math.max(told, entries.length - STORY_SHOWN)).map(line));
      while (story.children.length > STORY_SHOWN) story.firstChild.remove();
    });
    told = entries.length;
  }

  function drawChat() {
    const { view } = state;
    following(chat, () => redraw(chat, view.chat, () => view.chat.map((line) => h("li", {}, h("b", {}, named(line.name)), " ", named(line.text)))));
    redraw(mutes, view.players.map(({ muted }) => muted), () => view.players.map((player, seat) => seat !== view.me && muteBox(player, seat)));
    for (const line of view.chat.filter(({ number }) => number > heard)) {
      heard = line.number;
      speak(line.seat, line.text, Object.values(REACTIONS).includes(line.text) ? "emoji" : "calm");
      if (line.seat === view.me) continue;
      announce(`${line.name}: ${line.text}`);
      sound("chat");
      set(opener, { "data-unread": !node.hasAttribute("data-open") });
    }
  }

  requestAnimationFrame(() => [story, chat].forEach((list) => (list.scrollTop = list.scrollHeight)));
  return { node, opener, open, drawStory, drawChat };
}

/** Keeps the newest line in sight, unless the player has scrolled back. */
function following(list, change) {
  const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 30;
  change();
  if (atEnd) list.scrollTop = list.scrollHeight;
}

function muteBox({ name, muted }, seat) {
  const onchange = ({ target }) => act("mute", { seat, muted: target.checked });
  const box = h("input", { type: "checkbox", checked: muted, "data-key": `mute ${seat}`, "aria-label": t("mute.player", { name }), onchange });
  return h("label.check", {}, box, named(name));
}
