// Reads what a board has drawn, knowing nothing of its code: the grid is found by its lines.
import { drawn, shownPart } from "./browser.js";

/** The light theme's fills and inks. */
const COLOURS = {
  floor: "241,239,233",
  wall: "60,64,72",
  shut: "102,109,121",
  steady: "174,178,185",
  open: "226,227,230",
  hazard: "251,219,232",
  danger: "179,64,11",
  goal: "230,159,0",
  walker: "0,103,165",
  ahead: "116,170,204",
  expanded: "205,231,250",
  waiting: "253,233,155",
  backtracked: "230,224,248",
  piece: "247,236,110",
  ink: "22,24,28",
};
const LINE = "185,182,174";
const nameOf = (colour) => Object.keys(COLOURS).find((name) => COLOURS[name] === colour) ?? colour;

function readCanvas(canvas) {
  const { width, height } = canvas;
  const bytes = canvas.getContext("2d").getImageData(0, 0, width, height).data;
  let text = "";
  for (let place = 0; place < bytes.length; place += 8192)
    text += String.fromCharCode(...bytes.subarray(place, place + 8192));
  return { width, height, base64: btoa(text), box: canvas.getBoundingClientRect().toJSON() };
}

/** For a grid of one layer that is wholly in sight. */
export async function board(page, rows, cols, nth = 0) {
  await shownPart(page, ".notice").nth(nth).filter({ hasNotText: "too fast" }).waitFor({ state: "attached" });
  await drawn(page);
  const { width, height, base64, box } = await shownPart(page, "canvas").nth(nth).evaluate(readCanvas);
  const bytes = Buffer.from(base64, "base64");
  const pixel = (x, y) => bytes.subarray(4 * (y * width + x), 4 * (y * width + x) + 3).join();
  const [edge, totals] = [{ left: width, top: height, right: 0, bottom: 0 }, new Map()];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const place = 4 * (y * width + x);
      if (bytes[place + 3] !== 255) continue;
      const colour = `${bytes[place]},${bytes[place + 1]},${bytes[place + 2]}`;
      totals.set(colour, (totals.get(colour) ?? 0) + 1);
      if (colour !== LINE) continue;
      [edge.left, edge.right] = [Math.min(edge.left, x), Math.max(edge.right, x)];
      [edge.top, edge.bottom] = [Math.min(edge.top, y), Math.max(edge.bottom, y)];
    }
  }
  const unit = (edge.right - edge.left) / cols;
  const at = (row, col) => nameOf(pixel(Math.floor(edge.left + col * unit), Math.floor(edge.top + row * unit)));
  const lines = (read) =>
    Array.from({ length: rows }, (_, row) => Array.from({ length: cols }, (_, col) => read(row, col)));
  /** Near a cell's lower edge, where nothing is drawn on it. */
  const fill = (row, col) => at(row + 0.84, col + 0.33);
  return {
    unit,
    at,
    fill,
    centre: (row, col) => at(row + 0.5, col + 0.5),
    /** A letter for each cell's fill; `?` for one that is not in `letters`. */
    fills: (letters) => lines((row, col) => letters[fill(row, col)] ?? "?").map((line) => line.join("")),
    holds(row, col, name) {
      const steps = Array.from({ length: 47 }, (_, step) => (step + 2) / 50);
      return steps.some((down) => steps.some((across) => at(row + down, col + across) === name));
    },
    /** How many pixels have the colour. */
    area: (name) => totals.get(COLOURS[name]) ?? 0,
    /** For the pointer. */
    point: (row, col) =>
      [edge.left + (col + 0.5) * unit, edge.top + (row + 0.5) * unit].map(
        (pixels, axis) => (axis ? box.y : box.x) + (pixels * box.width) / width,
      ),
    base64,
  };
}
