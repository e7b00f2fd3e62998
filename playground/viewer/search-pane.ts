// One search: its board, its counts, what it is doing, and what waits.

import { Board } from "./board";
import { make, prose, scrolling } from "./dom";
import { FacetPicker } from "./facet-picker";
import type { Grid } from "./film";
import { Narrator } from "./narration";
import { searchPicture } from "./search-picture";
import { type SearchNode, type Timeline, routeTo } from "./timeline";

const MOST_LISTED = 30;
const TITLES = { queue: "Queue", priorityQueue: "Priority queue", stack: "Stack" };

export class SearchPane {
  readonly element: HTMLElement;
  timeline: Timeline | null = null;
  private grid: Grid | null = null;
  private step = 0;
  private postscript = "";
  private readonly board = new Board({ role: "img", "aria-label": "The search on the maze" });
  private readonly picker = new FacetPicker(() => this.show(this.step, false));
  private readonly clock = make("p", { class: "clock" });
  private readonly counts = make("p", { class: "counts" });
  private readonly headline = make("p", { class: "status" });
  private readonly attempts = make("ul", { class: "attempts" });
  private readonly ending = make("p", { class: "ending" });
  private readonly story = scrolling("This step", "story", this.ending, this.headline, this.attempts);
  private readonly frontierTitle = make("p", { class: "status" });
  private readonly frontier = make("ol");
  private readonly stage: HTMLElement;
  private readonly message = make("p", { class: "message", role: "status" });

  constructor(chooser: HTMLElement) {
    const waiting = scrolling("The waiting states", "frontier", this.frontierTitle, this.frontier);
    this.story.ariaAtomic = "true";
    this.stage = make(
      "div",
      { class: "stage" },
      this.board.element,
      make("div", { class: "side" }, this.story, waiting),
    );
    const head = make("div", { class: "pane-head" }, chooser, this.clock);
    this.element = make(
      "div",
      { class: "pane search" },
      head,
      this.counts,
      this.picker.element,
      this.message,
      this.stage,
    );
  }

  /** Says something in place of a search. */
  setMessage(message: string): void {
    this.timeline = null;
    this.message.textContent = message;
    this.stage.hidden = this.picker.element.hidden = true;
    this.clock.textContent = this.counts.textContent = "";
  }

  /** The postscript follows the search's ending. */
  setTimeline(timeline: Timeline, grid: Grid | null, postscript: string): void {
    this.postscript = postscript;
    this.timeline = timeline;
    this.grid = grid;
    this.message.textContent = "";
    this.stage.hidden = false;
    this.board.setGrid(grid);
    this.picker.setTimeline(timeline, grid !== null && !grid.isABoard && timeline.nodes[0]?.cell != null);
  }

  /** A search that has ended stays at its last step. */
  show(position: number, isPlaying: boolean): void {
    const { timeline, grid } = this;
    if (!timeline) return;
    const step = Math.min(position, timeline.last);
    this.step = step;
    const [current, made] = [timeline.current(step), timeline.made(step)];
    const waiting = timeline.waiting(step, made);
    if (grid)
      this.board.show(searchPicture(timeline, grid, { step, made, waiting, isPicked: this.picker.filter(current) }));

    const narrator = new Narrator(timeline, grid);
    const { search } = timeline;
    this.story.ariaLive = isPlaying ? "off" : "polite";
    this.clock.textContent = `t = ${current?.time ?? 0}`;
    this.headline.textContent = narrator.headline(step);
    this.attempts.replaceChildren(...narrator.attempts(step));
    const unseen = search.isWhole ? "" : "The rest of the search is too long to show. ";
    this.ending.replaceChildren(
      ...(step === timeline.last ? prose(`${unseen}${search.ending} ${this.postscript}`) : []),
    );
    this.showCounts(timeline, waiting.length);
    const listed = search.frontier === "stack" && !timeline.isEnd(step) ? routeTo(current).toReversed() : waiting;
    this.showFrontier(TITLES[search.frontier], listed, narrator);
  }

  private showCounts(timeline: Timeline, waiting: number): void {
    const { expanded, cuts } = timeline.counts(this.step);
    const counts: [number, string][] = [
      [expanded, "expanded"],
      [waiting, "waiting"],
    ];
    for (const [rule, count] of cuts) counts.push([count, rule === "dominated" ? rule : `cut by ${rule}`]);
    const parts = counts.map(([count, what]) =>
      make("span", {}, make("b", {}, count.toLocaleString("en")), ` ${what}`),
    );
    this.counts.replaceChildren(...parts);
  }

  private showFrontier(title: string, nodes: SearchNode[], narrator: Narrator): void {
    this.frontierTitle.textContent = `${title} of ${nodes.length.toLocaleString("en")}`;
    const items = nodes.slice(0, MOST_LISTED).map((node) => make("li", {}, narrator.state(node)));
    this.frontier.replaceChildren(...items, ...(nodes.length > items.length ? [make("li", {}, "…")] : []));
  }
}
