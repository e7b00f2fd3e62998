// Which draft is open, and the menu of all that can be. A problem or a link becomes a new draft at its first edit.

import { make, option } from "../viewer/dom";
import type { Draft } from "./draft";
import type { Library } from "./library";
import { LINK_PREFIX, draftIn } from "./link";
import { type Kept, discard, keep, keptDrafts, lastDraft, madeAt } from "./shelf";

/** The bundled specs by name. The build puts them in. */
declare const PROBLEMS: Record<string, string>;

const FIRST_PROBLEM = "first-maze";
const PROBLEM_PREFIX = "#problem=";
const DRAFT_PREFIX = "#draft=";
const UNSAVED = "This browser will not keep your work, so a reload would lose it. Copy a link to keep it.";

export interface DeskListener {
  onOpen(draft: Draft): void;
  onNotice(text: string): void;
}

export class Desk {
  draft: Draft = { name: "", spec: "", input: "", settings: {} };
  /** The open draft as it was last stored; `null` if it is an untouched problem or link. */
  private kept: Kept | null = null;
  private isUnsaved = false;

  constructor(
    private readonly menu: HTMLSelectElement,
    private readonly discardButton: HTMLButtonElement,
    private readonly library: Library,
    private readonly listener: DeskListener,
  ) {
    menu.addEventListener("change", () => this.pick(menu.value));
    discardButton.addEventListener("click", () => this.discard());
    window.addEventListener("hashchange", () => void this.openAddress());
    window.addEventListener("storage", () => this.fillMenu());
    window.addEventListener("beforeunload", (event) => this.isUnsaved && event.preventDefault());
  }

  /** Opens what the address names; with nothing there, the last draft or the first problem. */
  async openAddress(): Promise<void> {
    const { hash } = location;
    const problem = hash.slice(PROBLEM_PREFIX.length);
    const named = keptDrafts().find(({ id }) => address(id) === hash);
    let notice = "";
    if (named) return this.open(named.draft, named);
    if (hash.startsWith(PROBLEM_PREFIX) && Object.hasOwn(PROBLEMS, problem)) return this.openProblem(problem);
    if (hash.startsWith(LINK_PREFIX)) {
      const linked = await draftIn(hash).catch(() => null);
      if (linked) return this.open(linked, null);
      notice = "That link is damaged or cut short, so it was not opened.";
    } else if (hash.startsWith(DRAFT_PREFIX)) {
      notice = "That address names a draft that this browser does not have. To share one, use Copy link.";
    } else if (hash.startsWith(PROBLEM_PREFIX)) {
      notice = "There is no such problem.";
    }
    const last = lastDraft();
    history.replaceState(null, "", last ? address(last.id) : PROBLEM_PREFIX + FIRST_PROBLEM);
    if (last) this.open(last.draft, last);
    else await this.openProblem(FIRST_PROBLEM);
    this.listener.onNotice(notice);
  }

  /** Stores the change at once. */
  edit(change: Partial<Draft>): void {
    this.draft = { ...this.draft, ...change };
    try {
      const id = keep(this.draft, this.kept);
      const isNew = id !== this.kept?.id;
      this.kept = { id, draft: this.draft };
      this.isUnsaved = false;
      if (!isNew) return;
      history.replaceState(null, "", address(id));
      this.fillMenu();
    } catch {
      this.isUnsaved = true;
      this.listener.onNotice(UNSAVED);
    }
  }

  private pick(hash: string): void {
    if (this.isUnsaved && !confirm("Your changes are not kept. Leave them?")) return this.fillMenu();
    location.hash = hash;
  }

  private async openProblem(name: string): Promise<void> {
    const { hash } = location;
    const spec = PROBLEMS[name];
    const { outline } = await this.library.ask("check", { spec });
    // A problem's first example is its smallest, and its last the one to look at.
    if (location.hash === hash) this.open({ name, spec, input: outline?.examples.at(-1) ?? "", settings: {} }, null);
  }

  private open(draft: Draft, kept: Kept | null): void {
    this.draft = draft;
    this.kept = kept;
    this.isUnsaved = false;
    this.fillMenu();
    this.listener.onNotice("");
    this.listener.onOpen(draft);
  }

  private discard(): void {
    if (!this.kept || !confirm(`Delete your draft of ${this.draft.name}?`)) return;
    discard(this.kept.id);
    const problem = Object.hasOwn(PROBLEMS, this.draft.name) ? this.draft.name : FIRST_PROBLEM;
    location.replace(PROBLEM_PREFIX + problem);
  }

  private fillMenu(): void {
    const when = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "medium" });
    const { hash } = location;
    const groups = {
      "From a link": hash.startsWith(LINK_PREFIX) ? [option(hash, this.draft.name)] : [],
      "Your drafts": keptDrafts().map(({ id, draft }) =>
        option(address(id), `${draft.name}, ${when.format(madeAt(id))}`),
      ),
      Problems: Object.keys(PROBLEMS).map((name) => option(PROBLEM_PREFIX + name, name)),
    };
    const filled = Object.entries(groups).filter(([, options]) => options.length > 0);
    this.menu.replaceChildren(...filled.map(([label, options]) => make("optgroup", { label }, ...options)));
    this.menu.value = hash;
    this.discardButton.hidden = this.kept === null;
  }
}

const address = (id: string): string => DRAFT_PREFIX + encodeURIComponent(id);
