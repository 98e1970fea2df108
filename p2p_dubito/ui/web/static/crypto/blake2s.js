// BLAKE2s with no key and a digest of 32 bytes (RFC 7693), and HMAC over it (RFC 2104).

import { concat, toBytes, toWords } from "./bytes.js";

const BLOCK = 64;
const IV = [0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19];
// The order in which each round reads the words of a block (section 2.7), one hex digit a word.
const SIGMA = [
  "0123456789abcdef", "ea489fd61c02b753", "b8c052fdae367194", "7931dcbe265a40f8", "905724afe1bc683d",
  "2c6a0b834d75fe19", "c51fed4a0763928b", "db7ec13950f4862a", "6fe9b308c2d714a5", "a2847615fb9e3cd0",
].map((order) => Array.from(order, (digit) => parseInt(digit, 16)));
// The four columns of the state, then its four diagonals.
const LANES = [
  [0, 4, 8, 12], [1, 5, 9, 13], [2, 6, 10, 14], [3, 7, 11, 15],
  [0, 5, 10, 15], [1, 6, 11, 12], [2, 7, 8, 13], [3, 4, 9, 14],
];

const rotateRight = (word, bits) => (word >>> bits) | (word << (32 - bits));

/** Section 3.2. `count` is the number of bytes hashed so far, which here is always below 2^32. */
function compress(state, words, count, last) {
  const v = Uint32Array.of(...state, ...IV);
  v[12] ^= count;
  if (last) v[14] = ~v[14];
  for (const order of SIGMA) {
    LANES.forEach(([a, b, c, d], lane) => {
      for (const [half, first, second] of [[0, 16, 12], [1, 8, 7]]) {
        v[a] += v[b] + words[order[2 * lane + half]];
        v[d] = rotateRight(v[d] ^ v[a], first);
        v[c] += v[d];
        v[b] = rotateRight(v[b] ^ v[c], second);
      }
    });
  }
  return state.map((word, index) => word ^ v[index] ^ v[index + 8]);
}

function padded(bytes) {
  return concat([bytes, new Uint8Array(BLOCK - bytes.length)]);
}

/** The hash of the parts, one after the other. */
export function blake2s(...parts) {
  const data = concat(parts);
  let state = Uint32Array.from(IV);
  state[0] ^= 0x01010020; // the parameters: sequential, no key, 32 bytes
  let start = 0;
  do {
    const end = Math.min(start + BLOCK, data.length);
    state = compress(state, toWords(padded(data.subarray(start, end))), end, end === data.length);
    start = end;
  } while (start < data.length);
  return concat(Array.from(state, (word) => toBytes(word, 4)));
}

/** `key` has at most 64 bytes. */
export function hmac(key, ...parts) {
  const masked = (mask) => padded(key).map((byte) => byte ^ mask);
  return blake2s(masked(0x5c), blake2s(masked(0x36), ...parts));
}
