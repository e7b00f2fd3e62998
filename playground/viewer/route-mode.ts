// Replays the route, or shows why there is none.

import { Board } from "./board";
import { make, prose, scrolling } from "./dom";
import { type Film, cellName } from "./film";
import { Legend } from "./legend";
import { routeEntries, routePicture } from "./route-picture";
import { StepsTable } from "./steps-table";
import { Transport } from "./transport";
import type { Mode, Showing } from "./viewer";

/** "down, at (2, 0), fuel = 4". */
export function frameText({ frames, grid, path, variables }: Film, frame: number): string {
  const { name, place, cost, values } = frames[frame];
  const parts = [name];
  if (grid && path.length > 0) parts.push(`at ${cellName(grid, path[place])}`);
  if (cost !== undefined) parts.push(`cost = ${cost}`);
  return [...parts, ...values.map((value, index) => `${variables[index]} = ${value}`)].join(", ");
}

export class RouteMode implements Mode {
  readonly name = "Route";
  readonly element: HTMLElement;
  private readonly board = new Board();
  private readonly legend = new Legend();
  private readonly clock = make("p", { class: "clock" });
  private readonly status = make("p", { class: "status" });
  private readonly now = make("div", { class: "now", "aria-atomic": "true" }, this.clock, this.status);
  private readonly notes = make("ul", { class: "notes" });
  private readonly notesBox = scrolling("Notes", "notes-box", this.notes);
  private readonly transport = new Transport(() => this.draw());
  private readonly table = new StepsTable((frame) => this.transport.stepTo(frame));
  private film: Film | null = null;

  constructor() {
    const side = make("div", { class: "side" }, this.now, this.notesBox, this.table.element);
    const stage = make("div", { class: "stage" }, this.board.element, side);
    const pane = make("div", { class: "pane" }, stage);
    this.element = make("div", { class: "mode" }, pane, this.legend.element, this.transport.element);
  }

  suits(): boolean {
    return true;
  }

  enter({ film }: Showing): void {
    if (film !== this.film) {
      this.film = film;
      this.board.setGrid(film.grid);
      this.legend.show(routeEntries(film));
      this.table.setFilm(film);
      this.notes.replaceChildren(...film.notes.map((note) => make("li", {}, ...prose(note))));
      this.now.hidden = film.frames.length === 0;
      this.notesBox.hidden = film.notes.length === 0;
      this.notesBox.classList.toggle("brief", film.frames.length > 0);
      this.transport.reset(film.frames.length);
    }
    this.draw();
  }

  leave(): void {
    this.transport.pause();
  }

  onKey(key: string): boolean {
    return this.transport.onKey(key);
  }

  private draw(): void {
    const { film } = this;
    const frame = this.transport.position;
    if (!film) return;
    if (film.grid) this.board.show(routePicture(film, film.grid, frame));
    if (film.frames.length === 0) return;
    // A screen reader could not keep up with playback.
    this.now.ariaLive = this.transport.isPlaying ? "off" : "polite";
    this.clock.textContent = `t = ${film.frames[frame].time}`;
    this.status.textContent = frameText(film, frame);
    this.table.show(frame);
  }
}
