// The ChaCha20-Poly1305 cipher of RFC 8439.

import { concat, toBigInt, toBytes, toWords, utf8, viewOf } from "./bytes.js";

const TAG = 16;
const CONSTANTS = toWords(utf8("expand 32-byte k"));
const P = 2n ** 130n - 5n;
const CLAMP = 0x0ffffffc0ffffffc0ffffffc0fffffffn;

function addXorRotate(x, sum, addend, target, bits) {
  x[sum] += x[addend];
  const word = x[target] ^ x[sum];
  x[target] = (word << bits) | (word >>> (32 - bits));
}

function quarterRound(x, a, b, c, d) {
  addXorRotate(x, a, b, d, 16);
  addXorRotate(x, c, d, b, 12);
  addXorRotate(x, a, b, d, 8);
  addXorRotate(x, c, d, b, 7);
}

/** Sections 2.3 and 2.4. */
export function chacha20(key, counter, nonce, data) {
  const state = Uint32Array.of(...CONSTANTS, ...toWords(key), counter, ...toWords(nonce));
  const [x, result] = [new Uint32Array(16), new Uint8Array(data.length)];
  for (let start = 0; start < data.length; start += 64, state[12]++) {
    x.set(state);
    for (let round = 0; round < 20; round += 2) {
      for (let i = 0; i < 4; i++) quarterRound(x, i, 4 + i, 8 + i, 12 + i);
      for (let i = 0; i < 4; i++) quarterRound(x, i, 4 + ((i + 1) % 4), 8 + ((i + 2) % 4), 12 + ((i + 3) % 4));
    }
    for (let i = 0; i < 64 && start + i < data.length; i++) {
      result[start + i] = data[start + i] ^ ((x[i >> 2] + state[i >> 2]) >>> (8 * (i & 3)));
    }
  }
  return result;
}

/** Section 2.5. */
export function poly1305(key, data) {
  const [r, view] = [toBigInt(key.subarray(0, 16)) & CLAMP, viewOf(data)];
  let sum = 0n;
  for (let start = 0; start < data.length; start += 16) {
    const block =
      start + 16 <= data.length
        ? view.getBigUint64(start, true) | (view.getBigUint64(start + 8, true) << 64n) | (1n << 128n)
        : toBigInt([...data.subarray(start), 1]);
    sum = ((sum + block) * r) % P;
  }
  return toBytes(sum + toBigInt(key.subarray(16)), TAG);
}

/** Sections 2.6 and 2.8. */
function tagFor(key, nonce, associated, ciphertext) {
  const padded = [associated, ciphertext].flatMap((part) => [part, new Uint8Array(-part.length & 15)]);
  const lengths = [associated, ciphertext].map((part) => toBytes(part.length, 8));
  return poly1305(chacha20(key, 0, nonce, new Uint8Array(32)), concat([...padded, ...lengths]));
}

export function encrypt(key, nonce, associated, plaintext) {
  const ciphertext = chacha20(key, 1, nonce, plaintext);
  return concat([ciphertext, tagFor(key, nonce, associated, ciphertext)]);
}

/** Throws unless `message` is what `encrypt` made with the same key, nonce and associated data. */
export function decrypt(key, nonce, associated, message) {
  const [ciphertext, tag] = [message.subarray(0, -TAG), message.subarray(-TAG)];
  const difference = tagFor(key, nonce, associated, ciphertext).reduce((sum, byte, i) => sum | (byte ^ tag[i]), 0);
  if (message.length < TAG || difference) throw new Error("the message is not authentic");
  return chacha20(key, 1, nonce, ciphertext);
}
