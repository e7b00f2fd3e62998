// Runs the library off the page's thread, one request at a time.

import load, { serve } from "../built/mazec";
import type { FromWorker, Message, ToWorker } from "./protocol";

/** A module's memory never shrinks, and counts against the next request's limit. */
const MOST_KEPT_BYTES = 200 << 20;
/** More output than this would make the page slow. */
const MOST_PRINTED_BYTES = 400_000;

const post = (json: string, isSpent = false): void => postMessage({ json, isSpent } satisfies FromWorker);
const say = (message: Message, isSpent = false): void => post(JSON.stringify(message), isSpent);

let printed = 0;

function reportProgress(json: string): void {
  const room = MOST_PRINTED_BYTES - printed;
  printed += json.length;
  if (json.length <= room) return post(json);
  if (room < 0) return;
  const message = JSON.parse(json) as Message;
  const text = "progress" in message ? message.progress.text?.slice(0, room) : undefined;
  say({
    progress: { text, remarks: ["The rest of the output is too long for this page; `mazec run` prints it all."] },
  });
}

// The module calls it by this name.
Object.assign(globalThis, { reportProgress });

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  printed = 0;
  try {
    const { memory } = await load({ module_or_path: data.module });
    post(serve(data.request), memory.buffer.byteLength > MOST_KEPT_BYTES);
  } catch (error) {
    const cause = error instanceof RangeError ? "the spec is nested too deeply" : "it ran out of memory, or failed";
    say({ failure: { text: `the browser stopped it: ${cause}`, isUnknown: true } }, true);
  }
});
