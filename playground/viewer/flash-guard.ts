// Keeps gates from flashing. WCAG allows three flashes a second, over all but a small area.

import { type Plane, cellsOf, has } from "./film";

/** In milliseconds. A flash is two changes, so changes this far apart are well within the limit. */
const SAFE_PAUSE = 400;
/** In square CSS pixels: a third of what WCAG allows, since two boards may stand side by side. */
const SAFE_AREA = 7000;

export const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

function differsInMoreThan(cells: number, before: Plane, after: Plane): boolean {
  let count = 0;
  for (const [one, other] of [
    [before, after],
    [after, before],
  ]) {
    for (const cell of cellsOf(one)) {
      if (!has(other, cell) && ++count > cells) return true;
    }
  }
  return false;
}

export class FlashGuard {
  /** While it is true, gates are to be drawn neither open nor shut. */
  isSteady = false;
  private closed: Plane | null = null;
  private changedAt = -Infinity;
  private timer = 0;

  constructor(private readonly onCalm: () => void) {}

  /** Call with what each picture has closed, and the area of a cell. */
  note(closed: Plane, cellArea: number): void {
    const safeCells = reducedMotion.matches ? 0 : SAFE_AREA / cellArea;
    const before = this.closed ?? closed;
    const isLarge = closed !== before && differsInMoreThan(safeCells, before, closed);
    this.closed = closed;
    if (!isLarge) return;
    const now = performance.now();
    this.isSteady ||= now - this.changedAt < SAFE_PAUSE;
    this.changedAt = now;
    if (!this.isSteady) return;
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => {
      this.isSteady = false;
      this.changedAt = performance.now();
      this.onCalm();
    }, SAFE_PAUSE);
  }
}
