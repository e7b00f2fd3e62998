// The editor of the spec. Its colours, diagnostics, repairs and hints all come from the library.

import { type CompletionContext, type CompletionResult, autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  type Tooltip,
  hoverTooltip,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { make, prose } from "../viewer/dom";
import type { Library } from "./library";
import type { Remark, Review } from "./protocol";

const setColours = StateEffect.define<DecorationSet>();

/** Until the library has seen an edit, the old colours move along with the text. */
const colours = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, change) => change.effects.find((effect) => effect.is(setColours))?.value ?? marks.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  private readonly view: EditorView;
  private completions: Review["completions"] = [];
  private isBeingSet = false;

  /** `onEdit` is called for the user's own edits. */
  constructor(
    parent: HTMLElement,
    private readonly library: Library,
    private readonly onEdit: (text: string) => void,
  ) {
    this.view = new EditorView({ parent });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Another spec, with no history. */
  open(text: string): void {
    this.view.setState(EditorState.create({ doc: text, extensions: this.extensions() }));
  }

  /** An edit that can be undone. It touches only what differs, so the cursor stays. */
  replace(text: string): void {
    const old = this.text;
    let [from, kept] = [0, 0];
    const shorter = Math.min(old.length, text.length);
    while (from < shorter && old[from] === text[from]) from++;
    while (kept < shorter - from && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
    this.isBeingSet = true;
    this.view.dispatch({ changes: { from, to: old.length - kept, insert: text.slice(from, text.length - kept) } });
    this.isBeingSet = false;
  }

  goTo(from: number): void {
    this.view.dispatch({ selection: { anchor: Math.min(from, this.text.length) }, scrollIntoView: true });
    this.view.focus();
  }

  lineAt(offset: number): number {
    return this.view.state.doc.lineAt(offset).number;
  }

  /** Does nothing if the spec has changed since `text`, for which the repair was made. */
  repair({ repair }: Remark, text: string): void {
    if (!repair || text !== this.text) return;
    this.view.dispatch({ changes: { from: repair.from, to: repair.to, insert: repair.text } });
    this.goTo(repair.from + repair.text.length);
  }

  /** The review must be of the present text. */
  showReview(review: Review): void {
    const { text } = this;
    this.completions = review.completions;
    const spans = review.colours.filter(([from, to]) => from < to);
    const marks = spans.map(([from, to, colour]) => Decoration.mark({ class: `maze-${colour}` }).range(from, to));
    const diagnostics = review.diagnostics.map((remark): Diagnostic => {
      const { from, to, severity, message, code, repair } = remark;
      const actions = repair ? [{ name: repair.title, apply: () => this.repair(remark, text) }] : [];
      return { from, to, severity, message, source: code, actions };
    });
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics), { effects: setColours.of(Decoration.set(marks)) });
  }

  private extensions(): Extension {
    return [
      lineNumbers(),
      EditorView.lineWrapping,
      history(),
      bracketMatching(),
      lintGutter(),
      colours,
      hoverTooltip((_, offset) => this.hover(offset)),
      autocompletion({ override: [(context) => this.complete(context)], activateOnTyping: false }),
      // Tab is left alone, so that it moves on to the next control.
      keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap, ...lintKeymap]),
      EditorState.languageData.of(() => [{ commentTokens: { line: "//" } }]),
      EditorView.contentAttributes.of({ "aria-label": "The spec", tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && !this.isBeingSet && this.onEdit(this.text)),
    ];
  }

  private async hover(offset: number): Promise<Tooltip | null> {
    const hover = await this.library.ask("hover", { spec: this.text, offset }).catch(() => null);
    if (!hover) return null;
    const dom = make("div", { class: "hover" }, ...hover.paragraphs.map((text) => make("p", {}, ...prose(text))));
    return { pos: hover.from, end: hover.to, above: true, create: () => ({ dom }) };
  }

  private complete(context: CompletionContext): CompletionResult {
    const options = this.completions.map(([label, type, info]) => ({ label, type, info: info || undefined }));
    return { from: context.matchBefore(/\w*/)?.from ?? context.pos, options, validFor: /^\w*$/ };
  }
}
