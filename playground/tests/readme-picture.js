// Takes the README's picture of two searches side by side.
import { at } from "../scripts/paths.js";
import { openMode, startBrowser, stepTo } from "./browser.js";

const spec = `grid """
  ..........
  .##.####..
  .#......#.
  .#.#S#..#.
  ...#.##...
  .###...##.
  .....#...G
"""
tiles { floor '.', wall '#', you 'S' once, exit 'G' once }
start at you
move orthogonal
wall impassable
goal exit
output solvable
`;

const browser = await startBrowser();
const page = await browser.shown(spec, "", { viewport: { width: 1100, height: 820 } });
await openMode(page, "Compare");
await stepTo(page, 20);
await page.screenshot({ path: at("../docs/two-searches.png") });
await browser.close();
