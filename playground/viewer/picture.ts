// What a board shows at one moment, on top of the parts of the grid that never change.

import type { Advice, Album, Cell, Piece, Plane } from "./film";

/** What has become of a cell. Where a cell has several, it shows the greatest. */
export enum Tint {
  None,
  Backtracked,
  Expanded,
  Waiting,
}

export interface Arrow {
  from: Cell;
  to: Cell;
  kind: "kept" | "seen" | "cut" | "blocked";
}

export interface Picture {
  look: Look | null;
  /** By cell. */
  tints?: Uint8Array;
  /** A small number in a cell's corner. */
  corners?: Map<Cell, string>;
  /** The cells on which a rule cut a state. */
  cuts?: Set<Cell>;
  /** Those on which a state was dominated. */
  dominated?: Set<Cell>;
  route?: Cell[];
  /** How many of the route's cells are behind the walker, its own included. */
  travelled?: number;
  chases?: [from: Cell, to: Cell][];
  walker?: Cell;
  arrows?: Arrow[];
  closest?: Cell;
  advice?: Advice[];
}

export interface Look {
  closed: Plane;
  deadly: Plane;
  spent: Set<Cell>;
  pieces: Piece[];
  headings: [rows: number, cols: number][];
}

export function lookIn(album: Album, number: number | null): Look | null {
  if (number === null) return null;
  const { closed, deadly, spent, pieces, headings } = album.looks[number];
  return {
    closed: album.planes[closed],
    deadly: album.planes[deadly],
    spent: new Set(spent),
    pieces: pieces.map((piece) => album.pieces[piece]),
    headings,
  };
}

export const NO_LOOK = "This maze is so large that what moves in it is drawn only for the first steps.";
