// The lobby: who is here, the house rules, and how others get in.

import { avatar, icon, iconButton } from "./art/icons.js";
import { lobbyCautions } from "./cautions.js";
import { fingerprint, ticked } from "./dialogs.js";
import { h, named, range, redraw } from "./dom.js";
import { button, field, menu } from "./forms.js";
import { announce, toast } from "./notices.js";
import { act, state } from "./peer.js";
import { presetChoice } from "./presets.js";
import { t } from "./words.js";

export function lobbyScreen() {
  const cautions = lobbyCautions();
  const [heading, people, rules, invitation] = [h(".heading"), h("section.panel"), h("section.panel"), h("section.panel")];
  const node = h("main.room.lobby", {}, heading, h(".columns", {}, h(".stack", {}, people, cautions.node, invitation), rules));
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
    const { view, told, menus } = state;
    const { players, hosting, seats } = view;
    const count = t(seats ? "here.of" : "here", { count: players.length, seats });
    const empty = Math.max(0, (seats ?? menus.players.least) - players.length);
    redraw(heading, [view.table, hosting, players.length, seats, state.rematch], () => headingContent(view));
    redraw(people, [players, hosting, seats, view.me], () => [
      h("h2", {}, count),
      // Above the list, so that it stays under the pointer as the list grows.
      hosting && botAdder(players.length < (seats ?? menus.players.most)),
      h("ul.list", {}, players.map(person), range(empty).map(() => h("li.empty", {}, h("span.avatar"), t("seat.empty")))),
    ]);
    redraw(rules, [view.settings, hosting, refusals], () => [
      h("h2", {}, t("rules")),
      hosting ? rulesForm(view.settings, change) : ticked(told.settings),
    ]);
    redraw(invitation, [view.addresses, view.fingerprint, view.network_problem, state.rematch], () => invitationContent(view));
    cautions.update();
    const now = `${count}: ${players.map(({ name }) => name).join(", ")}`;
    if (now !== present) announce((present = now));
  }
  return { node, update };
}

function headingContent(view) {
  const missing = state.menus.players.least - view.players.length;
  let hint = view.seats ? t("start.when-full") : t(view.hosting ? "start.ready" : "start.host", view.players[0]);
  if (view.hosting && missing > 0) hint = t("start.missing", { count: missing });
  if (view.hosting && state.rematch) hint = t("start.rematch");
  return [
    h("div", {}, h("h1", {}, named(view.table), view.private && h("span.tag", {}, icon("lock"), t("private"))), h("p", {}, hint)),
    view.hosting && button(".gold.large", t("start"), () => act("start"), { "aria-disabled": missing > 0, "data-key": "start" }),
  ];
}

function person(player, seat) {
  const { me, hosting } = state.view;
  const remove = () => act("turnaway", { seat });
  return h(
    "li",
    {},
    avatar(player, seat),
    h(".about", {}, h("h3", {}, named(player.name), seat === me && h("span.tag", {}, t("you")), player.bot && h("span.tag", {}, t("bot")))),
    hosting && seat !== me && iconButton("close", t("remove", { name: player.name }), remove, { "data-key": `remove ${player.name}` }),
  );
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
  const copy = (address) =>
    navigator.clipboard.writeText(address).then(() => toast(t("copied")), () => toast(t("copied.not")));
  // A shell would take the brackets of an IPv6 address for a pattern.
  const quoted = (address) => (address.startsWith("[") ? `"${address}"` : address);
  const line = (address) => h(".address", {}, h("code", {}, `dubito join ${quoted(address)}`), iconButton("copy", t("copy"), () => copy(address)));
  // A rematch admits only those who played.
  const open = view.addresses.length > 0 && !state.rematch;
  return [
    open && [h("h2", {}, t("invite")), h("p.quiet", {}, t("invite.how")), view.addresses.slice(0, 3).map(line)],
    view.network_problem && h("p.problem", {}, view.network_problem),
    fingerprint(view),
  ];
}
