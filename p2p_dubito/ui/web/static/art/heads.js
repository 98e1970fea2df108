// The faces of the court, shared by both decks. Each is drawn round the tip of its nose.

import { BROWN, GOLD, INK, RED, SKIN, WHITE, ball, dot, line, shape } from "./paint.js";

// Everybody at this table is looking sideways at somebody else's cards.
const face = () => [
  shape("M-9-9H9V1C9 8 4 12 0 12S-9 8-9 1Z", SKIN),
  dot(-5.6, 3.4, 2, "#f5ab9a"),
  dot(5.6, 3.4, 2, "#f5ab9a"),
  shape("M-6.8-2Q-4.2-4.4-1.8-2Q-4.2 .2-6.8-2ZM1.8-2Q4.2-4.4 6.8-2Q4.2 .2 1.8-2Z", WHITE, 0.5),
  dot(-3.3, -2, 1.1, INK),
  dot(5.3, -2, 1.1, INK),
  line("M-6.6-5H-2M2-5.4Q4.4-7.4 6.8-5.6M.2-1L1.4 3H-.4", INK, 0.6),
];

const smirk = () => line("M-2.6 6.8Q.6 8.4 3.4 5.8", "#a3282b", 0.9);

export const kingHead = (colour, hair = "#e9e6e0") => [
  shape("M-10-9C-15-2-15 7-13 12H13C15 7 15-2 10-9Z", hair),
  face(),
  shape("M-9 2C-10 12-5 18 0 21C5 18 10 12 9 2C7 6 4 5 0 5S-7 6-9 2Z", hair),
  shape("M0 4.4C-3 3-5 7-8 6C-6 9.5-2 8.5 0 6.6C2 8.5 6 9.5 8 6C5 7 3 3 0 4.4Z", hair, 0.6),
  line("M-1.8 9.6H1.8", "#a3282b", 1),
  shape("M-10-12C-10-24 10-24 10-12Z", colour),
  shape("M-11-8L-14-22L-6.5-15L0-25L6.5-15L14-22L11-8Z", GOLD),
  [[-14, -22], [0, -25], [14, -22]].map(([x, y]) => ball(x, y, 1.7, colour, 0.6)),
  [-6, 0, 6].map((x) => dot(x, -11.2, 1.3, colour)),
];

export const queenHead = (colour, hair) => [
  shape("M0-14C-13-14-14-2-14 5C-14 11-19 14-17 20H17C19 14 14 11 14 5C14-2 13-14 0-14Z", hair),
  shape("M-3.5 9V16L-9 19L0 27L9 19L3.5 16V9Z", SKIN),
  [-5, -2.6, 0, 2.6, 5].map((x) => ball(x, 20.5 - (x * x) / 8, 1.2, WHITE, 0.4)),
  face(),
  shape("M0-10C-2-7-7-7-9.5-2L-10-11H10L9.5-2C7-7 2-7 0-10Z", hair, 0.6),
  shape("M-2.6 7Q-1 5.6 0 6.4Q1.4 5.4 3 6.4Q.4 9.6-2.6 7Z", RED, 0.3),
  shape("M-9-11L-12-21L-5-16L0-24L5-16L12-21L9-11Q0-13.5-9-11Z", GOLD),
  [[-12, -21], [0, -24], [12, -21]].map(([x, y]) => ball(x, y, 1.6, WHITE, 0.6)),
  dot(0, -15.8, 1.6, colour),
];

export const pageHead = (colour, hair = BROWN) => [
  shape("M-10-9C-13-2-14 6-11 9H11C14 6 13-2 10-9Z", hair),
  shape("M-3.5 9V16H3.5V9Z", SKIN),
  face(),
  smirk(),
  shape("M2-14C5-25 14-27 21-25C18-18 12-14 2-14Z", WHITE),
  line("M4-15Q10-22 18-24", INK, 0.5),
  shape("M-11-8C-20-11-15-20-3-20C7-20 15-16 11-8Z", colour),
  shape("M-11-7.5V-11.5H11V-7.5Z", GOLD),
];

export const jesterHead = (left, right) => [
  shape("M-15 12L-19 24L-9 19L-6 29L0 21L6 29L9 19L19 24L15 12Q0 6-15 12Z", GOLD),
  face(),
  shape("M-5 5Q0 7 5 4.4Q4 10 0 10T-5 5Z", WHITE, 0.6),
  shape("M-5-9C-7-19-2-28 6-31C4-24 7-18 5-9Z", GOLD),
  shape("M0-8C-2-22-20-27-25-10C-18-15-12-13-10-5Z", left),
  shape("M0-8C2-22 20-27 25-10C18-15 12-13 10-5Z", right),
  [[-25, -8], [7, -31], [25, -8]].map(([x, y]) => ball(x, y, 2.4, GOLD)),
];
