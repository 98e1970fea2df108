// Past games at the front door, by evening. Only the latest evening starts open.

import { icon, iconButton } from "./art/icons.js";
import { askIfCheated } from "./cheated.js";
import { h, named } from "./dom.js";
import { button } from "./forms.js";
import { act } from "./peer.js";
import { saveTranscript, showReplay } from "./replay.js";
import { language, t } from "./words.js";

const local = (seconds, style) => new Date(seconds * 1000).toLocaleString(language, style);

export const pastGames = ({ record, evenings, earlier }) =>
  evenings.length > 0 && h("section.panel.past", {}, h("h2", {}, t("past")), record && h("p", {}, record), evenings.map(evening), earlier && h("p.quiet", {}, earlier));

function evening({ table, when, record, games }, index) {
  const day = h("span", {}, local(when, { dateStyle: "full" }));
  const summary = h("summary", {}, h("strong", {}, named(table)), " ", day, " ", h("span.quiet", {}, record));
  return h("details", { open: index === 0 }, summary, h("ul.list", {}, games.map(game)));
}

function game({ id, when, players, won, outcome, rules }) {
  const replay = async () => {
    const { result } = await act("review", { game: id });
    if (result) showReplay(result);
  };
  return h(
    "li",
    {},
    h(
      ".about",
      {},
      h("h3", {}, won && icon("trophy"), outcome),
      h("p", {}, players.map((name, seat) => [seat > 0 && ", ", named(name)])),
      h("p.quiet", {}, `${local(when, { timeStyle: "short" })} · ${rules}`),
    ),
    button("", t("replay"), replay, { symbol: "replay" }),
    iconButton("shield", t("cheated"), () => askIfCheated(id)),
    iconButton("save", t("save"), () => saveTranscript(id)),
  );
}
