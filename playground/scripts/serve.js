// Serves site/ to this machine alone.
import { context } from "esbuild";
import { at } from "./paths.js";

const server = await context({});
const { port } = await server.serve({ servedir: at("site"), host: "127.0.0.1" });
console.log(`The playground is at http://127.0.0.1:${port}/`);
