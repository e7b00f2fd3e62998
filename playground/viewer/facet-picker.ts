// Where a state is more than a cell, picks the phase or the variables' values whose states are drawn.

import { make, option, select } from "./dom";
import type { Text } from "./film";
import type { SearchNode, Timeline } from "./timeline";

const ANY = "any";
const AS_NOW = "now";
const MOST_LISTED = 100;

export class FacetPicker {
  readonly element = make("div", { class: "facets" });
  private pickers: HTMLSelectElement[] = [];

  constructor(private readonly onChange: () => void) {}

  setTimeline({ search, nodes }: Timeline, hasCells: boolean): void {
    const order = new Intl.Collator("en", { numeric: true });
    const facets = hasCells ? search.facets : [];
    this.pickers = facets.map((_, index) => {
      const values = [...new Set(nodes.map((node) => node.facets[index]))].slice(0, MOST_LISTED);
      values.sort((a, b) => order.compare(search.texts[a], search.texts[b]));
      const picker = select(this.onChange);
      picker.append(option(ANY, "any"), option(AS_NOW, "as in the present state"));
      picker.append(...values.map((value) => option(value, search.texts[value])));
      return picker;
    });
    const labels = facets.map(({ name }, index) => make("label", {}, `${name} `, this.pickers[index]));
    this.element.replaceChildren(make("span", {}, "Draw states with"), ...labels);
    this.element.hidden = facets.length === 0;
  }

  /** Says whether a node is one of those picked. */
  filter(current: SearchNode | null): (node: SearchNode) => boolean {
    const wanted: [facet: number, value: Text][] = [];
    this.pickers.forEach(({ value }, facet) => {
      if (value === AS_NOW && current) wanted.push([facet, current.facets[facet]]);
      else if (value !== AS_NOW && value !== ANY) wanted.push([facet, Number(value)]);
    });
    return (node) => wanted.every(([facet, value]) => node.facets[facet] === value);
  }
}
