// The steps of a route as a table. Of a long one it holds only the rows round the present step.

import { make, scrolling } from "./dom";
import { type Film, cellName } from "./film";

const ROWS_HELD = 200;

export class StepsTable {
  private readonly head = make("tr");
  private readonly body = make("tbody");
  readonly element = scrolling("Steps", "steps", make("table", {}, make("thead", {}, this.head), this.body));
  private film: Film | null = null;
  /** The frame of the first row, or `null` if no row is there. */
  private first: number | null = null;

  constructor(onPick: (frame: number) => void = () => {}) {
    this.body.addEventListener("click", (event) => {
      const row = event.target instanceof Element ? event.target.closest("tr") : null;
      if (row) onPick((this.first ?? 0) + row.sectionRowIndex);
    });
  }

  setFilm(film: Film): void {
    this.film = film;
    this.first = null;
    this.element.hidden = film.frames.length === 0;
    const cell = film.grid && film.path.length > 0 ? ["cell"] : [];
    const cost = film.frames[0]?.cost === undefined ? [] : ["cost"];
    const names = ["t", "move", ...cell, ...cost, ...film.variables];
    this.head.replaceChildren(...names.map((name) => make("th", { scope: "col" }, name)));
  }

  show(frame: number): void {
    if (!this.film || this.film.frames.length === 0) return;
    if (this.first === null || frame < this.first || frame >= this.first + ROWS_HELD) {
      this.first = Math.max(0, frame - ROWS_HELD / 2);
      this.body.replaceChildren(...rows(this.film, this.first));
    }
    this.body.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = this.body.rows[frame - this.first];
    row.setAttribute("aria-current", "step");
    // `scrollIntoView` would scroll the whole page too.
    const above = row.offsetTop - this.element.scrollTop;
    if (above < this.head.offsetHeight || above + row.offsetHeight > this.element.clientHeight) {
      this.element.scrollTop = row.offsetTop - this.element.clientHeight / 2;
    }
  }
}

function rows({ frames, grid, path }: Film, first: number): HTMLElement[] {
  return frames.slice(first, first + ROWS_HELD).map(({ place, time, name, cost, values }, row) => {
    const cell = grid && path.length > 0 ? [cellName(grid, path[place])] : [];
    const texts = [time, name, ...cell, ...(cost === undefined ? [] : [cost])];
    const before = frames[first + row - 1]?.values;
    const variables = values.map((value, index) =>
      make("td", { class: before?.[index] === value ? "value unchanged" : "value" }, value),
    );
    return make("tr", {}, ...texts.map((text) => make("td", {}, text)), ...variables);
  });
}
