// The parts of index.html that the scripts fill in.

function find<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no ${id}`);
  return element;
}

export const page = {
  menu: find("menu", HTMLSelectElement),
  discard: find("discard", HTMLButtonElement),
  share: find("share", HTMLButtonElement),
  fold: find("fold", HTMLButtonElement),
  source: find("source", HTMLElement),
  notice: find("notice", HTMLElement),
  editor: find("editor", HTMLElement),
  format: find("format", HTMLButtonElement),
  remarks: find("remarks", HTMLElement),
  inputPart: find("input-part", HTMLElement),
  input: find("input", HTMLTextAreaElement),
  examples: find("examples", HTMLElement),
  params: find("params", HTMLElement),
  run: find("run", HTMLButtonElement),
  stop: find("stop", HTMLButtonElement),
  casePart: find("case-part", HTMLElement),
  case: find("case", HTMLInputElement),
  results: find("results", HTMLElement),
  answer: find("answer", HTMLElement),
  messages: find("messages", HTMLElement),
  picture: find("picture", HTMLElement),
  stale: find("stale", HTMLElement),
};
