// The front door: your name, the tables nearby, and every way to a seat.

import { cardBack, cardFace } from "./art/cards.js";
import { icon } from "./art/icons.js";
import { showHelp } from "./dialogs.js";
import { h, named, redraw, write } from "./dom.js";
import { button, field, form, input, menu } from "./forms.js";
import { openDialog, toast } from "./notices.js";
import { pastGames } from "./past.js";
import { act, ask, state } from "./peer.js";
import { presetChoice } from "./presets.js";
import { dated, t } from "./words.js";

export function doorScreen() {
  const [nearby, resumable, past] = [h("ul.list"), h("div"), h("div")];
  const problem = h("p.problem");
  const name = input("name", {
    value: state.door.name,
    maxlength: state.menus.longest.name,
    onchange: async () => {
      await act("rename", { name: name.value });
      if (state.door) name.value = state.door.name;
    },
  });
  const cards = [cardFace("italian", "CD"), cardFace("french", "QH"), cardBack(), cardFace("french", "KS"), cardFace("italian", "AC")];
  const node = h(
    "main.room.door",
    {},
    h(
      ".hero",
      {},
      h("div", {}, h("h1", {}, "Dubito!"), h("p", {}, t("motto"))),
      h(".fan", { "aria-hidden": true }, cards),
      h(".welcome", {}, field(t("name"), name), button(".on-felt", t("help"), showHelp, { symbol: "help" })),
    ),
    resumable,
    h(
      ".columns",
      {},
      h(
        "section.panel.nearby",
        {},
        h("h2", {}, t("nearby")),
        problem,
        nearby,
        h(".row", {}, button(".primary", t("host"), showHosting, { symbol: "plus" }), button("", t("by-address"), showAddress, { symbol: "link" })),
      ),
      practicePanel(),
    ),
    past,
  );

  function update() {
    const { door } = state;
    write(problem, door.problem);
    redraw(nearby, door.tables, () => (door.tables.length ? door.tables.map(nearbyTable) : h("li.searching", {}, t("nearby.none"))));
    redraw(resumable, door.resumable, () => shelf("resumable", door.resumable, resumeButton));
    redraw(past, door.past, () => pastGames(door.past));
  }
  return { node, update };
}

function practicePanel() {
  const chosen = { ...state.preferences };
  const choose = (key) => (value) => {
    chosen[key] = value;
    act("prefer", { key, value });
  };
  const choice = (key, label) => field(t(key), menu(key, state.menus.preferences[key], chosen[key], label, choose(key)));
  const start = () => act("practice", { seats: Number(chosen.seats), level: chosen.level, preset: chosen.preset });
  return h(
    "section.panel.practice",
    {},
    h("h2", {}, t("practice")),
    h("p.quiet", {}, t("practice.what")),
    h(".fields", {}, choice("seats", String), choice("level", (level) => t(`level.${level}`))),
    presetChoice(t("preset"), chosen.preset, choose("preset")),
    button(".primary", t("practice.start"), start, { symbol: "bot" }),
  );
}

function nearbyTable(table) {
  const enter = (label, kind, watch) =>
    button(kind, t(label), () => join({ target: table.id, nearby: true, watch }, table.table), { "data-key": `${label} ${table.id}`, "aria-label": `${t(label)}: ${table.table}` });
  const seats = table.running ? t("running") : t(table.free ? "free" : "full", { count: table.free });
  return h(
    "li",
    {},
    h(
      ".about",
      {},
      h("h3", {}, named(table.table), table.private && h("span.tag", {}, icon("lock"), t("private")), h("span.tag", {}, seats)),
      h("p", {}, names(table.players)),
      h("p.quiet", {}, table.rules.join(" · ")),
    ),
    table.free > 0 && enter("join", ".primary", false),
    table.running && table.spectators && enter("watch", "", true),
  );
}

const names = (players) => players.map((name, index) => [index > 0 && ", ", named(name)]);

async function join(where, title, report = toast) {
  const reply = await ask("join", where);
  if (reply.code_needed) {
    const code = field(t("code.needed"), input("code", { required: true, autofocus: true }));
    openDialog("entering", title, form(t(where.watch ? "watch" : "join"), (fields) => ask("join", { ...where, ...fields }), code));
  } else if (reply.error) report(reply.error);
  return reply;
}

function showHosting() {
  const table = input("table", { maxlength: state.menus.longest.name, autofocus: true });
  const fields = [field(t("host.table"), table), field(t("host.code"), input("code")), h("p.quiet", {}, t("host.next"))];
  openDialog("entering", t("host"), form(t("host.open"), (details) => ask("host", details), fields));
}

function showAddress() {
  const address = input("address", { required: true, autofocus: true, placeholder: "192.168.1.20:4000" });
  const watching = h("label.check", {}, h("input", { type: "checkbox", name: "watch" }), t("watch.only"));
  const send = (fields) => join({ target: fields.address, watch: "watch" in fields }, fields.address, () => {});
  openDialog("entering", t("by-address"), form(t("join"), send, field(t("address"), address), watching));
}

function shelf(kind, games, buttons) {
  const entry = (game) =>
    h("li", {}, h(".about", {}, h("h3", {}, named(game.table)), h("p", {}, names(game.players)), h("p.quiet", {}, dated(game.when))), buttons(game));
  return games.length > 0 && h(`section.panel.${kind}`, {}, h("h2", {}, t(kind)), h("ul.list", {}, games.map(entry)));
}

const resumeButton = (game) => button(".primary", t("resume"), () => act("resume", { game: game.id }));
