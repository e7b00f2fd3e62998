// The picture of a route at one of its frames, or of why there is none, and its legend.

import { type Film, type Grid, type Why, cellsOf } from "./film";
import { type Entry, entry, mazeEntries } from "./legend";
import { type Picture, Tint, lookIn } from "./picture";

function whyPicture(film: Film, grid: Grid, why: Why): Picture {
  const tints = new Uint8Array(grid.cells.length);
  for (const cell of cellsOf(why.reached)) tints[cell] = Tint.Expanded;
  return {
    look: lookIn(film.album, film.firstLook),
    tints,
    corners: new Map(why.moves.map(([cell, moves]) => [cell, String(moves)])),
    arrows: why.blocked.map(([from, to]) => ({ from, to, kind: "blocked" })),
    closest: why.closest ?? undefined,
  };
}

export function routePicture(film: Film, grid: Grid, frame: number): Picture {
  if (film.why) return whyPicture(film, grid, film.why);
  if (film.frames.length === 0) return { look: lookIn(film.album, film.firstLook), advice: film.advice };
  const { place, look } = film.frames[frame];
  const tints = grid.sinks ? new Uint8Array(grid.cells.length) : undefined;
  for (let before = 0; tints && before < place; before++) tints[film.path[before]] = Tint.Expanded;
  return {
    look: lookIn(film.album, look),
    tints,
    route: film.path,
    travelled: Math.min(place + 1, film.path.length),
    chases: film.chases.filter(([first]) => first <= frame).map(([, from, to]) => [from, to]),
    walker: film.path[place],
  };
}

export function routeEntries(film: Film): Entry[] {
  const { grid, why } = film;
  if (!grid) return [];
  const entries: Entry[] = [];
  if (film.path.length > 0) entries.push(entry(grid.isABoard ? "the gap" : "walker", "disc", (it) => it.route));
  if (film.path.length > 1 && !grid.isABoard) entries.push(entry("route", "line", (it) => it.route));
  if (film.chases.length > 0) entries.push(entry("opponent's way", "line", (it) => it.danger));
  if (film.path.length > 1 && grid.sinks) entries.push(entry("used up", "square", (it) => it.expanded));
  if (film.advice.some((advice) => advice.arrow)) entries.push(entry("best move", "sign", (it) => it.route, "→"));
  if (why?.reached) entries.push(entry("reached, in so many moves", "square", (it) => it.expanded, "3"));
  if (why?.blocked.length) entries.push(entry("blocked move", "sign", (it) => it.danger, "⊣"));
  if (why && why.closest !== null) entries.push(entry("closest to the goal", "ring", (it) => it.danger));
  return [...entries, ...mazeEntries(grid, film.album, why ? "never passed" : undefined)];
}
