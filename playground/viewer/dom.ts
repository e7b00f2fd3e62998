// Elements are only ever built from nodes and text, so nothing from a spec can become markup.

export type Child = Node | string;

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function button(text: string, onClick: () => void, attributes: Record<string, string> = {}): HTMLButtonElement {
  const element = make("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", onClick);
  return element;
}

/** The browser must not refill it on the way back to the page, since nothing would be redrawn to match. */
export function select(onChange: (value: string) => void, attributes: Record<string, string> = {}): HTMLSelectElement {
  const element = make("select", { autocomplete: "off", ...attributes });
  element.addEventListener("change", () => onChange(element.value));
  return element;
}

export const option = (value: string | number, text: string): HTMLOptionElement => new Option(text, String(value));

/** Sets what stands between backquotes as code. */
export function prose(text: string): Child[] {
  return text.split("`").map((part, index) => (index % 2 === 1 ? make("code", {}, part) : part));
}

/** A box that scrolls must be reachable by keyboard. */
export const scrolling = (name: string, className: string, ...children: Child[]): HTMLElement =>
  make("div", { class: `scrolling ${className}`, tabindex: "0", role: "group", "aria-label": name }, ...children);

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Whether a key is the page's to use, and not a control's or the browser's. */
export function isFreeKey(event: KeyboardEvent): boolean {
  if (event.ctrlKey || event.metaKey || event.altKey || !(event.target instanceof Element)) return false;
  if (event.target.matches("input, select, textarea")) return false;
  return !(event.target.matches("button, summary") && [" ", "Enter"].includes(event.key));
}
