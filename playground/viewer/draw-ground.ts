// The cells themselves: their colours, the lines between them, what is written on them, and the coordinates.

import { type Cell, type Ground, cellAt, cellsOf, has } from "./film";
import type { Patch } from "./geometry";
import { type Palette, nth } from "./palette";
import { type Pen, addCross, addDisc, addSquare } from "./pen";
import { type Picture, Tint } from "./picture";

/** In CSS pixels. Smaller cells have a colour and nothing else. */
export const LEAST_MARKED = 9;
export const LEAST_LABELLED = 15;
const LEAST_NUMBERED = 24;

type Rgb = [red: number, green: number, blue: number];

const channel = (colour: string, place: number): number => parseInt(colour.slice(place, place + 2), 16);
const rgb = (colour: string): Rgb => [channel(colour, 1), channel(colour, 3), channel(colour, 5)];

const tintColours = (colours: Palette): string[] => ["", colours.backtracked, colours.expanded, colours.waiting];

function groundColour({ label, tile, shade }: Ground, colours: Palette): Rgb {
  if (shade === undefined) return rgb(label === "" || tile === null ? colours.floor : nth(colours.tiles, tile));
  const [least, greatest] = [rgb(colours.floor), rgb(colours.greatestNumber)];
  const mixed = (place: number): number => least[place] + shade * (greatest[place] - least[place]);
  return [mixed(0), mixed(1), mixed(2)];
}

/** With `isSteady`, gates are drawn neither open nor shut. */
function colourer(
  pen: Pen,
  { look, tints, walker }: Picture,
  colours: Palette,
  isSteady: boolean,
): (cell: Cell) => Rgb {
  const { grid } = pen.geometry;
  const grounds: Rgb[] = [];
  const tinted = tintColours(colours).map(rgb);
  const { floor, wall, shutGate, steadyGate, openGate, hazard } = colours;
  const fills = Object.fromEntries(
    Object.entries({ floor, wall, shutGate, steadyGate, openGate, hazard }).map(([name, fill]) => [name, rgb(fill)]),
  );
  const isKnown = look !== null && !isSteady;
  return (cell) => {
    if (has(grid.walls, cell)) return fills.wall;
    // A gate may shut for the next one to come, as the walker steps onto it.
    if (isKnown && has(look.closed, cell) && cell !== walker) return fills.shutGate;
    if (!isKnown && has(grid.gates, cell)) return fills.steadyGate;
    if (look && has(look.deadly, cell)) return fills.hazard;
    if (tints?.[cell]) return tinted[tints[cell]];
    if (has(grid.gates, cell)) return fills.openGate;
    if (look?.spent.has(cell)) return fills.floor;
    return (grounds[grid.cells[cell]] ??= groundColour(grid.grounds[grid.cells[cell]], colours));
  };
}

/** Paints a pixel for each cell and scales that up. Where cells are smaller than pixels, each is the mean of four. */
function fillPatch(pen: Pen, { layer, corner, rows, cols }: Patch, colourOf: (cell: Cell) => Rgb): void {
  const { grid, unit } = pen.geometry;
  const stride = Math.ceil(1 / unit);
  const samples = Math.min(stride, 2);
  const image = new ImageData(Math.ceil((cols[1] - cols[0]) / stride), Math.ceil((rows[1] - rows[0]) / stride));
  const share = 1 / samples ** 2;
  let pixel = 0;
  for (let row = rows[0]; row < rows[1]; row += stride) {
    const first = cellAt(grid, { layer, row, col: 0 });
    for (let col = cols[0]; col < cols[1]; col += stride, pixel += 4) {
      for (let sample = 0; sample < samples ** 2; sample++) {
        const below = Math.min(sample >> 1, grid.rows - 1 - row);
        const colour = colourOf(first + below * grid.cols + Math.min(col + (sample & 1), grid.cols - 1));
        for (let part = 0; part < 3; part++) image.data[pixel + part] += share * colour[part];
      }
      image.data[pixel + 3] = 255;
    }
  }
  const small = new OffscreenCanvas(image.width, image.height);
  small.getContext("2d")?.putImageData(image, 0, 0);
  const [width, height] = [(cols[1] - cols[0]) * unit, (rows[1] - rows[0]) * unit];
  pen.context.drawImage(small, corner.x + cols[0] * unit, corner.y + rows[0] * unit, width, height);
}

function rulePatch(pen: Pen, { corner, rows, cols }: Patch, colours: Palette): void {
  const { unit, scale } = pen.geometry;
  const width = Math.max(1, Math.floor(scale));
  const [left, top] = [corner.x + cols[0] * unit, corner.y + rows[0] * unit];
  pen.context.fillStyle = colours.line;
  for (let row = rows[0]; row <= rows[1]; row++) {
    pen.context.fillRect(left, corner.y + row * unit, (cols[1] - cols[0]) * unit + width, width);
  }
  for (let col = cols[0]; col <= cols[1]; col++) {
    pen.context.fillRect(corner.x + col * unit, top, width, (rows[1] - rows[0]) * unit);
  }
}

/** What a colour alone would hide: that an open cell is a gate, that one is deadly, or that a shut one was searched. */
function markCells(pen: Pen, { look, tints }: Picture, colours: Palette, isSteady: boolean): void {
  const { geometry } = pen;
  const { grid } = geometry;
  const [gates, hazards] = [new Path2D(), new Path2D()];
  const dots = tintColours(colours).map(() => new Path2D());
  const covered = new Set(look?.pieces.flatMap((piece) => piece.cells));
  for (const cell of geometry.cellsInSight()) {
    const isGate = has(grid.gates, cell);
    const isDim = has(grid.walls, cell) || (look && !isSteady ? has(look.closed, cell) : isGate);
    const isDeadly = look !== null && has(look.deadly, cell);
    if (isGate && !isDim) addSquare(gates, geometry.centre(cell), pen.size(0.82));
    if (isDeadly && !covered.has(cell) && grid.grounds[grid.cells[cell]].label === "") {
      addCross(hazards, geometry.centre(cell), pen.size(0.13));
    }
    if (tints && tints[cell] !== Tint.None && (isDim || isDeadly)) {
      addDisc(dots[tints[cell]], pen.shifted(geometry.centre(cell), 0.3, 0.3), pen.size(0.13));
    }
  }
  pen.stroke(gates, colours.shutGate, pen.size(0.025, 1), [pen.size(0.07, 2), pen.size(0.09, 2)]);
  pen.stroke(hazards, colours.danger, pen.size(0.045, 1));
  tintColours(colours).forEach((colour, tint) => pen.fill(dots[tint], colour));
}

function markGoals(pen: Pen, colours: Palette): void {
  const { geometry } = pen;
  const frames = new Path2D();
  let count = 0;
  for (const goal of cellsOf(geometry.grid.goals)) {
    const centre = geometry.centre(goal);
    if (geometry.isInSight(centre, geometry.unit)) {
      addSquare(frames, centre, pen.size(0.84, 9));
      if (++count > 20_000) break;
    }
  }
  pen.stroke(frames, colours.goal, pen.size(0.11, 2.5));
}

export function drawGround(pen: Pen, picture: Picture, colours: Palette, isSteady: boolean): void {
  const colourOf = colourer(pen, picture, colours, isSteady);
  for (const patch of pen.geometry.patches()) {
    fillPatch(pen, patch, colourOf);
    if (pen.geometry.isAtLeast(LEAST_MARKED)) rulePatch(pen, patch, colours);
  }
  if (pen.geometry.isAtLeast(LEAST_MARKED)) markCells(pen, picture, colours, isSteady);
  markGoals(pen, colours);
}

export function drawLabels(pen: Pen, picture: Picture, colours: Palette, isSteady: boolean): void {
  const { geometry } = pen;
  const { grid } = geometry;
  const { look, corners } = picture;
  if (!geometry.isAtLeast(LEAST_LABELLED)) return;
  const crossed = new Set([...(picture.route ?? []), ...grid.starts]);
  const advice = new Map(picture.advice?.map((it) => [it.cell, it]));
  for (const cell of geometry.cellsInSight()) {
    const centre = geometry.centre(cell);
    const isShut = has(grid.walls, cell) || (look !== null && !isSteady && has(look.closed, cell));
    const ink = isShut ? colours.inkOnWall : colours.ink;
    const written = grid.grounds[grid.cells[cell]].label;
    const label = look?.spent.has(cell) || (written === "." && has(grid.goals, cell)) ? "" : written;
    const halo = crossed.has(cell) && !isShut ? colours.floor : undefined;
    const best = advice.get(cell);
    if (best) {
      pen.write(best.arrow || label, pen.shifted(centre, 0, -0.12), best.arrow ? colours.route : ink, 0.42);
      pen.write(best.value, pen.shifted(centre, 0, 0.25), ink, 0.22);
    } else if (label) {
      pen.write(label, centre, ink, 0.42, { halo });
    }
    const corner = geometry.isAtLeast(LEAST_NUMBERED) ? corners?.get(cell) : undefined;
    const size = geometry.isAtLeast(70) ? 0.17 : 0.27;
    if (corner) pen.write(corner, pen.shifted(centre, -0.43, 0.65 * size - 0.48), ink, size, { align: "left", halo });
  }
}

/** They stay at the board's edge when it is scrolled. */
export function drawCoordinates(pen: Pen, colours: Palette): void {
  const { context, geometry } = pen;
  const { unit, scale, margin, grid } = geometry;
  const strides = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000].flatMap((power) => [power, 2 * power, 5 * power]);
  const strideFor = (pixels: number): number => strides.find((stride) => stride * unit >= pixels * scale) ?? 1;
  const [rowStride, colStride] = [strideFor(15), strideFor(9 * String(grid.cols).length + 4)];
  const height = 19 * scale;
  for (const { layer, corner, rows, cols } of geometry.patches()) {
    const [left, top] = [Math.max(corner.x, margin.x), Math.max(corner.y, height)];
    if (left > corner.x) context.clearRect(0, corner.y, left, grid.rows * unit + scale);
    if (top > corner.y) context.clearRect(corner.x, 0, grid.cols * unit + scale, top);
    context.fillStyle = colours.faintInk;
    context.font = `${12 * scale}px system-ui, sans-serif`;
    context.textAlign = "center";
    for (let col = Math.ceil(cols[0] / colStride) * colStride; col < cols[1]; col += colStride) {
      const x = corner.x + (col + 0.5) * unit;
      if (x >= left) context.fillText(String(col), x, top - height / 2);
    }
    context.textAlign = "right";
    for (let row = Math.ceil(rows[0] / rowStride) * rowStride; row < rows[1]; row += rowStride) {
      const y = corner.y + (row + 0.5) * unit;
      if (y >= top) context.fillText(String(row), left - 5 * scale, y);
    }
    if (!geometry.isAtLeast(LEAST_MARKED)) {
      const edge = new Path2D();
      edge.rect(corner.x, corner.y, grid.cols * unit, grid.rows * unit);
      pen.stroke(edge, colours.line, scale);
    }
    if (grid.isLayered) {
      context.fillStyle = colours.ink;
      context.font = `600 ${14 * scale}px system-ui, sans-serif`;
      context.textAlign = "left";
      context.fillText(`layer ${layer}`, left, Math.max(corner.y - 1.5 * height, 1.6 * height - margin.y / 2));
    }
  }
}
