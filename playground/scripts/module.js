// Compiles the library to WebAssembly, and puts it in built/ with its glue.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { at } from "./paths.js";

const TARGET = "wasm32-unknown-unknown";
const folder = at("../target/playground");

/** @type {(program: string, ...words: string[]) => void} */
const run = (program, ...words) => void execFileSync(program, words, { cwd: at("."), stdio: "inherit" });

const library = execFileSync("rustc", ["--print", "target-libdir", "--target", TARGET], { encoding: "utf8" });
if (!existsSync(library.trim())) run("rustup", "target", "add", TARGET);

const flags = ["--locked", "--target-dir", folder];
run("cargo", "build", ...flags, "--release", "--lib", "--target", TARGET);
run("cargo", "run", ...flags, "--example", "glue", `${folder}/${TARGET}/release/mazec_playground.wasm`, at("built"));
