// A step of a search, in words.

import { counted, make, prose } from "./dom";
import { type Attempt, type Grid, cellName } from "./film";
import type { SearchNode, Timeline } from "./timeline";

const MOST_ATTEMPTS = 40;
const LONGEST_VALUE = 60;

const clipped = (value: string): string => (value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE)}…` : value);

export class Narrator {
  constructor(
    private readonly timeline: Timeline,
    private readonly grid: Grid | null,
  ) {}

  /** "(2, 3), t = 4, fuel = 2". */
  state(node: SearchNode): string {
    const { facets, texts, costName } = this.timeline.search;
    const parts = this.grid && node.cell !== null ? [cellName(this.grid, node.cell)] : [];
    parts.push(`t = ${node.time}`);
    if (costName) parts.push(`${costName} = ${node.cost}`);
    if (node.estimate !== null) parts.push(`estimate ${node.estimate}`);
    facets.forEach(
      ({ name, isTime }, index) => isTime || parts.push(`${name} = ${clipped(texts[node.facets[index]])}`),
    );
    return parts.join(", ");
  }

  headline(step: number): string {
    const { timeline } = this;
    const node = timeline.current(step);
    if (timeline.isEnd(step))
      return node ? `No better route is left than the one to ${this.state(node)}.` : "No state is left.";
    if (!node) return timeline.round(step) > 1 ? `Starts over, for round ${timeline.round(step)}.` : "Starts.";
    const back = timeline.backtracking(step);
    const isGoal = timeline.search.steps[step][0] === "goal";
    if (isGoal) return `Finds a goal: ${this.state(node)}.`;
    return `${back > 0 ? `Backtracks ${counted(back, "move")}, and expands` : "Expands"} ${this.state(node)}.`;
  }

  /** A line for each move that the step tried. */
  attempts(step: number): HTMLElement[] {
    const all = this.timeline.search.steps[step]?.[2] ?? [];
    const lines = all.slice(0, MOST_ATTEMPTS).map((attempt) => {
      const move = make("b", {}, this.timeline.search.texts[attempt[1]]);
      return make("li", { class: attempt[0] }, move, " ", ...prose(this.outcome(attempt)));
    });
    return all.length > lines.length ? [...lines, make("li", {}, `and ${all.length - lines.length} more`)] : lines;
  }

  private outcome(attempt: Attempt): string {
    const { nodes, search } = this.timeline;
    switch (attempt[0]) {
      case "kept":
        return `→ ${this.state(nodes[attempt[2]])}: ${search.frontier === "stack" ? "to try" : "queued"}`;
      case "seen":
        return `→ seen before: ${this.state(nodes[attempt[2]])}`;
      case "dominated":
        return `→ ${this.state(nodes[attempt[2]])}: dominated by ${this.state(nodes[attempt[3]])}`;
      case "cut":
        return `→ ${this.state(nodes[attempt[2]])}: cut by ${search.texts[attempt[3]]}, since ${search.texts[attempt[4]]}`;
      case "refused":
        return search.texts[attempt[3]];
    }
  }
}
