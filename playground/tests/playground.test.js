// The playground, as a user drives it.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import axe from "axe-core";
import { at } from "../scripts/paths.js";
import { DESKTOP, PHONE, drawn, mazec, openMode, press, settled, shownPart, startBrowser } from "./browser.js";
import { board } from "./pixels.js";

const browser = await startBrowser();
after(() => browser.close());

const answer = async (page) => (await settled(page)).locator("#answer").textContent();
const editor = (page) => page.getByRole("textbox", { name: "The spec" });
const specOf = async (page) => (await page.locator(".cm-line").allTextContents()).join("\n");
const RUNAWAY = "output sum(a in 1..1000000, b in 1..1000000: a * b % 7)";

async function write(page, spec) {
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(spec);
  // The editor may take a frame to read what was typed.
  await drawn(page);
}

async function paint(page, shape, brush, from, to = from) {
  await page.getByRole("button", { name: brush }).click();
  const cells = await board(page, ...shape);
  await page.mouse.move(...cells.point(...from));
  await page.mouse.down();
  await page.mouse.move(...cells.point(...to));
  await page.mouse.up();
  await page.getByText(new RegExp(`at \\(${to.join(", ")}\\)\\.$|must have`)).waitFor();
  await settled(page);
}

test("the site is under 1.5 MB compressed", () => {
  const sizes = readdirSync(at("site")).map((file) => gzipSync(readFileSync(at(`site/${file}`))).length);
  assert.ok(sizes.reduce((sum, size) => sum + size) < 1_500_000, sizes.join(" + "));
});

test("every bundled example is answered as on the command line, and can be drawn", async () => {
  const page = await browser.playground();
  const names = mazec(["problems"])
    .trim()
    .split("\n")
    .map((line) => line.split(/\s/)[0]);
  assert.deepEqual((await page.locator("#menu option").allTextContents()).toSorted(), names.toSorted());
  for (const name of names) {
    await page.selectOption("#menu", `#problem=${name}`);
    await page.getByText(mazec(["problems", name]).split("\n")[0]).waitFor();
    await page.locator(".maze-comment").first().waitFor();
    const examples = page.locator("#examples button");
    // The page opens on the last example.
    for (let left = Math.max(1, await examples.count()); left > 0; left--) {
      const input = await page.locator("#input").inputValue();
      assert.equal(await answer(page), mazec(["run", name], input), name);
      assert.equal(await page.locator("#stale").textContent(), "", name);
      if (left > 1) await examples.nth(left - 2).click();
    }
  }
});

test("it opens on a solved maze, and a slider changes the answer and the picture", async () => {
  const page = await browser.playground();
  assert.match(await answer(page), /^time 7,/);
  const before = await board(page, 6, 6);
  assert.equal(before.centre(0, 3), "walker");
  await page.getByRole("slider", { name: "k" }).fill("1");
  assert.equal(await answer(page), mazec(["run", "first-maze", "--set", "k=1"]));
  assert.deepEqual([before.centre(2, 3), (await board(page, 6, 6)).centre(2, 3)], ["floor", "ahead"]);
});

test("painting edits the spec's grid, moves a tile that occurs once, and can be undone", async () => {
  const page = await browser.playground();
  await openMode(page, "Paint");
  await paint(page, [6, 6], "Y you", [4, 5]);
  await paint(page, [6, 6], "# wall", [0, 0], [0, 2]);
  assert.match(await specOf(page), /###\.\.\.\n.*\n.*\n.*\n {2}\.\.\.#\.Y\n/);
  assert.match(await answer(page), /^time 3,/);
  assert.equal((await board(page, 6, 6)).fill(0, 1), "open");
  await paint(page, [6, 6], "# wall", [5, 3]);
  assert.match(await shownPart(page, ".hint").textContent(), /must have friend/);
  await editor(page).press("ControlOrMeta+z");
  assert.doesNotMatch(await specOf(page), /###/);
});

test("painting keeps the form of the input, and works by keyboard", async () => {
  const forms = [
    ["escape-the-fire", "grid = [[0,0,0],[0,0,0],[1,0,0]]", "2 wall", "grid = [[0,0,0],[0,0,2],[1,0,0]]"],
    ["dragon-maze", "1\n2 3\n0 0 1 1\n10 1 1\n11 1 100\n", "-1 wall", "1\n2 3\n0 0 1 1\n10 1 1\n11 1 -1\n"],
    ["sokoban", "; one\n#####\n#\n#+$ #\n#####\n", "# wall", "; one\n#####\n# #\n#+$ #\n#####\n"],
    ["sokoban", "#####\n#+  #\n# $ #\n#####\n", "@ keeper", "#####\n#.@ #\n# $ #\n#####\n"],
  ];
  for (const [name, input, brush, painted] of forms) {
    const page = await browser.playground(`#problem=${name}`);
    await page.locator("#input").fill(input);
    await openMode(await settled(page), "Paint");
    await page.getByRole("button", { name: brush }).click();
    for (const key of ["ArrowDown", "ArrowRight", "ArrowRight", "Space"])
      await page.getByRole("application").press(key);
    await page.getByText("Painted").waitFor();
    assert.equal(await page.locator("#input").inputValue(), painted);
  }
});

test("the maze is walked by keyboard under its rules", async () => {
  const page = await browser.playground();
  await press(page, "Walk");
  await page.keyboard.press("ArrowDown");
  await page.getByText("down is refused by wall passable when t % k == 0").waitFor();
  await press(page, "Restart");
  await page.keyboard.press("Space");
  await page.getByText("No move waits").waitFor();
  await page.keyboard.press("h");
  await page.getByText("Try left").waitFor();
  for (const key of ["Left", "Left"]) await page.keyboard.press(`Arrow${key}`);
  await page.keyboard.press("u");
  for (const key of ["Down", "Down", "Down", "Down", "Right", "Down"]) await page.keyboard.press(`Arrow${key}`);
  await page.getByText("You reached the goal: time 7").waitFor();
  assert.equal((await board(page, 6, 6)).centre(5, 3), "walker");
});

test("the editor colours, explains, repairs and formats", async () => {
  const page = await browser.playground();
  await write(page, "// 😀 é\ngrid 1 by 3\nstart at (0,0)\nmove   orthogonl\ngoal (0, 2)\n");
  assert.equal(await page.locator(".cm-lintRange-error").textContent(), "orthogonl");
  assert.equal(await page.locator(".maze-keyword").first().textContent(), "grid");
  assert.match(await (await settled(page)).locator("#messages").textContent(), /^error\[unknown-name\]/);
  await press(page, "Replace orthogonl with orthogonal");
  assert.equal(await answer(page), "time 2, 2 moves\nright right\n");
  await press(page, "Format");
  await page.getByText("start at (0, 0)").waitFor();
  await page.locator(".maze-keyword", { hasText: "goal" }).hover();
  await page.getByText("A route ends at its first goal state").waitFor();
});

test("a runaway spec leaves the page alive, and a stopped run says unknown", async () => {
  const page = await browser.playground();
  await write(page, RUNAWAY);
  await page.getByText("running…").waitFor();
  await page.locator(".maze-keyword", { hasText: "output" }).hover();
  await page.getByText("Prints one line for each case").waitFor();
  await press(page, "Stop");
  assert.equal(await answer(page), "unknown: the run was stopped");
  assert.match(await page.locator("#stale").textContent(), /of an earlier run/);
  await write(page, "output 6 * 7");
  assert.equal(await answer(page), "42\n");
});

test("a spec that outgrows the memory is unknown, and the next one runs", async () => {
  const page = await browser.playground();
  await write(
    page,
    "state a[4000] in 0..1000000 = 0\nmove up(i in 0..99) { a[i] += 1 }\ngoal when a[0] < 0\noutput solvable",
  );
  assert.match(await answer(page), /^unknown: /);
  await write(page, "output 6 * 7");
  assert.equal(await answer(page), "42\n");
});

test("a reload keeps the work, and a link carries it without overwriting other work", async () => {
  const hostile = "<img src=x onerror=alert(1)>";
  const sender = await browser.playground("#problem=water-jugs");
  await write(sender, `input { read name: word }\nparam n = 1\noutput "${hostile} {name} {n}"`);
  await sender.locator("#input").fill("<b>迷宫</b>");
  await sender.getByRole("slider", { name: "n" }).fill("4");
  await sender.reload();
  assert.equal(await answer(sender), `${hostile} <b>迷宫</b> 4\n`);
  await press(sender, "Copy link");
  await sender.getByText("The link is copied").waitFor();
  const link = await sender.evaluate(() => navigator.clipboard.readText());

  const page = await browser.playground();
  await write(page, 'output "mine"');
  await page.goto(link);
  await page.locator("#answer", { hasText: `${hostile} <b>迷宫</b> 4` }).waitFor();
  assert.equal(await page.locator("main img, #answer b").count(), 0);
  await write(page, 'output "theirs, edited"');
  await page.reload();
  assert.equal(await answer(page), "theirs, edited\n");
  await page.selectOption("#menu", await page.locator("option", { hasText: "first-maze," }).getAttribute("value"));
  await page.locator("#answer", { hasText: "mine" }).waitFor();

  await page.goto(link.slice(0, -9));
  await page.getByText("That link is damaged").waitFor();
  assert.equal(await page.locator('optgroup[label="Your drafts"] option').count(), 2);
});

test("no view breaks a rule of accessibility or a phone's width, in either theme", async () => {
  for (const options of [DESKTOP, { ...PHONE, colorScheme: "dark" }]) {
    const page = await browser.playground("#problem=keys-and-doors", options);
    await page.evaluate(axe.source);
    for (const mode of ["Route", "Search", "Compare", "Paint", "Walk"]) {
      await openMode(page, mode);
      const { violations } = await page.evaluate(() => window.axe.run());
      assert.deepEqual(
        violations.map(({ id, nodes }) => `${mode}: ${id}: ${nodes[0].html}`),
        [],
      );
      assert.ok(await page.evaluate((width) => document.documentElement.scrollWidth <= width, options.viewport.width));
    }
  }
});
