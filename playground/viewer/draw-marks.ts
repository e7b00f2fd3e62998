// What lies on top of the cells: routes, pieces, the walker, and the marks of a search.

import { LEAST_LABELLED, LEAST_MARKED } from "./draw-ground";
import { type Cell, type Grid, type Piece, has, placeOf } from "./film";
import type { Point } from "./geometry";
import { type Palette, nth } from "./palette";
import { type Pen, addCross, addDisc, addLine, addSquare } from "./pen";
import type { Arrow, Picture } from "./picture";

const MOST_STARTS = 2000;

/** Whether a step passes over a wall, or goes far off every line, as a teleport does. */
function isALeap(grid: Grid, from: Cell, rows: number, cols: number): boolean {
  const length = Math.max(Math.abs(rows), Math.abs(cols));
  if (length > 2 && (rows % length !== 0 || cols % length !== 0)) return true;
  for (let done = 1; done < length; done++) {
    const between = from + Math.trunc((rows * done) / length) * grid.cols + Math.trunc((cols * done) / length);
    if (has(grid.walls, between)) return true;
  }
  return false;
}

/** Steps are solid, leaps are dashed arcs, and a step to another layer is a sign. */
function drawSteps(pen: Pen, steps: Iterable<[Cell, Cell]>, colour: string, width: number, aside = 0): void {
  const { geometry } = pen;
  const [solid, dashed] = [new Path2D(), new Path2D()];
  const at = (cell: Cell): Point => pen.shifted(geometry.centre(cell), aside, aside);
  // Where cells are tiny, the steps of a long route are joined until they are worth a line.
  let last: { cell: Cell; drawnTo: Point } | null = null;
  for (const [from, to] of steps) {
    const step = geometry.step(from, to);
    if (from === to) continue;
    if (step === null) {
      const layer = placeOf(geometry.grid, to).layer;
      const sign = `${layer > placeOf(geometry.grid, from).layer ? "▼" : "▲"}${layer}`;
      if (geometry.isAtLeast(LEAST_LABELLED)) pen.write(sign, pen.shifted(at(from), 0.22, 0.32), colour, 0.24);
      addDisc(solid, at(from), width / 2);
      addDisc(solid, at(to), width / 2);
      last = null;
      continue;
    }
    const [rows, cols] = [Math.abs(step.rows), Math.abs(step.cols)];
    if (step.wraps) {
      const half = 0.5 / Math.max(rows, cols);
      addLine(solid, at(from), pen.shifted(at(from), half * step.cols, half * step.rows));
      addLine(solid, at(to), pen.shifted(at(to), -half * step.cols, -half * step.rows));
      last = null;
    } else if (isALeap(geometry.grid, from, step.rows, step.cols)) {
      const [start, end] = [at(from), at(to)];
      const bulge = 0.8 / Math.hypot(rows, cols);
      const top = pen.shifted(start, step.cols / 2 + bulge * step.rows, step.rows / 2 - bulge * step.cols);
      dashed.moveTo(start.x, start.y);
      dashed.quadraticCurveTo(top.x, top.y, end.x, end.y);
    } else {
      const end = at(to);
      const start: Point = last?.cell === from ? last.drawnTo : at(from);
      const isWorthALine = Math.abs(end.x - start.x) + Math.abs(end.y - start.y) >= 2;
      const isSeen = geometry.isInSight(end, Math.max(rows, cols) * geometry.unit + width);
      if (isWorthALine && isSeen) addLine(solid, start, end);
      last = { cell: to, drawnTo: isWorthALine ? end : start };
    }
  }
  pen.stroke(solid, colour, width);
  pen.stroke(dashed, colour, width / 2, [width / 2, 1.5 * width]);
}

function* stepsOf(cells: Cell[], first: number, end: number): Generator<[Cell, Cell]> {
  for (let place = first + 1; place < end; place++) yield [cells[place - 1], cells[place]];
}

export function drawRoute(pen: Pen, picture: Picture, colours: Palette): void {
  const { route = [], travelled = route.length, chases = [] } = picture;
  const { geometry } = pen;
  if (geometry.grid.isABoard) return;
  // Among tiny walls a line is lost without a margin, but a route that fills the maze has no room for one.
  const hasMargin = !geometry.isAtLeast(LEAST_LABELLED) && 8 * route.length < geometry.grid.cells.length;
  const least = hasMargin || geometry.isAtLeast(2) ? 2 : 1;
  if (hasMargin) drawSteps(pen, stepsOf(route, 0, route.length), colours.floor, pen.size(0, 7));
  const ahead = hasMargin ? colours.route : colours.routeAhead;
  drawSteps(pen, stepsOf(route, Math.max(0, travelled - 1), route.length), ahead, pen.size(0.07, least));
  drawSteps(pen, stepsOf(route, 0, travelled), colours.route, pen.size(0.11, hasMargin ? 4 : least));
  drawSteps(pen, chases, colours.danger, pen.size(0.06, least), 0.2);
  const starts = new Path2D();
  for (const start of geometry.grid.starts.slice(0, MOST_STARTS)) {
    addDisc(starts, geometry.centre(start), pen.size(picture.advice?.length ? 0.47 : 0.33, 5));
  }
  pen.stroke(starts, colours.route, pen.size(0.045, 1.5));
}

function drawBody(pen: Pen, piece: Piece, colours: Palette): void {
  const { geometry } = pen;
  const { cols } = geometry.grid;
  const body = new Path2D();
  for (const cell of piece.cells) {
    const centre = geometry.centre(cell);
    const joinsRight = piece.cells.includes(cell + 1) && (cell + 1) % cols !== 0;
    const joinsBelow = piece.cells.includes(cell + cols);
    addSquare(body, centre, pen.size(0.8));
    if (joinsRight) addSquare(body, pen.shifted(centre, 0.5, 0), pen.size(0.8));
    if (joinsBelow) addSquare(body, pen.shifted(centre, 0, 0.5), pen.size(0.8));
    if (joinsRight && joinsBelow && piece.cells.includes(cell + cols + 1)) {
      addSquare(body, pen.shifted(centre, 0.5, 0.5), pen.size(0.8));
    }
  }
  // The fill covers the inner half of the outline, and all of it where squares meet.
  pen.stroke(body, colours.faintInk, pen.size(0.06));
  pen.fill(body, nth(colours.pieces, piece.kind));
}

export function drawPieces(pen: Pen, { look }: Picture, colours: Palette): void {
  const { geometry } = pen;
  for (const piece of look?.pieces ?? []) {
    const centres = piece.cells.map((cell) => geometry.centre(cell));
    const seen = centres.filter((centre) => geometry.isInSight(centre, geometry.unit));
    if (piece.isOneBody) {
      drawBody(pen, piece, colours);
    } else {
      const discs = new Path2D();
      for (const centre of seen) addDisc(discs, centre, pen.size(0.32, seen.length > 50 ? 0 : 4));
      pen.fill(discs, nth(colours.pieces, piece.owner));
      if (geometry.isAtLeast(LEAST_MARKED) || seen.length <= 50) pen.stroke(discs, colours.ink, pen.size(0.03, 1));
    }
    if (geometry.isAtLeast(LEAST_LABELLED)) seen.forEach((centre) => pen.write(piece.label, centre, colours.ink, 0.4));
  }
}

function drawArrows(pen: Pen, arrows: Arrow[], kind: Arrow["kind"], colour: string): void {
  const { geometry } = pen;
  const path = new Path2D();
  for (const { from, to } of arrows.filter((arrow) => arrow.kind === kind && arrow.from !== arrow.to)) {
    const step = geometry.step(from, to);
    const origin = geometry.centre(from);
    if (step === null || !geometry.isInSight(origin, geometry.unit)) continue;
    const length = Math.hypot(step.rows, step.cols);
    const [dx, dy] = [step.cols / length, step.rows / length];
    const point = (along: number, across = 0): Point =>
      pen.shifted(origin, along * dx - across * dy, along * dy + across * dx);
    if (kind === "blocked") {
      addLine(path, point(0.26), point(0.44));
      addLine(path, point(0.44, -0.22), point(0.44, 0.22));
    } else {
      const tip = step.wraps ? 0.5 : length - 0.25;
      addLine(path, point(0.3), point(tip));
      addLine(path, point(tip - 0.14, -0.12), point(tip));
      addLine(path, point(tip - 0.14, 0.12), point(tip));
    }
  }
  pen.stroke(path, colour, kind === "seen" ? pen.size(0.03, 1) : pen.size(0.065, 1.5));
}

function drawCuts(pen: Pen, { cuts = new Set(), dominated = new Set() }: Picture, colours: Palette): void {
  const { geometry } = pen;
  const isRoomy = geometry.isAtLeast(LEAST_MARKED);
  const path = new Path2D();
  for (const cell of cuts) {
    addCross(path, pen.shifted(geometry.centre(cell), isRoomy ? 0.3 : 0, isRoomy ? -0.3 : 0), pen.size(0.09, 1));
  }
  for (const cell of dominated) {
    const tip = pen.shifted(geometry.centre(cell), -0.39, 0.3);
    addLine(path, tip, pen.shifted(tip, 0.18, -0.09));
    addLine(path, tip, pen.shifted(tip, 0.18, 0.09));
  }
  pen.stroke(path, colours.danger, pen.size(0.05, 1));
}

export function drawWalker(pen: Pen, picture: Picture, colours: Palette): void {
  const { geometry } = pen;
  const { walker, closest, arrows = [], look } = picture;
  drawCuts(pen, picture, colours);
  drawArrows(pen, arrows, "blocked", colours.danger);
  drawArrows(pen, arrows, "seen", colours.faintInk);
  drawArrows(pen, arrows, "cut", colours.danger);
  drawArrows(pen, arrows, "kept", colours.kept);
  if (closest !== undefined) {
    pen.stroke(addDisc(new Path2D(), geometry.centre(closest), pen.size(0.22, 9)), colours.danger, pen.size(0.08, 3));
  }
  if (walker === undefined) return;
  const centre = geometry.centre(walker);
  for (const [rows, cols] of look?.headings ?? []) {
    const nose = addLine(
      new Path2D(),
      pen.shifted(centre, 0.2 * rows, -0.2 * cols),
      pen.shifted(centre, 0.5 * cols, 0.5 * rows),
    );
    const { x, y } = pen.shifted(centre, -0.2 * rows, 0.2 * cols);
    nose.lineTo(x, y);
    pen.stroke(nose, colours.floor, pen.size(0.06, 2));
    pen.fill(nose, colours.route);
  }
  const disc = addDisc(new Path2D(), centre, pen.size(geometry.grid.isABoard ? 0.1 : 0.25, 5));
  pen.stroke(disc, colours.floor, pen.size(0.06, 2));
  pen.fill(disc, colours.route);
}
