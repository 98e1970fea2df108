// The French deck and its joker, on a card 100 wide and 140 high.

import { jesterHead, kingHead, pageHead, queenHead } from "./heads.js";
import { BLUE, BROWN, GOLD, GREEN, INK, RED, SKIN, STEEL, WHITE } from "./paint.js";
import { at, ball, bothWays, dot, flat, line, numeral, shape } from "./paint.js";

const STEM = "M-1 2Q-1.2 8-4.5 10H4.5Q1.2 8 1 2Z";
const SUITS = {
  H: { ink: RED, robe: RED, trim: BLUE, hair: "#d98f2b",
    d: "M0 10C-3 5-9.5 1-9.5-4.4C-9.5-10.5-1.6-11.4 0-5.2C1.6-11.4 9.5-10.5 9.5-4.4C9.5 1 3 5 0 10Z" },
  D: { ink: RED, robe: "#d9662b", trim: GREEN, hair: "#9c3d1c",
    d: "M0-10.5Q3.5-4.5 8.4 0Q3.5 4.5 0 10.5Q-3.5 4.5-8.4 0Q-3.5-4.5 0-10.5Z" },
  S: { ink: INK, robe: BLUE, trim: RED, hair: "#3b3340",
    d: "M0-10.5C3-6 9.2-2.5 9.2 2.2C9.2 7.4 2.4 8.2 0 3.4C-2.4 8.2-9.2 7.4-9.2 2.2C-9.2-2.5-3-6 0-10.5Z" },
  C: { ink: INK, robe: GREEN, trim: RED, hair: BROWN,
    d: "M-2.4-1.8A4.6 4.6 0 1 1 2.4-1.8A4.6 4.6 0 1 1 .6 3H-.6A4.6 4.6 0 1 1-2.4-1.8Z" },
};

function pip(suit, x, y, scale, turn = 0, ink = SUITS[suit].ink) {
  return at(x, y, scale, turn, flat(SUITS[suit].d, ink), "SC".includes(suit) && flat(STEM, ink));
}

// The heights of the pips in the two outer columns, and in the middle one.
const PIPS = {
  2: [[], [31, 109]],
  3: [[], [31, 70, 109]],
  4: [[31, 109], []],
  5: [[31, 109], [70]],
  6: [[31, 70, 109], []],
  7: [[31, 70, 109], [50.5]],
  8: [[31, 70, 109], [50.5, 89.5]],
  9: [[28, 56, 84, 112], [70]],
  10: [[28, 56, 84, 112], [42, 98]],
};

function pips(rank, suit) {
  const [outer, middle] = PIPS[rank];
  const column = (x, heights) => heights.map((y) => pip(suit, x, y, [1.2, 0, 1.05, 1, 0.88][outer.length], y > 70 ? 180 : 0));
  return [column(36.5, outer), column(63.5, outer), column(50, middle)];
}

const ace = (suit) => [
  line("M50 36L76 70L50 104L24 70Z", GOLD, 0.9),
  [36, 104].map((y) => dot(50, y, 2, GOLD)),
  pip(suit, 50, 70, 2.2),
];

const COURTS = {
  K: ({ robe }) => ({
    head: kingHead(robe),
    held: [shape("M79.5 52V18L82 11L84.5 18V52Z", STEEL), line("M82 19V50", INK, 0.4), shape("M75 51H89V54.5H75Z", GOLD)],
  }),
  Q: ({ trim, hair }) => ({
    head: queenHead(trim, hair),
    held: [
      line("M82 60Q80 46 82 34", GREEN, 1.5),
      shape("M81.4 49Q83 42 89 42Q88 48 81.4 49Z", GREEN, 0.5),
      [0, 72, 144, 216, 288].map((turn) => at(82, 30, 1, turn, ball(0, -4.2, 3.1, RED, 0.6))),
      ball(82, 30, 2.3, GOLD, 0.6),
    ],
  }),
  J: ({ trim, hair }) => ({
    head: pageHead(trim, hair),
    held: [shape("M81 68V24H83V68Z", BROWN), shape("M82 10L85.5 21L82 27L78.5 21Z", STEEL), shape("M83 29H92L89 33L92 37H83Z", trim)],
  }),
};

function bust(rank, suit) {
  const { robe, trim } = SUITS[suit];
  const { head, held } = COURTS[rank](SUITS[suit]);
  return [
    shape("M19 70C21 58 32 53 44 50H60C72 52 80 58 81 70Z", robe),
    shape("M43 51L45 70H59L61 51Z", trim),
    shape("M44 50L37 52L41 70H47ZM60 50L67 52L63 70H57Z", rank === "K" ? WHITE : GOLD),
    [57, 62, 67].map((y, row) => [41.4 + row, 62.6 - row].map((x) => dot(x, y, 0.8, INK))),
    [60, 66].map((y) => dot(52, y, 1.4, GOLD)),
    pip(suit, 31, 63.5, 0.4, 0, WHITE),
    rank === "J" && shape("M42 49L46 56L52 52L58 56L62 49Q52 45 42 49Z", WHITE),
    at(52, 34, 1.05, 0, head),
    held,
    ball(82, 59, 3.5, SKIN),
  ];
}

export function frenchFace(rank, suit) {
  const corner = () => [numeral(rank, 14.5, 25, SUITS[suit].ink), pip(suit, 14.5, 37, 0.68)];
  let middle;
  if (rank in COURTS) middle = [bothWays(() => bust(rank, suit)), shape("M19 68.5H81V71.5H19Z", GOLD)];
  else middle = rank === "A" ? ace(suit) : pips(rank, suit);
  return [middle, bothWays(corner)];
}

export function jokerFace() {
  const purple = "#6b3a9e";
  const star = "M0-10L2.9-3.6L9.8-3L4.6 1.7L6.1 8.6L0 5L-6.1 8.6L-4.6 1.7L-9.8-3L-2.9-3.6Z";
  return [
    shape("M50 78L72 98L50 124L28 98Z", purple),
    shape("M50 78L61 88L50 100L39 88ZM50 100L61 111L50 124L39 111Z", RED),
    at(50, 62, 1.25, 0, jesterHead(purple, RED)),
    bothWays(() => at(14.5, 17, 1.05, 0, flat(star, purple))),
  ];
}
