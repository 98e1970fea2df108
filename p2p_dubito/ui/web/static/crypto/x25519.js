// X25519, by the Montgomery ladder of RFC 7748 section 5.
//
// BigInt arithmetic does not take constant time. Each secret key here serves one handshake, so there is no
// series of measurements to learn it from.

import { toBigInt, toBytes } from "./bytes.js";

const P = 2n ** 255n - 19n;
const A24 = 121665n;

export const BASE_POINT = toBytes(9, 32);

function inverse(number) {
  let result = 1n;
  for (const bit of (P - 2n).toString(2)) result = (result * result * (bit === "1" ? number : 1n)) % P;
  return result;
}

/** Throws for a point of small order, which would make the result known to everybody (section 6.1). */
export function x25519(secret, point) {
  const scalar = (toBigInt(secret) & (2n ** 255n - 8n)) | (2n ** 254n);
  const u = toBigInt(point) & (2n ** 255n - 1n);
  // Two multiples of the point that differ by one, each as [x, z]. A remainder may be negative until the end.
  const pair = [[1n, 0n], [u, 1n]];
  for (let position = 254n; position >= 0n; position--) {
    const bit = Number((scalar >> position) & 1n);
    const [[x2, z2], [x3, z3]] = [pair[bit], pair[1 - bit]];
    const [aa, bb] = [(x2 + z2) ** 2n % P, (x2 - z2) ** 2n % P];
    const [da, cb] = [((x3 - z3) * (x2 + z2)) % P, ((x3 + z3) * (x2 - z2)) % P];
    pair[bit] = [(aa * bb) % P, ((aa - bb) * (aa + A24 * (aa - bb))) % P];
    pair[1 - bit] = [(da + cb) ** 2n % P, (u * (da - cb) ** 2n) % P];
  }
  const [x, z] = pair[0];
  const result = (((x * inverse(z)) % P) + P) % P;
  if (result === 0n) throw new Error("the point has small order");
  return toBytes(result, 32);
}
