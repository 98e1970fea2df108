// Everybody of the evening: whether they play the next game, and whose computer carries their seat.

import { avatar, icon, iconButton } from "../art/icons.js";
import { h, named } from "../dom.js";
import { button, singleClick } from "../forms.js";
import { act, state } from "../peer.js";
import { t } from "../words.js";

const ORDER = ["playing", "ready", "awaited", "out", "watching", "gone", "turned-away"];

export const isHere = (person) => !["gone", "turned-away"].includes(person.state);
export const myself = ({ people, person }) => people.find(({ id }) => id === person);
export const inState = (view, ...states) => shownPeople(view).filter((person) => states.includes(person.state));

/** An owner who plays from a phone is at the table twice. The one who only watches is left out, except on their own page. */
export function shownPeople({ people, person: me }) {
  const onPhone = (owner) => people.some((each) => each.lent && each.name === owner.name && each.computer === owner.computer && isHere(each) === isHere(owner));
  return people.filter((person) => person.id === me || person.lent || !["watching", "gone"].includes(person.state) || !onPhone(person));
}

/** Those who are here keep their places, so that no row moves when somebody gets ready. */
export const inOrder = (people) => [...people.filter(isHere), ...people.filter((person) => !isHere(person)).sort((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state))];

const once = (type, person) => singleClick(() => act(type, { person: person.id }));

export const stateTag = ({ state: now, online }) => {
  const shown = online || !isHere({ state: now }) ? now : "offline";
  return h("span.tag.state", { "data-state": shown }, shown === "ready" && icon("check"), t(`person.${shown}`));
};

export function carrierText({ bot, lent, computer, name }) {
  if (lent) return t("carried.phone", { computer });
  return bot && computer !== name && t("carried.bot", { computer });
}

function manageButton(person) {
  const { view, grant } = state;
  const attributes = { "data-key": `manage ${person.id}` };
  if (grant !== "owner" || person.id === view.person || !(view.hosting || person.mine)) return null;
  if (person.state === "turned-away") return button(".small", t("let-back"), once("letback", person), { ...attributes, "aria-label": t("let-back.person", person) });
  // A seat in a running game is its computer's to give up, and not the host's to take.
  const removable = isHere(person) && (person.state !== "playing" || (person.mine && person.lent));
  return removable && iconButton("close", t("remove", person), once("turnaway", person), attributes);
}

function personRow(person) {
  const tags = [person.id === state.view.person && "you", person.host && "host.tag", person.old && "old.tag"].filter(Boolean);
  const carrier = carrierText(person);
  return h(
    "li",
    { "data-here": isHere(person) },
    avatar(person),
    h(".about", {}, h("h3", {}, named(person.name), tags.map((tag) => h("span.tag", {}, t(tag)))), carrier && h("p.quiet.carrier", {}, icon(person.lent ? "phone" : "bot"), named(carrier))),
    stateTag(person),
    manageButton(person),
  );
}

export const peopleRows = (view) => inOrder(shownPeople(view)).map(personRow);

/** What sharing the table with an older Dubito rules out. */
export const oldPeersNote = () => state.told.old.map((text) => h("p.note-box", {}, icon("warning"), named(text)));
