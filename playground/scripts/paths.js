import { fileURLToPath } from "node:url";

/** @param {string} path From the playground's folder. */
export const at = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
