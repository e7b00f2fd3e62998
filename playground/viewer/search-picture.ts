// The picture of a search after one of its steps, and its legend.

import type { Cell, Grid } from "./film";
import { type Entry, entry, mazeEntries } from "./legend";
import { type Arrow, type Picture, Tint, lookIn } from "./picture";
import { type SearchNode, type Timeline, routeTo } from "./timeline";

export interface Moment {
  step: number;
  made: SearchNode[];
  waiting: SearchNode[];
  isPicked: (node: SearchNode) => boolean;
}

function arrows(timeline: Timeline, step: number, from: Cell): Arrow[] {
  return (timeline.search.steps[step]?.[2] ?? []).flatMap((attempt): Arrow[] => {
    const to = attempt[0] === "refused" ? attempt[2] : timeline.nodes[attempt[2]].cell;
    const kinds = { kept: "kept", seen: "seen", cut: "cut", dominated: "cut", refused: "blocked" } as const;
    return to === null ? [] : [{ from, to, kind: kinds[attempt[0]] }];
  });
}

/** The maze as the present state sees it, or else as some state of those that are picked does. */
function look(timeline: Timeline, { step, made, isPicked }: Moment): number | null {
  const current = timeline.current(step);
  if (current && isPicked(current)) return current.look;
  const isLikely = (node: SearchNode): boolean => node.look !== null && isPicked(node);
  const stand = made.findLast((node) => node.takenAt <= step && isLikely(node)) ?? timeline.nodes.find(isLikely);
  return (stand ?? current ?? timeline.nodes[0])?.look ?? null;
}

export function searchPicture(timeline: Timeline, grid: Grid, moment: Moment): Picture {
  const { step, made, waiting, isPicked } = moment;
  const { frontier, album, costName } = timeline.search;
  const picture: Picture = { look: lookIn(album, look(timeline, moment)) };
  const current = timeline.current(step);
  const route = routeTo(current);
  if (current?.cell != null && isPicked(current)) picture.walker = current.cell;
  if (grid.isABoard || timeline.nodes[0]?.cell === null) return picture;

  const tints = new Uint8Array(grid.cells.length);
  const tint = (node: SearchNode, kind: Tint): void => {
    if (node.cell !== null && isPicked(node)) tints[node.cell] = Math.max(tints[node.cell], kind);
  };
  const [cuts, dominated] = [new Set<Cell>(), new Set<Cell>()];
  const [corners, visits] = [new Map<Cell, string>(), new Map<Cell, SearchNode[]>()];
  for (const node of made) {
    if (node.cell === null || !isPicked(node)) continue;
    if (node.fate === "cut") cuts.add(node.cell);
    if (node.fate === "dominated") dominated.add(node.cell);
    if (node.takenAt > step) continue;
    tint(node, frontier === "stack" ? Tint.Backtracked : Tint.Expanded);
    if (!visits.has(node.cell)) visits.set(node.cell, []);
    visits.get(node.cell)?.push(node);
  }
  for (const [cell, nodes] of visits) {
    const first = nodes.reduce((a, b) => (a.takenAt < b.takenAt ? a : b));
    if (frontier !== "stack") corners.set(cell, costName ? first.cost : first.time);
    else if (nodes.length > 1) corners.set(cell, `${nodes.length}×`);
  }
  waiting.forEach((node) => tint(node, Tint.Waiting));
  const cells = route.flatMap((node) => node.cell ?? []);
  if (frontier === "stack" && !timeline.isEnd(step))
    route.filter(isPicked).forEach(({ cell }) => cell === null || (tints[cell] = Tint.Expanded));
  const tried = picture.walker === undefined ? [] : arrows(timeline, step, picture.walker);
  return {
    ...picture,
    tints,
    cuts,
    dominated,
    corners,
    route: picture.walker === undefined ? [] : cells,
    arrows: tried,
  };
}

export function searchEntries(timelines: Timeline[], grid: Grid | null): Entry[] {
  if (!grid || timelines.length === 0) return [];
  const maze = mazeEntries(grid, timelines[0].search.album);
  if (grid.isABoard || timelines[0].nodes[0]?.cell === null) return maze;
  const entries = [
    entry("being expanded", "disc", (it) => it.route),
    entry("its route", "line", (it) => it.route),
    entry("waiting", "square", (it) => it.waiting),
  ];
  const queued = timelines.find(({ search }) => search.frontier !== "stack");
  if (queued) {
    entries.push(entry(`expanded, first at this ${queued.search.costName ?? "t"}`, "square", (it) => it.expanded, "3"));
  }
  if (timelines.some(({ search }) => search.frontier === "stack")) {
    entries.push(entry("on the stack", "square", (it) => it.expanded));
    entries.push(entry("backtracked; times expanded", "square", (it) => it.backtracked, "3×"));
  }
  entries.push(entry("never expanded", "square", (it) => it.floor));
  const rules = new Set(timelines.flatMap((timeline) => timeline.rules));
  if (rules.delete("dominated")) entries.push(entry("a state was dominated", "sign", (it) => it.danger, "<"));
  if (rules.size > 0) entries.push(entry("a state was cut", "sign", (it) => it.danger, "×"));
  entries.push(entry("new move", "sign", (it) => it.kept, "→"));
  entries.push(entry("refused move", "sign", (it) => it.danger, "⊣"));
  return [...entries, ...maze];
}
