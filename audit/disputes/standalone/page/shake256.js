// SHAKE-256, by FIPS 202, since WebCrypto has none. The state is 25 lanes of 64 bits, lane (x, y) at x + 5y.
"use strict";

const SHAKE_RATE = 136; // bytes of the state that take input and give output

const rotate = (lane, by) => BigInt.asUintN(64, (lane << by) | (lane >> (64n - by)));

/** Section 3.2.5: a shift register gives seven bits of each round's constant. */
const ROUND_CONSTANTS = (() => {
  let register = 1;
  return Array.from({ length: 24 }, () => {
    let constant = 0n;
    for (let bit = 0; bit < 7; bit++) {
      if (register & 1) constant |= 1n << BigInt(2 ** bit - 1);
      register = (register << 1) ^ (register & 0x80 ? 0x171 : 0);
    }
    return constant;
  });
})();

/** Sections 3.2.2 and 3.2.3: one walk over the lanes says where each goes, and how far it is rotated. */
const LANE_WALK = (() => {
  let [x, y] = [1, 0];
  return Array.from({ length: 24 }, (_unused, step) => {
    [x, y] = [y, (2 * x + 3 * y) % 5];
    return { to: x + 5 * y, by: BigInt((((step + 1) * (step + 2)) / 2) % 64) };
  });
})();

function keccakF(state) {
  const view = new DataView(state.buffer);
  const lanes = BigUint64Array.from({ length: 25 }, (_unused, at) => view.getBigUint64(8 * at, true));
  const five = new BigUint64Array(5);
  for (const constant of ROUND_CONSTANTS) {
    // Theta
    for (let x = 0; x < 5; x++)
      five[x] = lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^ lanes[x + 20];
    for (let x = 0; x < 5; x++) {
      const parity = five[(x + 4) % 5] ^ rotate(five[(x + 1) % 5], 1n);
      for (let row = 0; row < 25; row += 5) lanes[row + x] ^= parity;
    }
    // Rho and pi
    let moving = lanes[1];
    for (const { to, by } of LANE_WALK) {
      const displaced = lanes[to];
      lanes[to] = rotate(moving, by);
      moving = displaced;
    }
    // Chi
    for (let row = 0; row < 25; row += 5) {
      for (let x = 0; x < 5; x++) five[x] = lanes[row + x];
      for (let x = 0; x < 5; x++) lanes[row + x] ^= ~five[(x + 1) % 5] & five[(x + 2) % 5];
    }
    // Iota
    lanes[0] ^= constant;
  }
  lanes.forEach((lane, at) => view.setBigUint64(8 * at, lane, true));
}

/** The endless output for `message`, a byte at a time. */
function* shake256(message) {
  const state = new Uint8Array(200);
  message.forEach((byte, at) => {
    state[at % SHAKE_RATE] ^= byte;
    if ((at + 1) % SHAKE_RATE === 0) keccakF(state);
  });
  state[message.length % SHAKE_RATE] ^= 0x1f;
  state[SHAKE_RATE - 1] ^= 0x80;
  for (;;) {
    keccakF(state);
    yield* state.subarray(0, SHAKE_RATE);
  }
}
