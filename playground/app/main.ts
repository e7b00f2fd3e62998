import "../viewer/viewer.css";
import "./app.css";
import { page } from "./elements";
import { messageOf } from "./library";
import { Playground } from "./playground";

async function start(): Promise<void> {
  const response = await fetch("mazec.wasm");
  await new Playground(await WebAssembly.compile(await response.arrayBuffer())).start();
}

start().catch((error: unknown) => {
  page.notice.textContent = `The playground could not start: ${messageOf(error)}. It must be served over HTTP.`;
});
