// Drives the replay page in Chromium. It needs a release build, and `chromium` on the path.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const mazec = fileURLToPath(new URL("../../target/release/mazec", import.meta.url));

test("the slider, the keys and the overlay change the page, with no network use", async (context) => {
  const file = join(mkdtempSync(join(tmpdir(), "mazec-")), "route.html");
  execFileSync(mazec, ["show", "first-maze", "-o", file]);
  const browser = await chromium.launch({ executablePath: execFileSync("which", ["chromium"]).toString().trim() });
  context.after(() => browser.close());
  const [page, surprises] = [await browser.newPage(), []];
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("request", (request) => request.url().startsWith("file:") || surprises.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  const picture = () => page.locator("#maze").evaluate((canvas) => canvas.toDataURL());
  const status = () => page.locator("#status").textContent();

  const first = await picture();
  assert.equal(await status(), "t = 0, start, at (0, 3)");
  await page.locator("#time").fill("3");
  assert.equal(await status(), "t = 3, down, at (2, 2)");
  assert.notEqual(await picture(), first);
  await page.keyboard.press("ArrowRight");
  assert.equal(await status(), "t = 4, down, at (3, 2)");
  await page.keyboard.press("Space");
  await page.locator("#status", { hasText: "t = 7" }).waitFor();
  await page.keyboard.press("Home");
  await page.locator("#visited").check();
  assert.notEqual(await picture(), first);
  assert.deepEqual(surprises, []);
});
