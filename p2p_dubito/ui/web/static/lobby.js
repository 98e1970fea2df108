// The lobby, before the first game and between games: who is here, the rules, the chat, and how others get in.

import { icon, iconButton } from "./art/icons.js";
import { lobbyCautions } from "./cautions.js";
import { chatPanel } from "./chat.js";
import { fingerprint, ticked } from "./dialogs.js";
import { h, named, range, redraw } from "./dom.js";
import { changedRules, endEveningButton, nextGameButtons, nextGameText } from "./evening/next-game.js";
import { inState, oldPeersNote, peopleRows } from "./evening/people.js";
import { standingsSection } from "./evening/standings.js";
import { button, field, menu } from "./forms.js";
import { announce, toast } from "./notices.js";
import { act, state } from "./peer.js";
import { lendingContent, mayLend } from "./phones/lending.js";
import { presetChoice } from "./presets.js";
import { t } from "./words.js";

export function lobbyScreen() {
  const [people, standings, phones, rules, invitation] = range(5).map(() => h("section.panel"));
  const [heading, changes, cautions, chat] = [h(".heading"), h("div"), lobbyCautions(), chatPanel()];
  const talk = h("section.panel.lobby-chat", {}, chat.nodes);
  const columns = h(".columns", {}, h(".stack", {}, people, standings, talk), h(".stack", {}, phones, rules, invitation));
  const node = h("main.room.lobby", {}, heading, changes, cautions.node, columns);
  let level = state.preferences.level;
  let refusals = 0;
  let present;

  async function change(option, value) {
    if (!(await act("change", { option, value })).error) return;
    // The menu still shows the refused choice until it is rebuilt.
    refusals += 1;
    if (node.isConnected) update();
  }

  function botAdder(room) {
    const levels = menu("level", state.menus.preferences.level, level, (each) => t(`level.${each}`), (each) => (level = each));
    const add = button("", t("bot.add"), () => act("addbot", { level }), { symbol: "plus", "data-key": "add", "aria-disabled": !room });
    return h(".row.adder", {}, field(t("level"), levels), add);
  }

  function update() {
    const { view, told, menus, lending } = state;
    const { hosting, seats } = view;
    const players = inState(view, "ready", "awaited", "playing");
    const count = t(seats ? "here.of" : "here", { count: players.length, seats });
    const empty = Math.max(0, (seats ?? menus.players.least) - players.length);
    const next = [view.table, hosting, view.people, view.can_start, view.can_ready, view.running, nextGameText(view)];
    redraw(heading, next, () => headingContent(view));
    redraw(changes, told.changed, changedRules);
    redraw(people, [view.people, hosting, seats, told.old], () => [
      h("h2", {}, count),
      // Above the list, so that it stays under the pointer as the list grows.
      hosting && botAdder(players.length < (seats ?? menus.players.most)),
      h("ul.list.people", {}, peopleRows(view), range(empty).map(() => h("li.empty", {}, h("span.avatar"), t("seat.empty")))),
      oldPeersNote(),
    ]);
    redraw(standings, [state.standings, told.standings_differ, hosting, view.running], () => [standingsSection(), endEveningButton(view)]);
    redraw(phones, [lending, view.old_host], () => mayLend() && !view.practice && [h("h2", {}, t("phones")), lendingContent()]);
    redraw(rules, [view.settings, hosting, refusals], () => [h("h2", {}, t("rules")), hosting ? rulesForm(view.settings, change) : ticked(told.settings)]);
    redraw(invitation, [told.join_lines, view.fingerprint, view.network_problem, view.code], () => invitationContent(view));
    chat.draw();
    cautions.update();
    const now = `${count}: ${players.map(({ name }) => name).join(", ")}. ${nextGameText(view)}`;
    if (now !== present) announce((present = now));
  }

  function press(event) {
    if (event.key.toLowerCase() !== "c") return;
    chat.text.focus();
    event.preventDefault();
  }

  return { node, update, press };
}

function headingContent(view) {
  const tags = [view.private && h("span.tag", {}, icon("lock"), t("private")), view.game_number > 0 && h("span.tag", {}, t("game-number", { number: view.game_number + 1 }))];
  return [h("div", {}, h("h1", {}, named(view.table), tags), h("p", {}, named(nextGameText(view)))), nextGameButtons(view, ".on-felt")];
}

function rulesForm(settings, change) {
  const { menus, told } = state;
  const choice = (option, values, chosen, label) =>
    field(t(`option.${option}`), menu(option, values, chosen, label, (value) => change(option, value)));
  const rule = ([option, values]) => choice(option, values, settings.rules[option], (value) => t(`option.${option}.${value}`));
  const time = ([option, usual]) => {
    const values = [...new Set([...usual, settings[option]])].sort((a, b) => a - b);
    const label = (ms) => (ms ? t(ms % 60000 ? "seconds" : "minutes", { count: ms / (ms % 60000 ? 1000 : 60000) }) : t(`option.${option}.0`));
    return choice(option, values, settings[option], label);
  };
  const toggle = (option) => {
    const onchange = ({ target }) => change(option, target.checked);
    return h("label.check", {}, h("input", { type: "checkbox", checked: settings[option], "data-key": option, onchange }), t(`option.${option}`));
  };
  return [
    presetChoice(t("preset.start"), told.preset, (preset) => change("preset", preset)),
    h(".fields", {}, Object.entries(menus.rules).map(rule), Object.entries(menus.times).map(time)),
    toggle("disclose"),
    toggle("spectators"),
  ];
}

function invitationContent(view) {
  const lines = state.told.join_lines;
  const copy = (text) => navigator.clipboard.writeText(text).then(() => toast(t("copied")), () => toast(t("copied.not")));
  const line = (text) => h(".address", {}, h("code", {}, text), iconButton("copy", t("copy"), () => copy(text)));
  return [
    lines.length > 0 && [h("h2", {}, t("invite")), h("p.quiet", {}, t("invite.how")), lines.map(line)],
    view.code && h("p.table-code", {}, icon("lock"), t("invite.code"), " ", h("code", {}, view.code)),
    view.network_problem && h("p.problem", {}, view.network_problem),
    view.fingerprint && fingerprint(view),
  ];
}
