// Watching a search.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { DESKTOP, openMode, press, shownPart, startBrowser, stepTo } from "./browser.js";
import { board } from "./pixels.js";

const browser = await startBrowser();
after(() => browser.close());

const LETTERS = { floor: ".", wall: "#", expanded: "e", waiting: "w", backtracked: "b" };
const maze = (rows, rules = "") =>
  `grid """\n${rows.join("\n")}\n"""\ntiles { floor '.', wall '#', you 'S', exit 'G' }\n` +
  `start at you\nmove orthogonal\nwall impassable\ngoal exit\n${rules}\n`;
const story = (page, nth = 0) => shownPart(page, ".story").nth(nth).textContent();
const listed = (page, nth = 0) => shownPart(page, ".frontier").nth(nth).locator("li").allTextContents();
const counts = (page) => shownPart(page, ".counts").allTextContents();

test("breadth first beside depth first: the queue, the stack and backtracking", async () => {
  const page = await browser.shown(maze(["..S..", "##.##", "....G"], "output solvable"));
  await openMode(page, "Compare");
  await stepTo(page, 3);
  assert.deepEqual((await board(page, 3, 5, 0)).fills(LETTERS), ["weeew", "##w##", "....?"]);
  assert.deepEqual(await listed(page, 0), ["(1, 2), t = 1", "(0, 0), t = 2", "(0, 4), t = 2"]);
  assert.deepEqual((await board(page, 3, 5, 1)).fills(LETTERS), ["eeew.", "##w##", "....?"]);
  assert.deepEqual(await listed(page, 1), ["(0, 0), t = 2", "(0, 1), t = 1", "(0, 2), t = 0"]);
  assert.match(await story(page, 1), /down is refused by wall impassable \(line 9\)/);

  const before = await board(page, 3, 5, 1);
  await press(page, "Next");
  assert.match(await story(page, 1), /^Backtracks 2 moves, and expands \(0, 3\)/);
  assert.deepEqual((await board(page, 3, 5, 1)).fills(LETTERS), ["bbeew", "##w##", "....?"]);
  await press(page, "Back");
  assert.equal((await board(page, 3, 5, 1)).base64, before.base64);
});

test("parity on beside parity off, with the cut in words", async () => {
  const rules = "no revisits\narrive exactly at 7\nsearch dfs\nprune parity\noutput solvable";
  const page = await browser.shown(maze(["S..", "...", "..G"], rules));
  await openMode(page, "Compare");
  assert.match(
    await story(page, 0),
    /cut by parity, since every way to the goal takes an even number of ticks, with 7/,
  );
  await press(page, "End");
  const [on, off] = await counts(page);
  assert.equal(on, "0 expanded0 waiting1 cut by parity");
  assert.ok(parseInt(off) > 40, off);
  const cut = await board(page, 3, 3, 0);
  assert.ok(cut.holds(0, 0, "danger") && cut.fill(1, 1) === "floor");
  assert.equal((await board(page, 3, 3, 1)).fill(0, 2), "backtracked");
});

test("a depth-first search that has proved its route best ends on that route", async () => {
  const page = await browser.shown(maze(["...", "S.G", "..."], "search dfs"));
  await openMode(page, "Search");
  await press(page, "End");
  assert.match(await story(page), /^It finds a route.*No better route is left than the one to \(1, 2\), t = 2/);
  assert.equal((await board(page, 3, 3)).centre(1, 2), "walker");
  assert.deepEqual(await listed(page), []);
});

test("dominance is shown, with the state that is better", async () => {
  const page = await browser.shown("wall-breaker", "1\n2 4 1\n0 0 0 1\n1 0 1 0\n");
  await openMode(page, "Search");
  await stepTo(page, 3);
  assert.match(await story(page), /\(0, 0\), t = 2, breaks = 0: dominated by \(0, 0\), t = 0, breaks = 1/);
  assert.ok((await board(page, 2, 4)).holds(0, 0, "danger"));
});

test("the keys or the phase to look at can be picked", async () => {
  const keys = await browser.shown("keys-and-doors", "2 5 30\n@.A.^\na****\n");
  await openMode(keys, "Search");
  await press(keys, "End");
  await keys.getByLabel("keys").first().selectOption({ label: "{}" });
  assert.deepEqual((await board(keys, 2, 5)).fills({ ...LETTERS, shut: "S" }), ["eeS.?", "?####"]);
  await keys.getByLabel("keys").first().selectOption({ label: "{'a'}" });
  assert.equal((await board(keys, 2, 5)).fills(LETTERS)[0].slice(0, 4), "eeee");

  const stones = await browser.shown("vanishing-stones", "1\n1 6 2\nY.#.#G\n");
  await openMode(stones, "Search");
  await press(stones, "End");
  await stones.getByLabel("t % 2").first().selectOption({ label: "0" });

  assert.equal((await board(stones, 1, 6)).fills(LETTERS)[0].slice(0, 5), "e.e.e");
});

/** Plays for two seconds, and counts how often the picture as a whole turned darker or lighter. */
async function flashes(page, speed) {
  await shownPart(page, "[aria-label=Speed]").selectOption(String(speed));
  await press(page, "Play");
  return shownPart(page, "canvas").evaluate(async (canvas) => {
    const small = new OffscreenCanvas(64, 64).getContext("2d", { willReadFrequently: true });
    let [changes, before] = [0, null];
    for (const end = performance.now() + 2000; performance.now() < end;) {
      await new Promise(requestAnimationFrame);
      small.clearRect(0, 0, 64, 64);
      small.drawImage(canvas, 0, 0, 64, 64);
      const light = small.getImageData(0, 0, 64, 64).data.reduce((sum, byte) => sum + byte) / (64 * 64 * 4 * 255);
      if (before !== null && Math.abs(light - before) > 0.01) changes++;
      before = light;
    }
    return changes / 2;
  });
}

test("large stones do not flash at any speed, and reduced motion is slow", async () => {
  const rows = Array.from({ length: 100 }, (_, row) => (row % 2 ? ".#" : "#.").repeat(50));
  const input = `1\n100 100 2\nY${rows.join("\n").slice(1, -1)}G\n`;
  const page = await browser.shown("vanishing-stones", input);
  const slow = await flashes(page, 2);
  assert.ok(slow >= 1 && slow <= 3, `at a safe speed the walls are drawn as they are, not ${slow}`);
  for (const speed of [5, 10, 30]) {
    await press(page, "Start");
    assert.ok((await flashes(page, speed)) <= 3, `at ${speed} a second`);
  }
  await stepTo(page, 1);

  assert.ok((await board(page, 100, 100)).area("shut") > 10_000, "a pause shows the walls again");

  const calm = await browser.shown("vanishing-stones", input, { ...DESKTOP, reducedMotion: "reduce" });
  assert.equal(await shownPart(calm, "[aria-label=Speed]").inputValue(), "1");
});
