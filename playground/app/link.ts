// A draft in a link. It stands after the `#`, which a browser never sends to a server.

import { type Draft, parseDraft } from "./draft";

export const LINK_PREFIX = "#share=";
/** A short link can unpack to far more than a page can hold. */
const MOST_BYTES = 4 << 20;

export async function linkTo(draft: Draft): Promise<string> {
  const json = new Blob([JSON.stringify(draft)]);
  if (json.size > MOST_BYTES) throw new Error("The spec and the input are too long for a link.");
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const url = new URL(location.href);
  url.hash = LINK_PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return url.href;
}

/** Throws if the link is damaged or cut short, which its checksum shows. */
export async function draftIn(hash: string): Promise<Draft> {
  const base64 = hash.slice(LINK_PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
  const packed = new Blob([Uint8Array.from(atob(base64), (sign) => sign.charCodeAt(0))]);
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream): void {
      size += chunk.length;
      if (size > MOST_BYTES) throw new Error("too long");
      stream.enqueue(chunk);
    },
  });
  const unpacked = packed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
  return parseDraft(await new Response(unpacked).text());
}
