// What the page of `mazec show` draws of a route, and of why there is none.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { PHONE, press, shownPart, startBrowser, stepTo } from "./browser.js";
import { board } from "./pixels.js";

const browser = await startBrowser();
after(() => browser.close());

const LETTERS = { floor: ".", wall: "#", shut: "S", open: "o", hazard: "x", expanded: "~" };
const clock = (page) => shownPart(page, ".clock").textContent();

test("walls open and shut with the clock, and an open one stays drawn", async () => {
  const page = await browser.shown("vanishing-stones", "1\n2 4 3\nY.#G\n.#..\n");
  assert.deepEqual((await board(page, 2, 4)).fills(LETTERS), ["..o?", ".o.."]);
  await press(page, "Next");
  const next = await board(page, 2, 4);
  assert.deepEqual(next.fills(LETTERS), ["..S?", ".S.."]);
  assert.equal(await clock(page), "t = 1");
  assert.equal([next.centre(0, 1), next.centre(1, 0)].filter((colour) => colour === "walker").length, 1);
  assert.match(await shownPart(page, ".legend").textContent(), /wall, shut now.*wall, open now/);
});

test("a box moves onto its target, which is always marked", async () => {
  const page = await browser.shown("sokoban");
  const first = await board(page, 4, 6);
  assert.ok(first.holds(1, 1, "goal") && first.holds(1, 2, "piece") && !first.holds(1, 1, "piece"));
  await press(page, "End");
  const last = await board(page, 4, 6);
  assert.ok(last.holds(1, 1, "goal") && last.holds(1, 1, "piece") && !last.holds(1, 2, "piece"));
  assert.equal(last.fill(1, 4), "floor");
});

test("walls that only a move's own rule names are solid", async () => {
  const page = await browser.shown("minotaur");
  assert.deepEqual((await board(page, 3, 7)).fills(LETTERS), ["#######", "#x#..?#", "#######"]);
});

test("a key that is taken is gone, and a blizzard moves", async () => {
  const keys = await browser.shown("keys-and-doors");
  const locked = await board(keys, 2, 4);
  assert.ok(locked.holds(1, 0, "ink") && locked.fill(0, 1) === "shut");
  await stepTo(keys, 2);
  const taken = await board(keys, 2, 4);
  assert.ok(!taken.holds(1, 0, "ink") && taken.fill(1, 0) === "floor" && taken.fill(0, 1) === "open");

  const basin = await browser.shown("blizzard-basin");
  assert.ok((await board(basin, 4, 6)).holds(1, 1, "piece"));
  await stepTo(basin, 2);
  const later = await board(basin, 4, 6);
  assert.ok(!later.holds(1, 1, "piece") && !later.holds(1, 1, "ink") && later.at(1.9, 3.1) === "hazard");
});

test("a sliding puzzle shows its tiles and its gap", async () => {
  const page = await browser.shown("eight-puzzle");
  const tiles = async () => (await board(page, 3, 3)).fills({ piece: "T", floor: "." });
  assert.deepEqual(await tiles(), ["TTT", ".TT", "TTT"]);
  await press(page, "End");
  assert.deepEqual(await tiles(), ["TTT", "TTT", "TT."]);
});

test("a step round a torus does not cross the picture", async () => {
  const page = await browser.shown('grid """\n.....\n"""\ngrid wraps\nstart at (0, 1)\nmove orthogonal\ngoal (0, 4)\n');
  const torus = await board(page, 1, 5);
  assert.deepEqual([torus.at(0.5, 0.1), torus.at(0.5, 4.75)], ["ahead", "ahead"]);
  assert.ok(!torus.holds(0, 2, "ahead") && !torus.holds(0, 3, "ahead"));
});

test("with no route, the wall in the way is shut and the blocked move is marked", async () => {
  const page = await browser.shown("vanishing-stones", "1\n1 5 2\nY.##G\n");
  const why = await board(page, 1, 5);
  assert.deepEqual(why.fills(LETTERS), ["~~~S?"]);
  assert.equal(why.at(0.5, 2.94), "danger");
  assert.ok(!why.holds(0, 1, "danger"));
  assert.match(await page.locator(".notes").textContent(), /from \(0, 2\) to \(0, 3\) with t = 3, k = 2/);
});

test("a large maze with no route has its walls, and can be zoomed", async () => {
  const row = `${".".repeat(49)}##${".".repeat(49)}`;
  const rows = [`Y${row.slice(1)}`, ...Array(98).fill(row), `${row.slice(0, -1)}G`];
  const page = await browser.shown("vanishing-stones", `1\n100 100 2\n${rows.join("\n")}\n`);
  const whole = await board(page, 100, 100);
  assert.ok(whole.area("shut") > 0 && whole.area("expanded") > 20 * whole.area("shut"));
  await press(page, "Zoom in");
  await press(page, "Zoom in");
  assert.ok((await board(page, 100, 100)).area("shut") > 2 * whole.area("shut"));
  await press(page, "Fit");
  assert.equal((await board(page, 100, 100)).base64, whole.base64);
});

test("with no grid, the steps are a table", async () => {
  const page = await browser.shown("water-jugs");
  await page.keyboard.press("End");
  assert.equal(await page.locator("canvas:visible").count(), 0);
  assert.deepEqual(await page.locator("[aria-current] td").allTextContents(), ["6", "pour(1)", "[3, 4]"]);
});

test("the board is sharp, fills its window, and fits a phone", async () => {
  assert.ok((await board(await browser.shown("first-maze"), 6, 6)).unit * 6 > 0.7 * 800);
  const phone = await browser.shown("first-maze", "", PHONE);
  assert.ok((await board(phone, 6, 6)).unit * 6 > 0.75 * 390 * PHONE.deviceScaleFactor);
  assert.ok(await phone.evaluate(() => document.documentElement.scrollWidth <= 390));
});

test("stepping pauses playback, and Back restores a page that agrees with itself", async () => {
  const page = await browser.shown("first-maze");
  await press(page, "Play");
  await shownPart(page, ".clock").filter({ hasNotText: "t = 0" }).waitFor();
  await page.keyboard.press("ArrowRight");
  const paused = await clock(page);
  await page.waitForTimeout(1100);
  assert.equal(await clock(page), paused);
  await page.goto("about:blank");
  await page.goBack();
  const step = await shownPart(page, "[type=range]").inputValue();
  assert.equal(await clock(page), `t = ${step}`);
  assert.equal(await shownPart(page, ".play").textContent(), "Play");
});

test("text from a spec stays text", async () => {
  const said = "</script><img src=x onerror=alert(1)>";
  const spec = `grid """\n<&>\n"""\nstart at (0, 0)\nmove go { pos += right; says "${said}" }\ngoal (0, 2)\n`;
  const page = await browser.shown(spec);
  await press(page, "Next");
  assert.equal(await shownPart(page, ".status").textContent(), `${said}, at (0, 1)`);
  assert.equal(await page.locator("img").count(), 0);
});
