// The initiator of Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s. Sections are those of the Noise specification,
// revision 34. A page that came over plain HTTP has no `crypto.subtle`, which is why this folder exists.
//
//   -> psk, e
//   <- e, ee

import { blake2s, hmac } from "./blake2s.js";
import { concat, toBytes, utf8 } from "./bytes.js";
import { decrypt, encrypt } from "./chacha20poly1305.js";
import { BASE_POINT, x25519 } from "./x25519.js";

const PROTOCOL = utf8("Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s");
const NOTHING = new Uint8Array();
const REPLY_SIZE = 48;

/** One direction of a channel (section 5.1). Messages count from 0, so none can be replayed or reordered. */
function cipher(key) {
  let count = 0n;
  const nonce = () => toBytes(count++ << 32n, 12);
  return {
    encrypt: (plaintext, associated = NOTHING) => encrypt(key, nonce(), associated, plaintext),
    decrypt: (message, associated = NOTHING) => decrypt(key, nonce(), associated, message),
  };
}

/** Section 4.3. */
function twoKeys(chainingKey, material) {
  const key = hmac(chainingKey, material);
  const first = hmac(key, [1]);
  return [first, hmac(key, first, [2])];
}

/** Send `message`. Given the reply, `finish` returns the ciphers {sending, receiving}, or throws. */
export function startHandshake(psk, prologue) {
  let hash = blake2s(PROTOCOL);
  let chainingKey = hash;
  let key;
  const mixHash = (data) => (hash = blake2s(hash, data));
  const mixKey = (material) => ([chainingKey, key] = twoKeys(chainingKey, material));
  const mixEphemeral = (publicKey) => {
    mixHash(publicKey);
    mixKey(publicKey); // section 9.2
  };

  mixHash(prologue);
  // For a psk, the second key goes into the hash (section 5.2). The third would be replaced before any use.
  mixKey(psk);
  mixHash(key);
  const secret = crypto.getRandomValues(new Uint8Array(32));
  const ours = x25519(secret, BASE_POINT);
  mixEphemeral(ours);
  const tag = cipher(key).encrypt(NOTHING, hash);
  mixHash(tag);

  function finish(reply) {
    if (reply.length !== REPLY_SIZE) throw new Error("the reply has the wrong size");
    const theirs = reply.subarray(0, 32);
    mixEphemeral(theirs);
    mixKey(x25519(secret, theirs));
    secret.fill(0);
    cipher(key).decrypt(reply.subarray(32), hash);
    const [sending, receiving] = twoKeys(chainingKey, NOTHING).map(cipher);
    return { sending, receiving };
  }
  return { message: concat([ours, tag]), finish };
}
