// The Italian deck: coppe, denari, spade and bastoni, on a card 100 wide and 140 high.

import { kingHead, pageHead } from "./heads.js";
import { BLUE, BROWN, GOLD, GREEN, INK, RED, SKIN, STEEL, WHITE } from "./paint.js";
import { at, ball, bothWays, dot, line, numeral, shape } from "./paint.js";

const cup = () => [
  shape("M-1.6 1V6Q-2 8.5-6.5 9.5V11.5H6.5V9.5Q2 8.5 1.6 6V1Z", GOLD, 0.6),
  shape("M-9-9C-9-1-5 2.5 0 2.5S9-1 9-9Z", RED, 0.6),
  shape("M-10-11.5H10V-8.5H-10Z", GOLD, 0.6),
  line("M-6.5-5.5Q-4.3-1.5-2.2-5.5Q0-1.5 2.2-5.5Q4.3-1.5 6.5-5.5", GOLD, 0.9),
  ball(0, 4.6, 2, GREEN, 0.5),
];

const coin = () => [
  ball(0, 0, 10.2, GOLD, 0.6),
  ball(0, 0, 7.8, "#fbdf8a", 0.4),
  [0, 45, 90, 135].map((turn) => at(0, 0, 1, turn, shape("M0-7L1.7 0L0 7L-1.7 0Z", turn % 90 ? GOLD : "#d9662b", 0.3))),
  ball(0, 0, 2, RED, 0.4),
];

const sword = () => [
  shape("M-2.6 9V-14L0-20L2.6-14V9Z", STEEL, 0.6),
  shape("M0 9V-20L2.6-14V9Z", "#5f93cf", 0.3),
  shape("M-1.4 11H1.4V17H-1.4Z", BLUE, 0.6),
  shape("M-7 7.5Q0 10.5 7 7.5V10.5Q0 13-7 10.5Z", GOLD, 0.6),
  ball(0, 18, 2.1, GOLD, 0.6),
];

const club = () => [
  shape("M2 3Q3-4 8-5Q8.5 1 2 3ZM-2.5-3Q-8-4-8.5-10Q-3-9-2.5-3Z", "#4f9e45", 0.5),
  shape("M-1.7 19L-2.6 4L-4 1L-3-1L-4.6-14C-5-21.5 5-21.5 4.6-14L4-10L5.4-8L3.5-6L1.7 19Q0 20.5-1.7 19Z", "#a06a35", 0.6),
  line("M-1.5-15.5L-1.2-11M1-6V-2.5", "#e3bd88", 0.9),
  shape("M-2.4 10H2.4V13H-2.4Z", RED, 0.5),
];

// Cups and coins are round, swords and clubs long, so they fill a card differently. Each rank has its
// pips per row, and their size.
const ROUND = { 2: [[1, 1], 1.75], 3: [[1, 1, 1], 1.4], 4: [[2, 2], 1.15], 5: [[2, 1, 2], 1.15],
  6: [[2, 2, 2], 1.12], 7: [[2, 1, 2, 2], 1.05] };
const LONG = { 2: [[2], 1.75], 3: [[1, 2], 1.3], 4: [[2, 2], 1.3], 5: [[2, 1, 2], 1.1],
  6: [[3, 3], 1.1], 7: [[2, 3, 2], 0.98] };
const SUITS = {
  C: { draw: cup, rows: ROUND, ink: RED, robe: RED, trim: GREEN },
  D: { draw: coin, rows: ROUND, ink: "#96590a", robe: "#d9822b", trim: BLUE },
  S: { draw: sword, rows: LONG, ink: BLUE, robe: BLUE, trim: RED },
  B: { draw: club, rows: LONG, ink: "#1f6b3e", robe: GREEN, trim: RED },
};

function pips(rank, { draw, rows }) {
  const [counts, scale] = rows[rank];
  const down = [0, 0, 54, 38, 28][counts.length];
  return counts.map((count, row) =>
    Array.from({ length: count }, (_, column) => {
      const x = 52 + (column - (count - 1) / 2) * (count === 3 ? 19 : 27);
      return at(x, 70 + (row - (counts.length - 1) / 2) * down, scale, 0, draw());
    }),
  );
}

const ace = ({ draw, rows, trim }) => [
  rows === ROUND
    ? bothWays(() => [line("M50 34C42 22 32 28 38 33M50 34C58 22 68 28 62 33", trim, 1.3), shape("M50 17Q55 24 50 31Q45 24 50 17Z", RED)])
    : line("M30 82C16 60 84 74 70 52", trim === RED ? GOLD : trim, 3.5),
  at(50, 70, 2.7, 0, draw()),
];

const ground = () => shape("M20 129Q46 119 72 129Z", "#b9d58c", 0.5);
const raised = (suit, x, y) => [at(x, y - (suit.rows === LONG ? 14 : 12), 1, 0, suit.draw()), ball(x, y, 2.8, SKIN)];

function arm(d, colour) {
  return [line(d, INK, 7.6), line(d, colour, 6)];
}

const fante = (suit) => [
  ground(),
  shape("M41 88L41 120H47L50 88Z", suit.trim),
  shape("M50 88L53 120H59L59 88Z", GOLD),
  shape("M41 116H47V125H34Q35 121 41 120ZM53 116H59V120Q65 121 66 125H53Z", BROWN),
  arm("M40 56L30 69L39 76", suit.trim),
  arm("M60 56L71 66L77 56", suit.trim),
  shape("M39 52Q50 47 61 52L59 75L65 94Q50 99 35 94L41 75Z", suit.robe),
  line("M44 80L42 94M50 80V96M56 80L58 94", GOLD, 1),
  shape("M40.5 73H59.5V78H40.5Z", GOLD),
  [58, 63, 68].map((y) => dot(50, y, 1.2, GOLD)),
  at(50, 36, 0.95, 0, pageHead(suit.trim)),
  raised(suit, 78, 52),
];

const cavallo = (suit) => [
  ground(),
  shape("M76 80C90 78 88 94 86 101C81 96 82 88 76 86Z", BROWN),
  shape("M38 96L27 99L29 111H24L20 96L32 87ZM58 98L61 110L57 124H62L67 110L67 98Z", "#d9d2c4"),
  shape(
    "M30 55L27 48L25 56L12 72Q12 78 18 77L27 71C29 78 27 88 33 97L36 124H42L43 101Q54 104 63 100L68 111L66 124H71L75 110L73 99C82 92 80 76 67 76H47C43 66 39 57 30 55Z",
    WHITE,
  ),
  shape("M30 55C40 53 47 64 49 76H43C41 67 37 60 30 55Z", BROWN),
  dot(23.5, 64, 1.2, INK),
  shape("M44 76H68V92Q56 97 44 92Z", suit.trim),
  line("M46 90Q56 94.5 66 90", GOLD, 1.2),
  arm("M56 76L50 87L54 98", GOLD),
  shape("M50.5 97H57.5V104H46Q47 101 50.5 100Z", BROWN),
  arm("M63 51L73 58L79 49", suit.trim),
  shape("M48 47Q56 43 64 47L66 79H47Z", suit.robe),
  shape("M47.3 68H65.4V72H47.2Z", GOLD),
  line("M16 70L20 75M18 73Q32 78 42 67", RED, 1),
  arm("M50 52L46 63L42 66", suit.trim),
  at(55, 33, 0.85, 0, pageHead(suit.trim)),
  raised(suit, 80, 45),
];

const re = (suit) => [
  ground(),
  shape("M38 52C27 70 25 100 24 123H72C73 100 72 70 62 52Z", suit.trim),
  shape("M40 52H60L63 124H35Z", suit.robe),
  shape("M35.3 116H62.7L63 124H35Z", GOLD),
  line("M49.5 84V116", GOLD, 2.4),
  shape("M38.3 78H61.2V83H38Z", GOLD),
  arm("M38 60L31 75L41 81", suit.robe),
  ball(43, 81, 2.8, SKIN),
  arm("M61 60L72 70L78 60", suit.robe),
  shape("M40 49Q31 54 31 63Q50 72 69 63Q69 54 60 49Z", WHITE),
  [[36, 60], [42, 63], [58, 63], [64, 60]].map(([x, y]) => dot(x, y, 0.9, INK)),
  at(50, 37, 0.98, 0, kingHead(suit.robe)),
  raised(suit, 79, 56),
];

const PICTURES = { A: ace, F: fante, C: cavallo, R: re };

export function italianFace(rank, code) {
  const suit = SUITS[code];
  const corner = [
    numeral(rank, 14, 25, suit.ink),
    suit.rows === LONG ? at(14, 41, 0.66, 20, suit.draw()) : at(14, 38.5, 0.72, 0, suit.draw()),
  ];
  return [rank in PICTURES ? PICTURES[rank](suit) : pips(rank, suit), corner];
}
