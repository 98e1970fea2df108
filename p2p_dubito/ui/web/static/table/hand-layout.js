// Where the cards of a hand lie: overlapping, in as many rows as it takes for each to be read and hit.
//
// Only a strip of each card shows. More rows make the strips wider, and smaller cards make room for more
// rows. The last row may run off the bottom of the window, as a hand that is held does.

// In card widths.
const HEIGHT = 1.4;
const LEAST_STEP = 0.3;
const MOST_STEP = 0.72;
const ROW_STEP = 0.68;
const LIFT = 0.2;
// In pixels.
const FINGER_STEP = 32;
const LEAST_STRIP = 24;
const LEAST_CARD = 44;

/** `room` and `tallest` are the pixels there are across and down. Only a hand too large for any card to be hit exceeds them. */
export function layOutHand(count, { room, tallest, largest, finger }) {
  function inRows(rows) {
    const wanted = rows > (finger ? 2 : 1) ? Math.max(54, largest * 0.78) : largest;
    const width = Math.max(LEAST_CARD, Math.min(wanted, tallest / (LIFT + rows * ROW_STEP)));
    const columns = Math.ceil(count / rows);
    const step = Math.min(width * MOST_STEP, (room - width) / Math.max(1, columns - 1));
    const [cut, whole] = [ROW_STEP, HEIGHT].map((last) => width * (LIFT + (rows - 1) * ROW_STEP + last));
    return { rows, columns, width, step, height: Math.max(cut, Math.min(whole, tallest)) };
  }

  let best = inRows(1);
  while (best.columns > 1 && best.step < Math.max(finger ? FINGER_STEP : LEAST_STRIP, best.width * LEAST_STEP)) {
    const next = inRows(best.rows + 1);
    if (next.height > tallest + 1 && best.step >= LEAST_STRIP) break;
    best = next;
  }

  const { rows, columns, width, step, height } = best;
  function place(index) {
    const row = Math.floor(index / columns);
    const inRow = Math.min(columns, count - row * columns);
    const y = width * (LIFT + row * ROW_STEP);
    const x = (room - width - (inRow - 1) * step) / 2 + (index % columns) * step;
    return { x, y, strip: step, depth: row < rows - 1 ? width * ROW_STEP : height - y };
  }
  return { width, height, place };
}
