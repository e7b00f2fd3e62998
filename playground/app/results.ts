// Runs the work on the page, and shows its answer and its picture.

import { type Mode, Viewer } from "../viewer/viewer";
import { page } from "./elements";
import { Failure, type Library, messageOf } from "./library";
import type { Brush, Work } from "./protocol";

/** In milliseconds. An answer that comes sooner replaces the old one with no flicker. */
const QUICK = 150;

export class Results {
  /** What the picture is of. */
  drawn: Work | null = null;
  private readonly viewer: Viewer;
  /** Counts the runs, so that one that was overtaken shows nothing. */
  private turn = 0;

  constructor(
    private readonly solver: Library,
    modes: Mode[],
    private readonly onBrushes: (brushes: Brush[]) => void,
  ) {
    this.viewer = new Viewer(modes);
    this.viewer.listenTo(page.picture);
    page.picture.append(this.viewer.element);
    // It is never disabled, which would take the focus from it.
    solver.onBusy = (isBusy) => (page.stop.ariaDisabled = String(!isBusy));
    page.stop.addEventListener("click", () => solver.stop("the run was stopped"));
  }

  /** Stops the run that is under way, whose work is about to change. */
  overtake(): void {
    this.turn++;
    this.solver.stop("the spec or the input has changed");
    page.results.ariaBusy = "true";
  }

  /** Takes the picture away, for another draft. */
  clear(): void {
    this.drawn = null;
    this.viewer.element.hidden = true;
    page.answer.textContent = page.messages.textContent = page.stale.textContent = "";
  }

  async run(work: Work): Promise<void> {
    this.overtake();
    const { turn } = this;
    const isCurrent = (): boolean => turn === this.turn;
    const { cases, failure } = await this.answer(work, isCurrent);
    if (!isCurrent()) return;
    page.casePart.hidden = cases <= 1;
    page.case.max = String(Math.max(1, cases));
    page.case.value = String(Math.max(1, Math.min(work.case, cases)));
    if (cases > 0 && !failure?.isUnknown) await this.draw({ ...work, case: Number(page.case.value) }, isCurrent);
    else this.markStale(failure?.isUnknown ? "the answer is unknown" : "there is no answer");
    if (isCurrent()) page.results.ariaBusy = "false";
  }

  /** Returns how many cases were answered. */
  private async answer(work: Work, isCurrent: () => boolean): Promise<{ cases: number; failure?: Failure }> {
    let [text, cases] = ["", 0];
    const messages: string[] = [];
    const show = (ending: string): void => {
      if (!isCurrent()) return;
      page.answer.textContent = text + ending;
      page.messages.textContent = messages.join("\n");
    };
    const timer = setInterval(() => {
      show("running…");
      if (isCurrent()) this.markStale("the new one is not ready");
    }, QUICK);
    try {
      cases = await this.solver.ask("run", { work }, (printed) => {
        cases += printed.text === undefined ? 0 : 1;
        text += printed.text ?? "";
        messages.push(...printed.remarks);
      });
      show("");
      return { cases };
    } catch (error) {
      const failure = error instanceof Failure ? error : new Failure(messageOf(error), false);
      if (!failure.isUnknown) messages.push(failure.message);
      show(failure.isUnknown ? failure.message : "no answer: see the error");
      return { cases, failure };
    } finally {
      clearInterval(timer);
    }
  }

  private async draw(work: Work, isCurrent: () => boolean): Promise<void> {
    const timer = setTimeout(() => isCurrent() && this.markStale("the new one is not ready"), 2 * QUICK);
    try {
      const { film, brushes } = await this.solver.ask("show", { work });
      if (!isCurrent()) return;
      this.drawn = work;
      page.stale.textContent = "";
      this.viewer.element.hidden = false;
      this.onBrushes(brushes);
      this.viewer.show({ film, loadSearch: (search) => this.solver.ask("watch", { work, search }) });
    } catch (error) {
      if (isCurrent()) this.markStale(messageOf(error).split("\n")[0]);
    } finally {
      clearTimeout(timer);
    }
  }

  private markStale(reason: string): void {
    page.stale.textContent = `${this.drawn ? "This picture is of an earlier run" : "There is no picture"}: ${reason}.`;
  }
}
