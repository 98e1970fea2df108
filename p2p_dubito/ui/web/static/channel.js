// The owner's channel: a plain WebSocket on the loopback. Phones are served phone-channel.js under this name.
//
// Both export `onPhone` and `keepConnected`, which reports to `onOpen()`, `onText(text)` and `onClose(why)`,
// where `why` is "locked" if the address opens nothing, or else "lost". It returns {send, stop}, and
// `send(text)` says whether the text went out.

export const onPhone = false;

const WRONG_KEY = 4401;
const RETRY_MS = [300, 1000, 3000, 10000];

export function keepConnected({ onOpen, onText, onClose }) {
  let socket, retry;
  let failures = 0;
  let stopped = false;

  function dial() {
    clearTimeout(retry);
    if (stopped || socket) return;
    const shared = location.search === "?shared" ? "&shared=1" : "";
    socket = new WebSocket(`ws://${location.host}/live?key=${encodeURIComponent(location.hash.slice(1))}${shared}`);
    socket.onopen = onOpen;
    socket.onmessage = ({ data }) => {
      failures = 0;
      onText(data);
    };
    socket.onclose = ({ code }) => {
      socket = null;
      stopped ||= code === WRONG_KEY;
      onClose(code === WRONG_KEY ? "locked" : "lost");
      if (failures < RETRY_MS.length) retry = setTimeout(dial, RETRY_MS[failures++]);
    };
  }

  // A tab that the browser froze for long has been hung up on.
  document.addEventListener("visibilitychange", () => document.hidden || dial());
  dial();
  return {
    send(text) {
      const open = socket?.readyState === WebSocket.OPEN;
      if (open) socket.send(text);
      return open;
    },
    stop() {
      stopped = true;
      socket?.close();
    },
  };
}
