// Bundles the viewer for `mazec show`, which must build with Rust alone. With --check, fails if the bundle is stale.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { at } from "./paths.js";

const banner = "/* Built from playground/viewer by `npm run viewer`. */";
const { outputFiles } = await build({
  entryPoints: [at("viewer/page.ts")],
  outdir: at("../src/view/built"),
  bundle: true,
  minify: true,
  target: "es2022",
  banner: { js: banner, css: banner },
  write: false,
});
for (const { path, text } of outputFiles) {
  if (!process.argv.includes("--check")) {
    writeFileSync(path, text);
  } else if (readFileSync(path, "utf8") !== text) {
    console.error(`${path} is out of date; run \`npm run viewer\``);
    process.exitCode = 1;
  }
}
