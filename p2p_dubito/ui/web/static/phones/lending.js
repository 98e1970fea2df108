// The owner's side of lending seats to phones: the code to scan, the shared screen, and a phone that asks for a seat.

import { icon } from "../art/icons.js";
import { qrCode } from "../art/qr.js";
import { h, named, redraw } from "../dom.js";
import { holdsCards } from "../evening/leaving.js";
import { peopleRows } from "../evening/people.js";
import { button } from "../forms.js";
import { closeDialog, openDialog, openLiveDialog } from "../notices.js";
import { act, state } from "../peer.js";
import { t } from "../words.js";

export const mayLend = () => state.grant === "owner" && !state.view.old_host;

export const phoneCode = ({ qr }) => qrCode(qr, t("phones.code"));

export function lendingContent() {
  const { lending } = state;
  const start = button(".primary", t("phones.start"), () => act("lend"), { symbol: "phone", "data-key": "lend" });
  const shared = button("", t("shared"), offerSharedScreen, { symbol: "screen", "data-key": lending.address ? "lend" : "shared" });
  return [
    lending.address
      ? h(".scan", {}, phoneCode(lending), h("div", {}, h("p", {}, t("phones.scan")), h("code", {}, lending.address)))
      : h("p.quiet", {}, t("phones.what")),
    h("p.problem", {}, lending.problem),
    h(".row", {}, !lending.address && start, shared),
  ];
}

export function showPhones() {
  openLiveDialog("phones", t("phones"), (body) => {
    const phones = state.view.people.filter(({ mine, lent }) => mine && lent);
    redraw(body, [state.lending, phones], () => [
      lendingContent(),
      phones.length > 0 && [h("ul.list.people", {}, peopleRows({ people: phones })), h("p.quiet", {}, t("phones.replace"))],
    ]);
  });
}

/** The shared screen is this same page under another address, so that reloading it can never show a hand. */
const sharedAddress = () => `?shared${location.hash}`;

export function offerSharedScreen() {
  const way = (kind, key, go) => button(`${kind}.way`, [h("b", {}, t(`shared.${key}`)), " ", h("small", {}, t(`shared.${key}.what`))], go);
  const here = async () => {
    if (!(await act("onlywatch")).error) location.assign(sharedAddress());
  };
  const beside = () => {
    closeDialog();
    open(sharedAddress(), "_blank", "popup,noopener,width=1280,height=720");
  };
  openDialog("confirm", t("shared"), h("p", {}, t("shared.what")), !holdsCards(state.view) && way(".primary", "here", here), way("", "beside", beside));
}

/** Stays above every screen of the owner's until it is answered. */
export function seatRequests() {
  const node = h(".requests", { role: "alert" });
  const request = (each) => {
    const answer = (granted) => () => act("handover", { number: each.number, granted });
    const key = each.returning ? "request.returning" : "request";
    return h(
      "div",
      {},
      icon("phone"),
      h("p", {}, named(t(key, each))),
      button(".primary", t(`${key}.yes`), answer(true), { "data-key": `yes ${each.number}` }),
      button("", t("request.no"), answer(false), { "data-key": `no ${each.number}` }),
    );
  };

  function update() {
    const requests = (state.line === "open" && state.view && state.requests) || [];
    redraw(node, requests, () => requests.map(request));
  }

  return { node, update };
}
