// The colours of the maze. They stay apart for the colour-blind.
//
// Every fill that can come and go, but for a gate's, is within a tenth of the floor in relative luminance. WCAG counts
// no smaller change as a flash, so they are safe at any speed.

const LIGHT = {
  floor: "#f1efe9",
  line: "#b9b6ae",
  ink: "#16181c",
  faintInk: "#565b64",
  inkOnWall: "#ffffff",
  wall: "#3c4048",
  shutGate: "#666d79",
  steadyGate: "#aeb2b9",
  openGate: "#e2e3e6",
  greatestNumber: "#c9b48c",
  hazard: "#fbdbe8",
  danger: "#b3400b",
  goal: "#e69f00",
  route: "#0067a5",
  routeAhead: "#74aacc",
  kept: "#00795a",
  expanded: "#cde7fa",
  waiting: "#fde99b",
  backtracked: "#e6e0f8",
  tiles: ["#c2f0f0", "#c5efdb", "#e0edb2", "#fde0cb"],
  pieces: ["#f7ec6e", "#b0f0d6", "#ffddc4", "#e9defd", "#c6e8ff", "#ffdcee"],
};

const DARK: Palette = {
  floor: "#26292f",
  line: "#4b5059",
  ink: "#f1f2f4",
  faintInk: "#b2b7c0",
  inkOnWall: "#101215",
  wall: "#a3aab6",
  shutGate: "#848c99",
  steadyGate: "#565c67",
  openGate: "#363a42",
  greatestNumber: "#75603a",
  hazard: "#66304c",
  danger: "#ff9a62",
  goal: "#e69f00",
  route: "#6cc0f5",
  routeAhead: "#3f7396",
  kept: "#5fd9b0",
  expanded: "#1d4868",
  waiting: "#665719",
  backtracked: "#443a66",
  tiles: ["#14525a", "#1c5340", "#434f1a", "#68391d"],
  pieces: ["#696012", "#17664b", "#8a4a1e", "#5f489e", "#1d5f8c", "#8c3a67"],
};

export type Palette = typeof LIGHT;

export const darkTheme = matchMedia("(prefers-color-scheme: dark)");

export const palette = (): Palette => (darkTheme.matches ? DARK : LIGHT);

export const nth = (colours: string[], index: number): string => colours[index % colours.length];
