// What the page asks of the library. `src/playground` answers it, and says what each field means.

import type { Cell, Film, Search } from "../viewer/film";

export interface Work {
  name: string;
  spec: string;
  input: string;
  settings: Record<string, string>;
  case: number;
}

export type Action =
  { kind: "go"; row: number; col: number } | { kind: "pick"; index: number } | { kind: "undo" | "restart" | "hint" };

/** By its kind, each request and its reply. */
export interface Exchanges {
  check: [{ spec: string }, Review];
  hover: [{ spec: string; offset: number }, Hover | null];
  format: [{ spec: string }, string | null];
  run: [{ work: Work }, number];
  show: [{ work: Work }, { film: Film; brushes: Brush[] }];
  watch: [{ work: Work; search: number }, Search];
  paint: [{ work: Work; cells: Cell[]; value: string }, { spec: string; input: string }];
  walk: [{ work: Work; seed: number; actions: Action[] }, Walked];
}

export interface Review {
  diagnostics: Remark[];
  colours: [from: number, to: number, colour: string][];
  completions: [word: string, kind: string, detail: string][];
  outline: Outline | null;
}

export interface Remark {
  from: number;
  to: number;
  severity: "error" | "warning" | "info";
  code: string;
  message: string;
  repair: { title: string; from: number; to: number; text: string } | null;
}

export interface Outline {
  readsInput: boolean;
  examples: string[];
  params: Param[];
}

export interface Param {
  name: string;
  usual: string;
  number: number | null;
}

export interface Hover {
  from: number;
  to: number;
  paragraphs: string[];
}

export interface Printed {
  text?: string;
  remarks: string[];
}

export interface Brush {
  value: string;
  label: string;
  tile: string;
}

export interface Walked {
  film: Film;
  moves: string[];
  message: string;
  ending: string | null;
}

/** What the library says, as JSON. */
export type Message = { progress: Printed } | { reply: unknown } | { failure: { text: string; isUnknown: boolean } };

export interface ToWorker {
  module: WebAssembly.Module;
  request: string;
}

export interface FromWorker {
  json: string;
  /** The worker is unfit for another request. */
  isSpent: boolean;
}
