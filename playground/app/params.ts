// A slider and a box for each `param`. One that is no plain number has only the box.

import { make } from "../viewer/dom";
import type { Param } from "./protocol";

const LEAST_REACH = 10;

export class Params {
  private shown = "";

  /** `onSet` is given `null` for the spec's own value. */
  constructor(
    private readonly element: HTMLElement,
    private readonly onSet: (name: string, value: string | null) => void,
  ) {}

  /** The controls are rebuilt only if the params have changed, so that one is not taken from under the pointer. */
  show(params: Param[], settings: Record<string, string>): void {
    const description = JSON.stringify(params);
    if (description === this.shown) return;
    this.shown = description;
    this.element.hidden = params.length === 0;
    const setting = ({ name }: Param): string | undefined =>
      Object.hasOwn(settings, name) ? settings[name] : undefined;
    this.element.replaceChildren(...params.map((param) => this.row(param, setting(param))));
  }

  /** The params whose usual value is not what it was when they were last shown. */
  rewritten(params: Param[]): string[] {
    const before = this.shown ? (JSON.parse(this.shown) as Param[]) : [];
    const changed = params.filter(({ name, usual }) => before.some((old) => old.name === name && old.usual !== usual));
    return changed.map(({ name }) => name);
  }

  forget(): void {
    this.shown = "";
    this.element.hidden = true;
  }

  private row({ name, usual, number }: Param, setting: string | undefined): HTMLElement {
    const box = make("input", { type: "text", autocomplete: "off", placeholder: usual, size: "6" });
    const row = make("div", { class: "param" }, make("label", {}, make("code", {}, name), " = ", box));
    const set = (value: string): void => this.onSet(name, ["", usual].includes(value.trim()) ? null : value);
    box.value = setting ?? usual;
    box.addEventListener("input", () => set(box.value));
    if (number === null) return row;

    const reach = Math.max(LEAST_REACH, 2 * Math.abs(number));
    // A number that is 2 or more is often a period or a size, of which 0 is only an error.
    const least = number < 0 ? -reach : Math.min(number >> 1, 1);
    const range = { min: String(least), max: String(reach) };
    const slider = make("input", { type: "range", autocomplete: "off", "aria-label": name, ...range });
    slider.value = setting ?? String(number);
    slider.addEventListener("input", () => set((box.value = slider.value)));
    box.addEventListener("input", () => (slider.value = box.value));
    row.append(slider);
    return row;
  }
}
