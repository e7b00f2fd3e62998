// A canvas that fills its box and draws pictures of one grid, with zoom.

import { button, make } from "./dom";
import { drawCoordinates, drawGround, drawLabels } from "./draw-ground";
import { drawPieces, drawRoute, drawWalker } from "./draw-marks";
import type { Cell, Grid } from "./film";
import { FlashGuard } from "./flash-guard";
import { Geometry } from "./geometry";
import { darkTheme, palette } from "./palette";
import { Pen } from "./pen";
import { NO_LOOK, type Picture } from "./picture";

const ZOOM_STEP = 1.6;
/** In CSS pixels. A grid whose cells are this large needs no zoom. */
const ROOMY_CELL = 44;
const STEADY = "What opens and shuts is changing too fast to draw safely. Pause, or slow down, to see it.";

export class Board {
  readonly element: HTMLElement;
  /** It scrolls when the board is zoomed, and takes the pointer and the keys. */
  readonly surface: HTMLElement;
  /** Draws on top of each picture. */
  overlay: (pen: Pen) => void = () => {};
  private readonly canvas = make("canvas");
  private readonly extent = make("div", { class: "extent" }, this.canvas);
  private readonly notice = make("p", { class: "notice" });
  private readonly zoomControls: HTMLElement;
  private readonly guard = new FlashGuard(() => this.draw());
  private grid: Grid | null = null;
  private geometry: Geometry | null = null;
  private picture: Picture = { look: null };
  private zoom = 1;

  constructor(attributes: Record<string, string> = { role: "img", "aria-label": "The maze" }) {
    this.surface = make("div", { class: "surface", tabindex: "0", ...attributes }, this.extent);
    this.zoomControls = make(
      "div",
      { class: "zoom" },
      button("+", () => this.zoomTo(this.zoom * ZOOM_STEP), { "aria-label": "Zoom in" }),
      button("−", () => this.zoomTo(this.zoom / ZOOM_STEP), { "aria-label": "Zoom out" }),
      button("Fit", () => this.zoomTo(1)),
    );
    this.element = make("div", { class: "board" }, this.surface, this.zoomControls, this.notice);
    this.surface.addEventListener("scroll", () => this.draw());
    this.surface.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    darkTheme.addEventListener("change", () => this.draw());
    new ResizeObserver(() => this.layOut()).observe(this.surface);
  }

  /** A grid of the same size keeps the zoom. */
  setGrid(grid: Grid | null): void {
    if (grid?.cells.length !== this.grid?.cells.length) this.zoom = 1;
    this.grid = grid;
    this.picture = { look: null };
    this.element.hidden = grid === null;
    this.element.style.setProperty("--shape", grid ? String(grid.cols / grid.rows) : "1");
    this.geometry = null;
  }

  show(picture: Picture): void {
    this.picture = picture;
    if (!this.geometry) return this.layOut();
    this.guard.note(picture.look?.closed ?? "", (this.geometry.unit / this.geometry.scale) ** 2);
    if (picture.walker !== undefined) this.reveal(picture.walker);
    this.draw();
  }

  cellUnder(event: MouseEvent): Cell | null {
    const box = this.canvas.getBoundingClientRect();
    const scale = this.geometry?.scale ?? 1;
    const point = { x: (event.clientX - box.left) * scale, y: (event.clientY - box.top) * scale };
    return event.target === this.surface && event.offsetX >= box.width
      ? null
      : (this.geometry?.cellUnder(point) ?? null);
  }

  /** Scrolls to a cell that is out of sight. */
  reveal(cell: Cell): void {
    if (!this.geometry) return;
    const { view, scale, margin } = this.geometry;
    const centre = this.geometry.centre(cell);
    if (this.geometry.isInSight(centre, this.zoom > 1 ? -margin.x : 0)) return;
    this.surface.scrollBy((centre.x - view.x / 2) / scale, (centre.y - view.y / 2) / scale);
  }

  draw(): void {
    const { geometry, picture } = this;
    const context = this.canvas.getContext("2d");
    if (!geometry || !context) return;
    const { scrollLeft, scrollTop } = this.surface;
    geometry.scroll = { x: Math.round(scrollLeft * geometry.scale), y: Math.round(scrollTop * geometry.scale) };
    context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    const [pen, colours] = [new Pen(context, geometry), palette()];
    drawGround(pen, picture, colours, this.guard.isSteady);
    drawRoute(pen, picture, colours);
    drawLabels(pen, picture, colours, this.guard.isSteady);
    drawPieces(pen, picture, colours);
    drawWalker(pen, picture, colours);
    this.overlay(pen);
    drawCoordinates(pen, colours);
    this.notice.textContent = picture.look === null ? NO_LOOK : this.guard.isSteady ? STEADY : "";
  }

  private layOut(): void {
    this.surface.classList.toggle("zoomed", this.zoom > 1);
    const { clientWidth, clientHeight } = this.surface;
    if (!this.grid || clientWidth === 0 || clientHeight === 0) return;
    const scale = window.devicePixelRatio;
    const view = { x: Math.floor(clientWidth * scale), y: Math.floor(clientHeight * scale) };
    const geometry = new Geometry(this.grid, view, scale, this.zoom);
    this.geometry = geometry;
    this.canvas.width = view.x;
    this.canvas.height = view.y;
    this.canvas.style.width = `${view.x / scale}px`;
    this.canvas.style.height = `${view.y / scale}px`;
    this.extent.style.width = `${Math.max(geometry.size.x, view.x) / scale}px`;
    this.extent.style.height = `${Math.max(geometry.size.y, view.y) / scale}px`;
    this.surface.classList.toggle("zoomed", this.zoom > 1 || geometry.size.y > 1.1 * view.y);
    this.zoomControls.hidden = this.zoom === 1 && geometry.isAtLeast(ROOMY_CELL / 2);
    this.guard.note(this.picture.look?.closed ?? "", (geometry.unit / scale) ** 2);
    this.draw();
  }

  /** Keeps the point at `about`, in CSS pixels from the board's corner, where it is. */
  private zoomTo(zoom: number, about?: [x: number, y: number]): void {
    const { surface, extent } = this;
    if (zoom > this.zoom && this.geometry?.isAtLeast(2 * ROOMY_CELL)) return;
    const [x, y] = about ?? [surface.clientWidth / 2, surface.clientHeight / 2];
    const across = (surface.scrollLeft + x) / extent.clientWidth;
    const down = (surface.scrollTop + y) / extent.clientHeight;
    this.zoom = zoom < 1.05 ? 1 : zoom;
    this.layOut();
    surface.scrollTo(across * extent.clientWidth - x, down * extent.clientHeight - y);
    this.draw();
  }

  /** A pinch on a touchpad comes as a wheel with Ctrl held. */
  private onWheel(event: WheelEvent): void {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const box = this.surface.getBoundingClientRect();
    const factor = event.deltaY < 0 ? 1.15 : 1 / 1.15;
    this.zoomTo(this.zoom * factor, [event.clientX - box.left, event.clientY - box.top]);
  }
}
