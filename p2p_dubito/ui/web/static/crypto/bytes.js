// Arrays of bytes. All numbers in this folder are little-endian.

export function concat(arrays) {
  const whole = new Uint8Array(arrays.reduce((size, array) => size + array.length, 0));
  let at = 0;
  for (const array of arrays) {
    whole.set(array, at);
    at += array.length;
  }
  return whole;
}

export const viewOf = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export const toBigInt = (bytes) => bytes.reduceRight((number, byte) => (number << 8n) | BigInt(byte), 0n);

/** The lowest `size` bytes of a number. */
export const toBytes = (number, size) =>
  Uint8Array.from({ length: size }, (_, index) => Number((BigInt(number) >> BigInt(8 * index)) & 255n));

export const toWords = (bytes) =>
  Uint32Array.from({ length: bytes.length / 4 }, (_, index) => viewOf(bytes).getUint32(4 * index, true));

export const utf8 = (text) => new TextEncoder().encode(text);
