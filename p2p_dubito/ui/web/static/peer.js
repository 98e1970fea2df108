// The line to this player's own peer: `state` mirrors what it pushes, and `ask` sends it an action.

import { toast } from "./notices.js";
import { t } from "./words.js";

const WRONG_KEY = 4401;
const RETRY_MS = [300, 1000, 3000, 10000];

/** `line` is "calling", "open", "lost", "locked" or "quit". `game` rises whenever `log` starts afresh. */
export const state = { line: "calling", log: [], game: 0 };

const asked = new Map();
let socket;
let requests = 0;
let peerClockAhead = 0;

export const secondsUntil = (time) => time - peerClockAhead - performance.now() / 1000;

export function connect(onChange, failures = 0) {
  socket = new WebSocket(`ws://${location.host}/live?key=${encodeURIComponent(location.hash.slice(1))}`);
  socket.onmessage = ({ data }) => {
    const { token, parts, log, reply, now } = JSON.parse(data);
    failures = 0;
    peerClockAhead = now - performance.now() / 1000;
    if (token) history.replaceState(null, "", `#${token}`);
    if (log?.fresh) Object.assign(state, { log: [], game: state.game + 1 });
    if (log) state.log = state.log.concat(log.entries);
    if (parts && state.line !== "quit") Object.assign(state, parts, { line: "open" });
    if (parts || log) onChange();
    if (reply) {
      asked.get(reply.id)(reply);
      asked.delete(reply.id);
    }
  };
  socket.onclose = ({ code }) => {
    for (const answer of asked.values()) answer({ error: t("lost") });
    asked.clear();
    if (state.line !== "quit") state.line = code === WRONG_KEY ? "locked" : "lost";
    onChange();
    if (state.line === "lost" && failures < RETRY_MS.length) {
      setTimeout(connect, RETRY_MS[failures], onChange, failures + 1);
    }
  };
}

/** Resolves to {result} or {error}. */
export function ask(type, details = {}) {
  if (socket.readyState !== WebSocket.OPEN) return Promise.resolve({ error: t("lost") });
  socket.send(JSON.stringify({ id: ++requests, action: { type, ...details } }));
  return new Promise((resolve) => asked.set(requests, resolve));
}

/** Like `ask`, and shows a refusal. */
export async function act(type, details) {
  const reply = await ask(type, details);
  if (reply.error) toast(reply.error);
  return reply;
}

export async function quit() {
  if (!(await act("quit")).error) {
    state.line = "quit";
    socket.close();
  }
}
