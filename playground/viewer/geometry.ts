// Where the cells lie on a board, in the screen's own pixels, so that every edge is sharp.

import { type Cell, type Grid, cellAt, placeOf } from "./film";

export interface Point {
  x: number;
  y: number;
}

/** The part of a layer that is in sight. The ends are not included. */
export interface Patch {
  layer: number;
  corner: Point;
  rows: [first: number, end: number];
  cols: [first: number, end: number];
}

const LARGEST_CELL = 150;
/** From here on a cell is a whole number of pixels. */
const LEAST_WHOLE_CELL = 5;

export class Geometry {
  /** The side of a cell. */
  readonly unit: number;
  /** Of all the layers, which may be more than is in sight. */
  readonly size: Point;
  /** Before each layer, for its coordinates and its name. */
  readonly margin: Point;
  /** How far the board is scrolled. */
  scroll: Point = { x: 0, y: 0 };
  private readonly across: number;
  private readonly panel: Point;
  private readonly origin: Point;

  /** `scale` is how many of the screen's pixels make one of CSS. */
  constructor(
    readonly grid: Grid,
    readonly view: Point,
    readonly scale: number,
    zoom: number,
  ) {
    const digits = String(grid.rows - 1).length;
    this.margin = { x: Math.round((10 + 7 * digits) * scale), y: Math.round((grid.isLayered ? 40 : 19) * scale) };
    const padding = Math.round(6 * scale);
    const fitting = (across: number): number => {
      const width = view.x / across - this.margin.x - padding;
      const height = view.y / Math.ceil(grid.layers / across) - this.margin.y - padding;
      return Math.min(width / grid.cols, height / grid.rows, LARGEST_CELL * scale);
    };
    this.across = 1;
    for (let across = 2; across <= Math.min(grid.layers, 64); across++) {
      if (fitting(across) >= fitting(this.across)) this.across = across;
    }
    // Where the margins alone would not fit, the board scrolls.
    const fitted = fitting(this.across) > 0 ? fitting(this.across) : (40 * scale) / Math.max(grid.rows, grid.cols);
    const unit = fitted * zoom;
    this.unit = unit >= LEAST_WHOLE_CELL ? Math.floor(unit) : unit;
    this.panel = {
      x: this.margin.x + Math.ceil(grid.cols * this.unit) + padding,
      y: this.margin.y + Math.ceil(grid.rows * this.unit) + padding,
    };
    this.size = { x: this.across * this.panel.x, y: Math.ceil(grid.layers / this.across) * this.panel.y };
    this.origin = { x: Math.max(0, (view.x - this.size.x) >> 1), y: Math.max(0, (view.y - this.size.y) >> 1) };
  }

  /** Whether cells are at least so many CSS pixels wide. */
  isAtLeast(pixels: number): boolean {
    return this.unit >= pixels * this.scale;
  }

  private cornerOf(layer: number): Point {
    return {
      x: this.origin.x + (layer % this.across) * this.panel.x + this.margin.x - this.scroll.x,
      y: this.origin.y + Math.floor(layer / this.across) * this.panel.y + this.margin.y - this.scroll.y,
    };
  }

  centre(cell: Cell): Point {
    const { layer, row, col } = placeOf(this.grid, cell);
    const corner = this.cornerOf(layer);
    return { x: corner.x + (col + 0.5) * this.unit, y: corner.y + (row + 0.5) * this.unit };
  }

  isInSight({ x, y }: Point, slack: number): boolean {
    return x > -slack && y > -slack && x < this.view.x + slack && y < this.view.y + slack;
  }

  patches(): Patch[] {
    const span = (start: number, count: number, view: number): [number, number] => [
      Math.max(0, Math.floor(-start / this.unit)),
      Math.min(count, Math.ceil((view - start) / this.unit)),
    ];
    const patches: Patch[] = [];
    for (let layer = 0; layer < this.grid.layers; layer++) {
      const corner = this.cornerOf(layer);
      const rows = span(corner.y, this.grid.rows, this.view.y);
      const cols = span(corner.x, this.grid.cols, this.view.x);
      if (rows[0] < rows[1] && cols[0] < cols[1]) patches.push({ layer, corner, rows, cols });
    }
    return patches;
  }

  *cellsInSight(): Generator<Cell> {
    for (const { layer, rows, cols } of this.patches()) {
      for (let row = rows[0]; row < rows[1]; row++) {
        for (let col = cols[0]; col < cols[1]; col++) yield cellAt(this.grid, { layer, row, col });
      }
    }
  }

  cellUnder({ x, y }: Point): Cell | null {
    for (const { layer, corner, rows, cols } of this.patches()) {
      const row = Math.floor((y - corner.y) / this.unit);
      const col = Math.floor((x - corner.x) / this.unit);
      if (row >= rows[0] && row < rows[1] && col >= cols[0] && col < cols[1]) {
        return cellAt(this.grid, { layer, row, col });
      }
    }
    return null;
  }

  /** A step in rows and columns: on a torus the shorter way round. `null` if it changes the layer. */
  step(from: Cell, to: Cell): { rows: number; cols: number; wraps: boolean } | null {
    const start = placeOf(this.grid, from);
    const end = placeOf(this.grid, to);
    if (start.layer !== end.layer) return null;
    const along = (distance: number, side: number): number =>
      this.grid.wraps && 2 * Math.abs(distance) > side ? distance - Math.sign(distance) * side : distance;
    const rows = along(end.row - start.row, this.grid.rows);
    const cols = along(end.col - start.col, this.grid.cols);
    return { rows, cols, wraps: rows !== end.row - start.row || cols !== end.col - start.col };
  }
}
