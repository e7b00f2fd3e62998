// Watches one search, or two side by side, a step of each at a time.

import { make, option, select } from "./dom";
import { Legend } from "./legend";
import { SearchPane } from "./search-pane";
import { searchEntries } from "./search-picture";
import { Timeline } from "./timeline";
import { Transport } from "./transport";
import type { Mode, Showing } from "./viewer";

/** A pane, with the menu that says which search it has. */
interface Side {
  pane: SearchPane;
  chooser: HTMLSelectElement;
  /** Counts the requests, so that a late reply to an old one is dropped. */
  request: number;
}

export class SearchMode implements Mode {
  readonly element: HTMLElement;
  private readonly sides: Side[];
  private readonly legend = new Legend();
  private readonly transport = new Transport(() => this.draw());
  private showing: Showing | null = null;

  /** `menus` has a name for each pane's menu. */
  constructor(
    readonly name: string,
    menus: string[],
  ) {
    this.sides = menus.map((menu, index) => {
      const chooser = select(() => void this.load(this.sides[index]), { "aria-label": menu });
      return { pane: new SearchPane(chooser), chooser, request: 0 };
    });
    const panes = make("div", { class: "panes" }, ...this.sides.map((side) => side.pane.element));
    this.element = make("div", { class: "mode" }, panes, this.legend.element, this.transport.element);
  }

  suits({ film }: Showing): boolean {
    return film.searches.length >= this.sides.length;
  }

  enter(showing: Showing): void {
    const isNew = showing !== this.showing;
    const { searches, title } = showing.film;
    const isAnotherSpec = title !== this.showing?.film.title;
    this.showing = showing;
    if (isNew) this.transport.reset(0);
    this.sides.forEach((side, index) => {
      const before = isAnotherSpec ? -1 : searches.indexOf(side.chooser.selectedOptions[0]?.text);
      side.chooser.replaceChildren(...searches.map((label, number) => option(number, label)));
      side.chooser.value = String(before < 0 ? index : before);
      if (isNew || !side.pane.timeline) void this.load(side);
    });
  }

  leave(): void {
    this.transport.pause();
  }

  onKey(key: string): boolean {
    return this.transport.onKey(key);
  }

  private async load(side: Side): Promise<void> {
    const { showing } = this;
    if (!showing) return;
    const request = ++side.request;
    this.transport.pause();
    side.pane.setMessage("Searching…");
    try {
      const search = await showing.loadSearch(Number(side.chooser.value));
      if (request !== side.request) return;
      const postscript = side.chooser.selectedIndex === 0 ? showing.film.usualSearch : null;
      side.pane.setTimeline(new Timeline(search), showing.film.grid, postscript ?? "");
    } catch (error) {
      if (request !== side.request) return;
      side.pane.setMessage(error instanceof Error ? error.message : String(error));
    }
    const timelines = this.sides.flatMap(({ pane }) => pane.timeline ?? []);
    this.legend.show(searchEntries(timelines, showing.film.grid));
    this.transport.reset(Math.max(0, ...timelines.map((timeline) => timeline.last + 1)), this.transport.position);
    this.draw();
  }

  private draw(): void {
    for (const { pane } of this.sides) pane.show(this.transport.position, this.transport.isPlaying);
  }
}
