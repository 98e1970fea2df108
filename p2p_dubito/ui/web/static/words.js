// The page's own sentences. Those about the game arrive ready-made with each picture.

const { language, sentences } = await (await fetch("words.json")).json();

export { language };

const knows = (key) => `web.${key}` in sentences;

/** The sentence for `key`, or for `key.one` if there is one and `count` is 1. */
export function t(key, values = {}) {
  const sentence = sentences[`web.${values.count === 1 && knows(`${key}.one`) ? `${key}.one` : key}`];
  return sentence.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export const anyOf = (items) => new Intl.ListFormat(language, { type: "disjunction" }).format(items);

export const dated = (seconds) =>
  new Date(seconds * 1000).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
