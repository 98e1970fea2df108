// "Was I cheated?": the audit's answer in plain words, with the technical checks folded away below it.

import { icon } from "./art/icons.js";
import { h } from "./dom.js";
import { button } from "./forms.js";
import { openDialog } from "./notices.js";
import { act } from "./peer.js";
import { t } from "./words.js";

/** Nothing until the review has come. */
export const cheatedButton = (review) =>
  review && button("", t("cheated"), () => showAnswer(review), { symbol: "shield", "data-key": "cheated" });

/** `game` is the id of a past game, or null for the last one at this table. */
export async function askIfCheated(game) {
  const { result } = await act("review", { game });
  if (result) showAnswer(result);
}

function showAnswer({ answer }) {
  const { tone, origin, verdict, questions, checks, limits, fingerprint } = answer;
  const [first, ...others] = questions;
  const paragraphs = (point) => point.paragraphs.map((text) => h("p", {}, text));
  const check = ({ title, paragraphs: [text] }) => h("li", {}, icon("check"), h("span", {}, h("b", {}, title), " ", text));
  openDialog(
    "cheated",
    t("cheated"),
    origin && h("p.quiet", {}, [origin.title, ...origin.paragraphs].join(" ")),
    h(
      ".answer",
      { "data-tone": tone },
      icon(tone === "good" ? "shield" : "warning"),
      h("div", {}, paragraphs(first), h("p.verdict-line", {}, h("b", {}, `${verdict.title}. `), verdict.paragraphs.join(" "))),
    ),
    others.map((question) => h("section", {}, h("h3", {}, question.title), paragraphs(question))),
    checks.length > 0 &&
      h(
        "details",
        {},
        h("summary", {}, t("cheated.checks")),
        h("ul.ticked", {}, checks.map(check)),
        h("h3", {}, t("cheated.limits")),
        limits.map((limit) => h("p", {}, limit)),
        h("h3", {}, t("fingerprint")),
        h("code", {}, fingerprint),
      ),
  );
}
