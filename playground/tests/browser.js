// Chromium, the built site on a port of its own, and the release build of mazec.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { context } from "esbuild";
import { chromium } from "playwright-core";
import { at } from "../scripts/paths.js";

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };

export const mazec = (words, input = "") =>
  execFileSync(at("../target/release/mazec"), words, { input, encoding: "utf8", stdio: "pipe" });

export async function startBrowser() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  const server = await context({ logLevel: "silent" });
  const { port } = await server.serve({ servedir: at("site"), host: "127.0.0.1", port: 0 });
  const folder = mkdtempSync(join(tmpdir(), "mazec-"));
  const site = `http://127.0.0.1:${port}/`;
  const surprises = [];
  let files = 0;

  /** A page with storage of its own. Its errors, and its requests to anywhere else, fail the run. */
  async function open(url, options = DESKTOP) {
    const session = await browser.newContext({ ...options, permissions: ["clipboard-read", "clipboard-write"] });
    session.setDefaultTimeout(60_000);
    session.on("weberror", (error) => surprises.push(error.error().stack));
    session.on("request", (request) => {
      if (request.url() !== url && !request.url().startsWith(site)) surprises.push(request.url());
    });
    const page = await session.newPage();
    await page.goto(url);
    return page;
  }

  return {
    site,
    async playground(hash = "", options = DESKTOP) {
      return settled(await open(site + hash, options));
    },
    /** What `mazec show` writes for a bundled problem's name, or for the text of a spec. */
    async shown(spec, input = "", options = DESKTOP) {
      const [specFile, pageFile] = ["maze", "html"].map((ending) => join(folder, `page-${files}.${ending}`));
      files++;
      writeFileSync(specFile, spec);
      mazec(["show", spec.includes("\n") ? specFile : spec, "-o", pageFile], input);
      return open(pathToFileURL(pageFile).href, options);
    },
    async close() {
      await browser.close();
      await server.dispose();
      rmSync(folder, { recursive: true });
      assert.deepEqual(surprises, []);
    },
  };
}

/** Waits until the playground has shown all that it is going to. */
export async function settled(page) {
  await page.locator('#results[aria-busy="false"]').waitFor();
  return page;
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** Opens a mode of the viewer, and waits for its searches. */
export async function openMode(page, name) {
  await press(page, name);
  await page.getByText("Searching…").filter({ visible: true }).first().waitFor({ state: "detached" });
  await drawn(page);
}

export const drawn = (page) =>
  page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));

/** In the mode that is open. */
export const shownPart = (page, selector) => page.locator(`.mode:not([hidden]) ${selector}`);

export const stepTo = (page, step) => shownPart(page, "[type=range]").fill(String(step));
