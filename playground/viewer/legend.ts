// What the colours and marks of a board mean. Only those that it uses are listed.

import { make } from "./dom";
import { type Album, type Grid, has } from "./film";
import { type Palette, darkTheme, nth, palette } from "./palette";

export interface Entry {
  name: string;
  shape: "square" | "frame" | "dashed" | "disc" | "ring" | "piece" | "line" | "sign";
  colour: (colours: Palette) => string;
  sign?: string;
}

export const entry = (name: string, shape: Entry["shape"], colour: Entry["colour"], sign?: string): Entry => ({
  name,
  shape,
  colour,
  sign,
});

const MOST_SIGNS = 2;

/** The tiles, by what the rules make of their cells. */
function groundEntries(grid: Grid, album: Album, shut: string): Entry[] {
  const names = { wall: new Set<string>(), gate: new Set<string>(), goal: new Set<string>() };
  const plain = new Map<number, Set<string>>();
  const safe = new Set<number>();
  const deadly = album.looks.length > 0 ? album.planes[album.looks[0].deadly] : "";
  let hasShades = false;
  grid.cells.forEach((number, cell) => {
    const { tile, label, shade } = grid.grounds[number];
    const name = tile === null ? "" : grid.tiles[tile];
    if (tile !== null && !has(deadly, cell)) safe.add(tile);
    if (has(grid.walls, cell)) names.wall.add(name);
    else if (has(grid.gates, cell)) names.gate.add(name);
    else if (shade !== undefined) hasShades = true;
    else if (has(grid.goals, cell)) names.goal.add(label === "" ? "" : name);
    else if (tile !== null && label !== "") plain.set(tile, (plain.get(tile) ?? new Set()).add(label));
  });
  const listed = (kind: Set<string>): string => [...kind].filter((name) => name && !name.startsWith("_")).join(", ");
  const entries: Entry[] = [];
  if (grid.goals) {
    plain.forEach((_, tile) => names.goal.delete(grid.tiles[tile]));
    const tiles = listed(names.goal);
    entries.push(entry(tiles && tiles !== "goal" ? `goal (${tiles})` : "goal", "frame", (it) => it.goal));
  }
  if (grid.walls) entries.push(entry(listed(names.wall) || "wall", "square", (it) => it.wall));
  const gate = listed(names.gate) || "cell";
  if (grid.gates || album.looks.some((look) => album.planes[look.closed])) {
    entries.push(entry(`${gate}, ${shut}`, "square", (it) => it.shutGate));
  }
  if (grid.gates) entries.push(entry(`${gate}, open now`, "dashed", (it) => it.openGate));
  if (album.looks.some((look) => album.planes[look.deadly])) {
    entries.push(entry("to avoid now", "square", (it) => it.hazard, "×"));
  }
  for (const [tile, labels] of plain) {
    const sign = labels.size <= MOST_SIGNS ? [...labels].join("") : "";
    entries.push(entry(grid.tiles[tile], "square", (it) => (safe.has(tile) ? nth(it.tiles, tile) : it.hazard), sign));
  }
  if (hasShades) entries.push(entry("a greater number", "square", (it) => it.greatestNumber));
  return entries;
}

/** `shut` says what it means that a gate is drawn shut. */
export function mazeEntries(grid: Grid, album: Album, shut = "shut now"): Entry[] {
  const start = grid.starts.length > 0 && !grid.isABoard ? [entry("start", "ring", (it) => it.route)] : [];
  const loose = new Set(album.pieces.filter((piece) => !piece.isOneBody).map((piece) => piece.owner));
  const pieces = [...loose].map((owner) => {
    const { name, mark } = grid.owners[owner];
    return entry(name, "piece", (it) => nth(it.pieces, owner), mark);
  });
  return [...start, ...groundEntries(grid, album, shut), ...pieces];
}

export class Legend {
  readonly element = make("ul", { class: "legend", "aria-label": "Legend" });
  private entries: Entry[] = [];

  constructor() {
    darkTheme.addEventListener("change", () => this.show(this.entries));
  }

  show(entries: Entry[]): void {
    this.entries = entries;
    this.element.hidden = entries.length === 0;
    const items = entries.map(({ name, shape, colour, sign = "" }) => {
      const swatch = make("span", { class: `swatch ${shape}`, "aria-hidden": "true" }, sign);
      swatch.style.setProperty("--colour", colour(palette()));
      return make("li", {}, swatch, name);
    });
    this.element.replaceChildren(...items);
  }
}
