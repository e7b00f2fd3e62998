// Ties the editor, the input and the sliders to the draft, and the draft to its results.

import { button } from "../viewer/dom";
import type { Cell } from "../viewer/film";
import { Desk } from "./desk";
import type { Draft } from "./draft";
import { Editor } from "./editor";
import { page } from "./elements";
import { Library, messageOf } from "./library";
import { linkTo } from "./link";
import { PaintMode } from "./paint-mode";
import { Params } from "./params";
import type { Outline, Work } from "./protocol";
import { remarkItems } from "./remarks";
import { Results } from "./results";
import { WalkMode } from "./walk-mode";

/** In milliseconds. */
const PAUSE_IN_TYPING = 300;
const PAUSE_IN_SLIDING = 30;
const EDITOR_PATIENCE = 15_000;

export class Playground {
  /** It answers the editor, so that typing goes on while a search runs. */
  private readonly assistant: Library;
  private readonly editor: Editor;
  private readonly desk: Desk;
  private readonly params = new Params(page.params, (name, value) => this.setParam(name, value));
  private readonly results: Results;
  private runTimer = 0;
  private isReviewing = false;
  /** Each stroke edits the text that the one before it left. */
  private strokes: Promise<void> = Promise.resolve();

  constructor(module: WebAssembly.Module) {
    const solver = new Library(module);
    this.assistant = new Library(module, EDITOR_PATIENCE);
    this.editor = new Editor(page.editor, this.assistant, (spec) => this.change({ spec }, PAUSE_IN_TYPING));
    const paint = new PaintMode((cells, value) => this.paint(cells, value));
    const walk = new WalkMode((seed, actions) =>
      solver.ask("walk", { work: this.results.drawn ?? this.work, seed, actions }),
    );
    this.results = new Results(solver, [paint, walk], (brushes) => paint.setBrushes(brushes));
    this.desk = new Desk(page.menu, page.discard, this.assistant, {
      onOpen: (draft) => this.open(draft),
      onNotice: (text) => (page.notice.textContent = text),
    });
    page.input.addEventListener("input", () => this.change({ input: page.input.value }, PAUSE_IN_TYPING));
    page.case.addEventListener("change", () => this.runAfter(0));
    page.run.addEventListener("click", () => this.runAfter(0));
    page.fold.addEventListener("click", () => {
      page.source.hidden = !page.source.hidden;
      page.fold.ariaPressed = String(page.source.hidden);
    });
    page.format.addEventListener("click", () => void this.format());
    page.share.addEventListener("click", () => void this.share());
    document.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.runAfter(0);
    });
  }

  start(): Promise<void> {
    return this.desk.openAddress();
  }

  private get work(): Work {
    const { draft } = this.desk;
    return { ...draft, name: `${draft.name}.maze`, case: Math.max(1, Math.floor(Number(page.case.value)) || 1) };
  }

  private open(draft: Draft): void {
    this.editor.open(draft.spec);
    page.input.value = draft.input;
    page.inputPart.hidden = false;
    page.case.value = "1";
    this.params.forget();
    this.results.clear();
    void this.review();
    this.runAfter(0);
  }

  private change(change: Partial<Draft>, pause: number): void {
    page.notice.textContent = "";
    this.desk.edit(change);
    if (change.spec !== undefined) void this.review();
    this.runAfter(pause);
  }

  private runAfter(pause: number): void {
    clearTimeout(this.runTimer);
    this.results.overtake();
    this.runTimer = window.setTimeout(() => void this.results.run(this.work), pause);
  }

  /** Checks the spec, and again for as long as it changes meanwhile. */
  private async review(): Promise<void> {
    if (this.isReviewing) return;
    this.isReviewing = true;
    for (let reviewed: string | null = null; reviewed !== this.editor.text;) {
      reviewed = this.editor.text;
      const review = await this.assistant.ask("check", { spec: reviewed }).catch(messageOf);
      if (reviewed !== this.editor.text) continue;
      if (typeof review === "string") {
        page.remarks.replaceChildren();
        page.notice.textContent = `The spec was not checked (${review}).`;
        continue;
      }
      this.editor.showReview(review);
      page.remarks.replaceChildren(...remarkItems(review.diagnostics, this.editor));
      if (review.outline) this.showOutline(review.outline);
    }
    this.isReviewing = false;
  }

  private showOutline({ readsInput, examples, params }: Outline): void {
    // A value that is typed into the spec takes over from the slider.
    for (const name of this.params.rewritten(params)) this.setParam(name, null);
    this.params.show(params, this.desk.draft.settings);
    page.inputPart.hidden = !readsInput;
    const use = (input: string): void => {
      page.input.value = input;
      this.change({ input }, 0);
    };
    const several = examples.length > 1 ? examples.slice(0, 5) : [];
    page.examples.replaceChildren(...several.map((input, index) => button(`Example ${index + 1}`, () => use(input))));
  }

  private setParam(name: string, value: string | null): void {
    const others = Object.entries(this.desk.draft.settings).filter(([param]) => param !== name);
    const settings = Object.fromEntries(value === null ? others : [...others, [name, value]]);
    this.change({ settings }, PAUSE_IN_SLIDING);
  }

  private paint(cells: Cell[], value: string): Promise<void> {
    const stroke = this.strokes.then(async () => {
      const { draft } = this.desk;
      const { spec, input } = await this.assistant.ask("paint", { work: this.work, cells, value });
      if (draft !== this.desk.draft) throw new Error("The text changed meanwhile, so nothing was painted.");
      this.editor.replace(spec);
      if (input !== draft.input) page.input.value = input;
      this.change({ spec, input }, 0);
    });
    this.strokes = stroke.catch(() => {});
    return stroke;
  }

  private async format(): Promise<void> {
    const { text } = this.editor;
    const spec = await this.assistant.ask("format", { spec: text }).catch(() => null);
    if (spec === null) page.notice.textContent = "The spec cannot be formatted until its syntax is mended.";
    if (spec === null || spec === text || text !== this.editor.text) return;
    this.editor.replace(spec);
    this.change({ spec }, 0);
  }

  private async share(): Promise<void> {
    try {
      const link = await linkTo(this.desk.draft);
      const isCopied = await navigator.clipboard?.writeText(link).then(
        () => true,
        () => false,
      );
      if (isCopied) page.notice.textContent = "The link is copied. It holds the spec, the input and the sliders.";
      else prompt("Copy this link", link);
    } catch (error) {
      page.notice.textContent = messageOf(error);
    }
  }
}
