// The twelve masks of the commedia dell'arte that the bots play as. Each is drawn round the middle of a badge 64 wide.

import { svg } from "../dom.js";
import { BLUE, BROWN, GOLD, GREEN, INK, RED, SKIN, WHITE, ball, dot, flat, line, shape } from "./paint.js";

const LIPS = "#a3282b";
const LEATHER = "#33292b";

const mirrored = (draw) => [draw(), svg("g", { transform: "scale(-1 1)" }, draw())];

const coat = (colour) => shape("M-27 34C-25 24-14 21 0 21S25 24 27 34Z", colour);
const head = (half = 14, skin = SKIN) => shape(`M${-half}-12H${half}V6C${half} 17 7 23 0 23S${-half} 17 ${-half} 6Z`, skin);
const cheeks = (size = 3, colour = "#f5a08f") => mirrored(() => dot(9, 10, size, colour));
const nose = () => line("M.4 3L2.4 9H-.6");
const eye = (x) => [shape(`M${x - 4} 1Q${x}-3.6 ${x + 4} 1Q${x} 4.6 ${x - 4} 1Z`, WHITE, 0.6), dot(x + 1.3, 0.8, 1.8, INK)];
const eyes = () => [eye(-6.5), eye(6.5)];
const wink = () => [eye(-6.5), line("M3 1.5Q6.5-2 10.5 1.5", INK, 1.3)];
const brows = (d, colour = INK, width = 1.3) => mirrored(() => line(d, colour, width));
const grin = () => shape("M-7 13Q0 15 7 12Q6 19.5 0 19.5T-7 13Z", WHITE);
const smirk = () => line("M-4.5 15.5Q1 18 6 13.5", LIPS, 1.4);
const lips = () => shape("M-4.5 15Q-2 12.5 0 14Q2 12.5 4.5 14.5Q0 20-4.5 15Z", RED, 0.4);
const halfMask = (colour) => shape("M-15-9H15V4Q13 10 7 9Q3 8 0 10.5Q-3 8-7 9Q-13 10-15 4Z", colour);
const ruff = () => [-18, 18, -11, 11, -4, 4].map((x) => ball(x, 26 - (x * x) / 60, 5, WHITE));
const beads = (colour) => [-9, 9, -4.8, 4.8, 0].map((x) => ball(x, 27.5 - (x * x) / 22, 2.3, colour, 0.5));
const diamond = (x, y, colour) => flat(`M${x} ${y - 7}l5 7-5 7-5-7z`, colour);

// The colour behind each, and its strokes from back to front.
const MASKS = {
  Arlecchino: ["#f2b632", () => [
    coat(WHITE),
    [RED, BLUE, GREEN, RED, BLUE].map((colour, index) => diamond(index * 10 - 20, 28, colour)),
    head(), halfMask(LEATHER), eyes(), brows("M3-4Q7-9 12-4", "#a8968f", 1), grin(),
    shape("M12-20C15-29 23-28 25-23C21-22 20-18 16-16Z", WHITE),
    shape("M-25-8C-17-13-14-25 0-25S17-13 25-8Q0-13-25-8Z", WHITE),
    diamond(-10, -16, RED), diamond(0, -18, GREEN), diamond(10, -16, BLUE),
  ]],
  Colombina: ["#e8799a", () => [
    shape("M0-20C-22-20-20 4-22 12Q-22 22-12 21H12Q22 22 22 12C20 4 22-20 0-20Z", "#4a2a1c"),
    coat(BLUE), shape("M-12 22Q0 38 12 22Z", WHITE), head(13), cheeks(),
    shape("M0-13Q-5-5-14-5V-14H14V-5Q5-5 0-13Z", "#4a2a1c"),
    shape("M0-2Q-8-7-19-7Q-17 8-7 7Q-2 6.5 0 4Q2 6.5 7 7Q17 8 19-7Q8-7 0-2Z", "#2f9bd0"), eyes(), lips(),
    [-14, 14, -7.5, 7.5, 0].map((x) => ball(x, -21 + (x * x) / 36, 5, WHITE)), ball(17, -12, 3.5, RED),
  ]],
  Pulcinella: ["#3d9bd6", () => [
    coat(WHITE), shape("M-7 22L0 32L7 22Z", RED), head(), grin(), halfMask(LEATHER), eyes(),
    line("M-10-6Q0-8.5 10-6", "#a8968f"),
    shape("M-3 0C3-3 15 5 13 17C9 11 3 11-3 9Z", "#54454a"),
    shape("M-15-9C-13-22-5-32 8-32Q20-31 21-21Q15-25 11-23Q14-16 15-9Z", WHITE),
    shape("M-17-8V-13Q0-17 17-13V-8Q0-12-17-8Z", WHITE),
  ]],
  Pantalone: ["#d9c08a", () => [
    coat(LEATHER), shape("M-11 22L-9 34H9L11 22Z", RED),
    mirrored(() => shape("M12-10C21-8 19 4 23 11Q15 13 12 8Z", WHITE)), head(13), halfMask("#96592e"), eyes(),
    mirrored(() => shape("M2-3Q7-11 17-8Q11-3 2-3Z", WHITE, 0.6)),
    shape("M-7 17Q0 20 7 17C7 25 8 28 14 29C4 34-6 28-7 17Z", WHITE), line("M-3 16.5H3", LIPS, 1.2),
    mirrored(() => shape("M0 11Q9 10 15 17Q6 18 0 14Z", WHITE, 0.6)),
    shape("M-2 0C4-1 8 7 3 15C2 11-1 11-3 9Z", "#b06d3b"),
    shape("M-15-9C-17-29 17-29 15-9Q0-13-15-9Z", RED),
  ]],
  Brighella: ["#e57a35", () => [
    coat(WHITE), line("M-19 27H19M-22 31.5H22", GREEN, 2.4), head(15), halfMask("#6d7d33"), eyes(),
    brows("M2.5-3L12-6.5", INK, 1.6), smirk(),
    mirrored(() => shape("M0 10Q8 9 12 12Q17 13 17 7Q21 16 12 16Q5 16 0 13Z", INK, 0.4)),
    shape("M-15-10C-29-14-21-28 0-27S29-14 15-10Z", WHITE),
    line("M0-25V-13M-12-23Q-12-17-8-13M12-23Q12-17 8-13", GREEN, 2.4), shape("M-16-8V-13H16V-8Z", GREEN),
  ]],
  Rosaura: ["#8f7bd1", () => [
    ball(0, -23, 9, "#f3d271"), mirrored(() => [[16, 15], [18, 7], [18, -2], [14, -11]].map(([x, y]) => ball(x, y, 5.5, "#f3d271"))),
    coat("#f7b5c8"), shape("M-12 22Q0 40 12 22Z", SKIN), beads(WHITE), head(13), cheeks(3.4), eyes(), nose(), lips(),
    brows("M3-4Q7-6.5 10-4M10.3 .6L12.5-1.5", BROWN, 0.9), dot(-7.5, 14, 0.9, INK),
    shape("M0-12Q-6-6-14-5C-17-26 17-26 14-5Q6-6 0-12Z", "#f3d271"),
    shape("M-17-11L-21-6L-13-8ZM-8-20L-2-24L-3-17Z", GREEN, 0.5), ball(-12, -16, 6, RED), line("M-12-16q2 0 1.5 2q-4 2-5-2q1-4 5-3", WHITE, 0.7),
  ]],
  Balanzone: ["#c8453d", () => [
    coat(LEATHER), ruff(), head(17), mirrored(() => dot(11.5, 10, 4.2, "#ec6d62")),
    shape("M-16-10H16V-1Q13 6 4 5V7H-4V5Q-13 6-16-1Z", LEATHER), eyes(), ball(0, 17.5, 2.6, LIPS),
    mirrored(() => shape("M0 11Q8 10 12 16Q5 17 0 13.5Z", "#d8d4cf", 0.6)), ball(0, 7.5, 4.4, LEATHER),
    shape("M-14-15C-15-31 15-31 14-15Z", INK), shape("M-31-17Q0-19 31-17Q26-5 0-8Q-26-5-31-17Z", INK), line("M-13-18.5H13", GOLD, 1.6),
  ]],
  Gianduja: ["#8fc9a0", () => [
    line("M14 8Q27 10 26-3", BROWN, 4), ball(25, 4, 2.8, RED), coat(BROWN), shape("M-10 22L-7 34H7L10 22Z", GOLD),
    mirrored(() => [ball(16, -2, 4, BROWN), ball(16, 5, 4, BROWN)]), head(15.5), cheeks(4.2, "#ef8072"),
    brows("M3 1.5Q6.5-3 10.5 1.5M3-4.5Q7-7.5 11-4.5"), ball(0, 7, 3.2, "#e8695e", 0.6),
    shape("M-7 13H7Q6 21 0 21T-7 13Z", LIPS), flat("M-5.8 13.5H5.8L5 16H-5Z", WHITE),
    shape("M-13-18C-11-30 11-30 13-18Z", BROWN), shape("M-27-10Q-23-24-13-22Q-5-20 0-14Q5-20 13-22Q23-24 27-10Q10-13 0-6Q-10-13-27-10Z", "#5c3419"),
    brows("M26-11Q22-23 13-21Q5-19 0-13", RED, 2), ball(14, -15, 4.2, GREEN, 0.5), dot(14, -15, 2.8, WHITE), dot(14, -15, 1.4, RED),
  ]],
  Meneghino: ["#f0dfae", () => [
    shape("M-14-10C-22 0-22 12-17 17H17C22 12 22 0 14-10Z", LEATHER), coat(GREEN), line("M-12 23L-7 34M12 23L7 34", RED, 2.6),
    head(), cheeks(), wink(), nose(), grin(), line("M-11-5Q-7-8-3-5.5M3-3.5L11-4.5", INK, 1.3),
    shape("M0 26L-7 22.5V30ZM0 26L7 22.5V30Z", WHITE),
    shape("M-13-16C-13-31 13-31 13-16Z", "#1d5634"), shape("M-27-17Q-13-25 0-17Q13-25 27-17Q18-8 0-8T-27-17Z", GREEN),
    brows("M26-17Q13-24 0-16.5", RED, 2.2), ball(0, -12.5, 2.2, GOLD, 0.6),
  ]],
  Corallina: ["#2aa6a0", () => [
    mirrored(() => [[19, 7], [18, -2], [14, -9]].map(([x, y]) => ball(x, y, 6, "#d4572a"))),
    coat(WHITE), shape("M-13 22Q0 42 13 22Z", SKIN), beads("#f2543f"), mirrored(() => line("M15 12a3.4 3.4 0 1 0 .1 0", GOLD, 1.6)),
    head(13), cheeks(), wink(), nose(), lips(), brows("M3-4.5Q7-7 11-4.5", "#9a3a17", 1),
    [-9, 9, -3, 3].map((x) => ball(x, -11 + (x * x) / 60, 4.2, "#d4572a")),
    shape("M9-21L13-30L18-23L26-21L17-15Z", GOLD), shape("M-18-7C-20-30 20-30 18-7Q0-21-18-7Z", GOLD),
    [[-11, -17], [-3, -21], [5, -18], [12, -17]].map(([x, y]) => dot(x, y, 1.5, RED)),
  ]],
  Rugantino: ["#55689c", () => [
    coat(RED), mirrored(() => shape("M15 23L27 25L28 31L16 28Z", GOLD)), shape("M-10 21H10L4 27L7 33L0 29L-7 33L-4 27Z", WHITE),
    head(14.5, "#f0c49b"), flat("M-13.5 10Q0 13 13.5 10C11 19 5 22.5 0 22.5S-11 19-13.5 10Z", "#c2a288"),
    mirrored(() => flat("M15-10V10L11 7V-10Z", INK)), eyes(), nose(), brows("M2-1.5L11-5.5", INK, 2.2),
    line("M-5 17Q0 14 6 15", LIPS, 1.5), line("M5 15L17 18", GOLD, 1.3),
    shape("M-28-6C-20-12-15-28 0-28S20-12 28-6Q0-13-28-6Z", RED), line("M-25-8C-18-14-14-26 0-26S18-14 25-8", GOLD, 1.3),
    shape("M0-16C-4-25 2-32 11-30C7-26 7-19 0-16Z", WHITE), ball(0, -16, 3.4, GOLD),
  ]],
  Stenterello: ["#b5c94a", () => [
    line("M-11 12Q-27 16-25 0", RED, 3.4), coat("#58a8de"), shape("M-8 22L-6 34H6L8 22Z", "#ffe14d"),
    mirrored(() => [ball(14, -5, 4.2, WHITE), ball(14, 2, 4.2, WHITE)]), head(12, "#fdeedd"), eyes(),
    brows("M2.5-4Q6.5-12 10.5-4", INK, 1.5), brows("M7.5 12L10 10.5M8 14H10.5M7 16L9 17.5", LIPS, 0.7),
    shape("M-5.5 13.5H5.5Q5 19.5 0 19.5T-5.5 13.5Z", WHITE), flat("M-.5 13.5H2.2V17H-.5Z", INK),
    shape("M-1 2L10 8.5L-1.5 10", "#f7c9b0"),
    shape("M-25-23Q-14-17-9-22Q0-30 9-22Q14-17 25-23Q20-8 0-11Q-20-8-25-23Z", LEATHER), line("M-20-17Q-12-12 0-14Q12-12 20-17", GOLD, 1.3),
  ]],
};

const drawn = new Map();

/** The face of the mask that a bot is named after, as in "Arlecchino" or "Arlecchino 2". Null for any other name. */
export function maskFace(name) {
  const [mask] = name.split(" ");
  if (!Object.hasOwn(MASKS, mask)) return null;
  if (!drawn.has(mask)) {
    const [backdrop, strokes] = MASKS[mask];
    drawn.set(mask, svg("svg", { class: "mask", viewBox: "-32 -32 64 64", "data-mask": mask }, dot(0, 0, 46, backdrop), strokes()));
  }
  return drawn.get(mask).cloneNode(true);
}
