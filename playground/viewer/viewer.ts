// The viewer: a headline, and modes of which one is open.

import { button, isFreeKey, make } from "./dom";
import type { Film, Search } from "./film";
import { RouteMode } from "./route-mode";
import { SearchMode } from "./search-mode";
import "./viewer.css";

export interface Showing {
  film: Film;
  /** By its place among the film's searches. */
  loadSearch: (index: number) => Promise<Search>;
}

export interface Mode {
  readonly name: string;
  readonly element: HTMLElement;
  suits(showing: Showing): boolean;
  /** Also called when the film changes while the mode is open. */
  enter(showing: Showing): void;
  leave(): void;
  /** Returns whether it used the key. */
  onKey(key: string, target: EventTarget | null): boolean;
}

export class Viewer {
  readonly element: HTMLElement;
  private readonly headline = make("h2", { class: "headline" });
  private readonly tabs = new Map<Mode, HTMLButtonElement>();
  private readonly modes: Mode[];
  private open: Mode;
  private showing: Showing | null = null;

  constructor(moreModes: Mode[] = []) {
    const searches = [
      new SearchMode("Search", ["Search"]),
      new SearchMode("Compare", ["First search", "Second search"]),
    ];
    this.modes = [new RouteMode(), ...searches, ...moreModes];
    this.open = this.modes[0];
    for (const mode of this.modes) {
      const tab = button(mode.name, () => this.openMode(mode));
      this.tabs.set(mode, tab);
      tab.hidden = mode.element.hidden = true;
    }
    const tabs = make("div", { class: "tabs", role: "group", "aria-label": "View" }, ...this.tabs.values());
    const head = make("div", { class: "viewer-head" }, this.headline, tabs);
    this.element = make("div", { class: "viewer", tabindex: "-1" }, head, ...this.modes.map((mode) => mode.element));
  }

  show(showing: Showing): void {
    this.showing = showing;
    this.headline.textContent = showing.film.headline;
    for (const [mode, tab] of this.tabs) tab.hidden = !mode.suits(showing);
    this.openMode(this.open.suits(showing) ? this.open : this.modes[0]);
  }

  /** Gives the open mode the keys that are pressed inside `area`. */
  listenTo(area: HTMLElement): void {
    // A button that the pointer pressed would keep the focus, and Space would then press it again.
    area.addEventListener("click", (event) => {
      const isOnButton = event.composedPath().some((part) => part instanceof HTMLButtonElement);
      if (isOnButton && event.detail > 0) this.element.focus({ preventScroll: true });
    });
    area.addEventListener("keydown", (event) => {
      if (isFreeKey(event) && this.open.onKey(event.key, event.target)) event.preventDefault();
    });
  }

  private openMode(chosen: Mode): void {
    if (!this.showing) return;
    if (chosen !== this.open) this.open.leave();
    this.open = chosen;
    for (const [mode, tab] of this.tabs) {
      mode.element.hidden = mode !== chosen;
      tab.ariaPressed = String(mode === chosen);
    }
    chosen.enter(this.showing);
  }
}
