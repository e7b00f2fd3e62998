// What the library gives the viewer to draw. `src/view/film` writes it, and says what each field means.

/** An index in reading order. */
export type Cell = number;
/** A set of cells, packed as text. */
export type Plane = string;

export interface Film {
  title: string;
  headline: string;
  notes: string[];
  grid: Grid | null;
  album: Album;
  variables: string[];
  path: Cell[];
  chases: [frame: number, from: Cell, to: Cell][];
  frames: Frame[];
  firstLook: number | null;
  why: Why | null;
  advice: Advice[];
  searches: string[];
  usualSearch: string | null;
  canBeWalked: boolean;
}

export interface Grid {
  layers: number;
  rows: number;
  cols: number;
  isLayered: boolean;
  wraps: boolean;
  sinks: boolean;
  isABoard: boolean;
  cells: number[];
  grounds: Ground[];
  tiles: string[];
  walls: Plane;
  gates: Plane;
  goals: Plane;
  starts: Cell[];
  owners: { name: string; mark: string }[];
}

export interface Ground {
  label: string;
  tile: number | null;
  shade?: number;
}

export interface Album {
  planes: Plane[];
  pieces: Piece[];
  looks: Look[];
}

export interface Piece {
  owner: number;
  kind: number;
  label: string;
  cells: Cell[];
  isOneBody: boolean;
}

export interface Look {
  closed: number;
  deadly: number;
  spent: Cell[];
  pieces: number[];
  headings: [rows: number, cols: number][];
}

export interface Frame {
  place: number;
  time: string;
  cost?: string;
  name: string;
  values: string[];
  look: number | null;
}

export interface Why {
  reached: Plane;
  moves: [Cell, number][];
  blocked: [from: Cell, to: Cell][];
  closest: Cell | null;
}

export interface Advice {
  cell: Cell;
  arrow: string;
  value: string;
}

/** A place in a search's `texts`. */
export type Text = number;
/** A place in a search's `nodes`. */
export type NodeId = number;

export interface Search {
  frontier: "queue" | "priorityQueue" | "stack";
  ending: string;
  isWhole: boolean;
  costName: string | null;
  texts: string[];
  facets: { name: string; isTime: boolean }[];
  album: Album;
  nodes: NodeRow[];
  steps: Step[];
}

export type NodeRow = [
  parent: NodeId | null,
  cell: Cell | null,
  time: Text,
  cost: Text,
  estimate: number | null,
  look: number | null,
  turn: number,
  betteredAt: number | null,
  facets: Text[],
];

export type Step = [kind: "begin", node: null, Attempt[]] | [kind: "expand" | "goal", node: NodeId, Attempt[]];

export type Attempt =
  | [kind: "kept" | "seen", move: Text, node: NodeId]
  | [kind: "dominated", move: Text, node: NodeId, better: NodeId]
  | [kind: "cut", move: Text, node: NodeId, rule: Text, reason: Text]
  | [kind: "refused", move: Text, cell: Cell | null, reason: Text];

const FIRST_DIGIT = "?".charCodeAt(0);
const CELLS_PER_DIGIT = 6;

export function has(plane: Plane, cell: Cell): boolean {
  const place = Math.floor(cell / CELLS_PER_DIGIT);
  return place < plane.length && (((plane.charCodeAt(place) - FIRST_DIGIT) >> (cell % CELLS_PER_DIGIT)) & 1) === 1;
}

export function* cellsOf(plane: Plane): Generator<Cell> {
  for (let place = 0; place < plane.length; place++) {
    let digit = plane.charCodeAt(place) - FIRST_DIGIT;
    for (let cell = place * CELLS_PER_DIGIT; digit > 0; cell++, digit >>= 1) {
      if (digit & 1) yield cell;
    }
  }
}

export interface Place {
  layer: number;
  row: number;
  col: number;
}

export function placeOf(grid: Grid, cell: Cell): Place {
  const line = Math.floor(cell / grid.cols);
  return { layer: Math.floor(line / grid.rows), row: line % grid.rows, col: cell % grid.cols };
}

export const cellAt = (grid: Grid, { layer, row, col }: Place): Cell => (layer * grid.rows + row) * grid.cols + col;

/** As a spec writes it. */
export function cellName(grid: Grid, cell: Cell): string {
  const { layer, row, col } = placeOf(grid, cell);
  return grid.isLayered ? `(${layer}, ${row}, ${col})` : `(${row}, ${col})`;
}
