// The state of a search after any of its steps. Each is worked out afresh, so stepping back is as exact as stepping on.

import type { Cell, NodeId, Search, Text } from "./film";

export interface SearchNode {
  parent: SearchNode | null;
  depth: number;
  cell: Cell | null;
  time: string;
  cost: string;
  estimate: number | null;
  look: number | null;
  turn: number;
  facets: Text[];
  fate: "kept" | "cut" | "dominated";
  madeAt: number;
  /** These two are infinite if it never happens. */
  takenAt: number;
  betteredAt: number;
}

export interface Counts {
  expanded: number;
  /** By rule. */
  cuts: Map<string, number>;
}

export class Timeline {
  readonly nodes: SearchNode[] = [];
  /** The steps at which the engine starts, or starts over. */
  private readonly rounds: number[] = [];
  /** For each rule, and for expansion, the step of each occurrence. */
  private readonly cutsAt = new Map<string, number[]>();
  private readonly expandedAt: number[] = [];

  constructor(readonly search: Search) {
    const { texts } = search;
    for (const [parentId, cell, time, cost, estimate, look, turn, betteredAt, facets] of search.nodes) {
      const parent = parentId === null ? null : this.nodes[parentId];
      this.nodes.push({
        parent,
        depth: parent ? parent.depth + 1 : 0,
        cell,
        time: texts[time],
        cost: texts[cost],
        estimate,
        look,
        turn,
        facets,
        fate: "kept",
        madeAt: Infinity,
        takenAt: Infinity,
        betteredAt: betteredAt ?? Infinity,
      });
    }
    search.steps.forEach(([kind, taken, attempts], step) => {
      if (kind === "begin") this.rounds.push(step);
      else this.nodes[taken].takenAt = step;
      if (kind === "expand") this.expandedAt.push(step);
      for (const attempt of attempts) {
        if (attempt[0] === "refused" || attempt[0] === "seen") continue;
        const node = this.nodes[attempt[2]];
        node.madeAt = step;
        node.fate = attempt[0];
        if (attempt[0] === "kept") continue;
        const rule = attempt[0] === "cut" ? texts[attempt[3]] : "dominated";
        if (!this.cutsAt.has(rule)) this.cutsAt.set(rule, []);
        this.cutsAt.get(rule)?.push(step);
      }
    });
  }

  /** A search that does not stop at a goal has one more step, in which it ends. */
  get last(): number {
    const { steps, isWhole } = this.search;
    return isWhole && steps.at(-1)?.[0] !== "goal" ? steps.length : steps.length - 1;
  }

  isEnd(step: number): boolean {
    return step === this.search.steps.length;
  }

  get rules(): string[] {
    return [...this.cutsAt.keys()];
  }

  /** From 1. */
  round(step: number): number {
    return countUpTo(this.rounds, step);
  }

  /** The node that a step takes up; `null` at a start. At the end it is the best goal, if there is one. */
  current(step: number): SearchNode | null {
    const { steps } = this.search;
    const id: NodeId | null =
      (this.isEnd(step) ? steps.findLast(([kind]) => kind === "goal") : steps[step])?.[1] ?? null;
    return id === null ? null : this.nodes[id];
  }

  /** The nodes that the present round has made so far. */
  made(step: number): SearchNode[] {
    const first = this.rounds[this.round(step) - 1];
    return this.nodes.filter((node) => node.madeAt >= first && node.madeAt <= step);
  }

  /** Those of `made` whose turn is still to come, the next one first. */
  waiting(step: number, made: SearchNode[]): SearchNode[] {
    if (this.isEnd(step)) return [];
    const waiting = made.filter((node) => node.fate === "kept" && node.takenAt > step && node.betteredAt > step);
    if (this.search.frontier === "priorityQueue") return waiting.toSorted((a, b) => a.turn - b.turn);
    if (this.search.frontier === "stack") return waiting.toSorted((a, b) => b.madeAt - a.madeAt);
    return waiting;
  }

  counts(step: number): Counts {
    const cuts = [...this.cutsAt].map(([rule, steps]): [string, number] => [rule, countUpTo(steps, step)]);
    return { expanded: countUpTo(this.expandedAt, step), cuts: new Map(cuts) };
  }

  /** How many moves a depth-first search takes back to get to this step's node. */
  backtracking(step: number): number {
    const [node, before] = [this.current(step), this.current(step - 1)];
    if (this.search.frontier !== "stack" || !node || !before) return 0;
    return Math.max(0, before.depth - node.depth + 1);
  }
}

/** From the start to the node. */
export function routeTo(node: SearchNode | null): SearchNode[] {
  const route: SearchNode[] = [];
  for (let on = node; on; on = on.parent) route.push(on);
  return route.toReversed();
}

/** How many of the ascending numbers are no greater than `most`. */
function countUpTo(ascending: number[], most: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ascending[middle] <= most) low = middle + 1;
    else high = middle;
  }
  return low;
}
