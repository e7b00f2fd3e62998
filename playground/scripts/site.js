// Puts the whole site in site/, from the sources and the module in built/.
import { copyFileSync, mkdirSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { at } from "./paths.js";

const specs = readdirSync(at("../problems")).filter((file) => file.endsWith(".maze"));
const problems = specs.map((file) => [file.replace(/\.maze$/, ""), readFileSync(at(`../problems/${file}`), "utf8")]);

rmSync(at("site"), { recursive: true, force: true });
mkdirSync(at("site"));
await build({
  entryPoints: [at("app/main.ts"), at("app/worker.ts")],
  outdir: at("site"),
  bundle: true,
  minify: true,
  target: "es2022",
  define: { PROBLEMS: JSON.stringify(Object.fromEntries(problems)) },
});
copyFileSync(at("app/index.html"), at("site/index.html"));
copyFileSync(at("built/mazec_bg.wasm"), at("site/mazec.wasm"));
