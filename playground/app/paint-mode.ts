// Paints the grid with the spec's tiles, by pointer or by keyboard.

import { Board } from "../viewer/board";
import { button, make, prose } from "../viewer/dom";
import { type Cell, type Film, type Grid, cellAt, cellName, placeOf } from "../viewer/film";
import { Legend } from "../viewer/legend";
import { palette } from "../viewer/palette";
import { type Pen, addSquare } from "../viewer/pen";
import { routeEntries, routePicture } from "../viewer/route-picture";
import type { Mode, Showing } from "../viewer/viewer";
import { messageOf } from "./library";
import type { Brush } from "./protocol";

const HELP = "Pick a tile, and click or drag on the maze. With the keyboard, the arrows move and Space paints.";

export const ARROWS: Record<string, [rows: number, cols: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

export class PaintMode implements Mode {
  readonly name = "Paint";
  readonly element: HTMLElement;
  private readonly board = new Board({ role: "application", "aria-label": `The maze. ${HELP}` });
  private readonly legend = new Legend();
  private readonly palette = make("div", { class: "tabs", role: "group", "aria-label": "Tiles" });
  private readonly status = make("p", { class: "hint", role: "status" }, HELP);
  private brushes: Brush[] = [];
  private brush: Brush | undefined;
  private film: Film | null = null;
  private cursor: Cell = 0;
  /** The cells of the stroke that is being made, in order. */
  private stroke: Cell[] | null = null;

  constructor(private readonly onPaint: (cells: Cell[], value: string) => Promise<void>) {
    const { surface } = this.board;
    surface.classList.add("paintable");
    surface.addEventListener("pointerdown", (event) => this.beginStroke(event));
    surface.addEventListener("pointermove", (event) => this.extendStroke(event));
    surface.addEventListener("pointerup", () => this.endStroke());
    surface.addEventListener("pointercancel", () => (this.stroke = null));
    surface.addEventListener("focus", () => this.board.draw());
    surface.addEventListener("blur", () => this.board.draw());
    this.board.overlay = (pen) => this.drawOverlay(pen);
    this.element = make("div", { class: "mode" }, this.palette, this.board.element, this.status, this.legend.element);
  }

  setBrushes(brushes: Brush[]): void {
    if (JSON.stringify(brushes) === JSON.stringify(this.brushes)) return;
    this.brushes = brushes;
    const buttons = brushes.map((brush) => {
      const element = button(brush.tile, () => this.pick(brush));
      element.prepend(make("code", {}, brush.label.trim() || "space"), " ");
      return element;
    });
    this.palette.replaceChildren(...buttons);
    // The floor comes first, and the second tile is most often the wall.
    this.pick(brushes.find(({ value }) => value === this.brush?.value) ?? brushes[1] ?? brushes[0]);
  }

  suits({ film }: Showing): boolean {
    return film.grid !== null && this.brushes.length > 0;
  }

  enter({ film }: Showing): void {
    if (!film.grid) return;
    this.film = film;
    this.cursor = Math.min(this.cursor, film.grid.cells.length - 1);
    this.board.setGrid(film.grid);
    this.board.show({ ...routePicture(film, film.grid, 0), travelled: undefined, walker: undefined });
    this.legend.show(routeEntries(film).filter(({ shape }) => shape !== "disc"));
  }

  leave(): void {
    this.stroke = null;
  }

  onKey(key: string, target: EventTarget | null): boolean {
    const grid = this.film?.grid;
    if (!grid || target !== this.board.surface) return false;
    if (key === " " || key === "Enter") void this.paint([this.cursor]);
    else if (key in ARROWS) this.moveCursor(grid, ARROWS[key]);
    else return false;
    return true;
  }

  private pick(brush: Brush | undefined): void {
    this.brush = brush;
    [...this.palette.children].forEach(
      (element, index) => (element.ariaPressed = String(this.brushes[index] === brush)),
    );
  }

  /** Below a layer's last row is the next one's first. */
  private moveCursor(grid: Grid, [rows, cols]: [number, number]): void {
    const place = placeOf(grid, this.cursor);
    const col = Math.max(0, Math.min(grid.cols - 1, place.col + cols));
    const moved = cellAt(grid, { ...place, row: place.row + rows, col });
    if (moved >= 0 && moved < grid.cells.length) this.cursor = moved;
    const { tile, label } = grid.grounds[grid.cells[this.cursor]];
    const start = grid.starts.includes(this.cursor) ? ", the start" : "";
    this.status.textContent =
      `${cellName(grid, this.cursor)}: ${tile === null ? "" : grid.tiles[tile]} ${label}`.trim() + start;
    this.board.reveal(this.cursor);
    this.board.draw();
  }

  private beginStroke(event: PointerEvent): void {
    if (event.button !== 0 || this.board.cellUnder(event) === null) return;
    this.board.surface.setPointerCapture(event.pointerId);
    this.stroke = [];
    this.extendStroke(event);
  }

  /** A quick pointer skips cells, so the line from the last one is filled in. */
  private extendStroke(event: PointerEvent): void {
    const [cell, grid] = [this.board.cellUnder(event), this.film?.grid];
    if (!this.stroke || !grid || cell === null || cell === this.stroke.at(-1)) return;
    const [from, to] = [placeOf(grid, this.stroke.at(-1) ?? cell), placeOf(grid, cell)];
    const length = from.layer === to.layer ? Math.max(Math.abs(to.row - from.row), Math.abs(to.col - from.col)) : 0;
    for (let done = 1; done < length; done++) {
      const between = (start: number, end: number): number => Math.round(start + ((end - start) * done) / length);
      this.stroke.push(
        cellAt(grid, { layer: to.layer, row: between(from.row, to.row), col: between(from.col, to.col) }),
      );
    }
    this.stroke.push(cell);
    this.cursor = cell;
    this.board.draw();
  }

  private endStroke(): void {
    if (this.stroke) void this.paint(this.stroke);
    this.stroke = null;
  }

  private async paint(cells: Cell[]): Promise<void> {
    const [brush, grid] = [this.brush, this.film?.grid];
    if (!brush || !grid) return;
    try {
      await this.onPaint(cells, brush.value);
      this.status.textContent = `Painted ${brush.tile || brush.label} at ${cellName(grid, this.cursor)}.`;
    } catch (error) {
      this.status.replaceChildren(...prose(messageOf(error).split("\n")[0]));
      this.board.draw();
    }
  }

  private drawOverlay(pen: Pen): void {
    const marked = this.stroke ?? (this.board.surface.matches(":focus-visible") ? [this.cursor] : []);
    const path = new Path2D();
    for (const cell of marked) addSquare(path, pen.geometry.centre(cell), pen.size(0.92, 4));
    pen.stroke(path, palette().floor, pen.size(0.13, 4));
    pen.stroke(path, palette().kept, pen.size(0.07, 2));
  }
}
