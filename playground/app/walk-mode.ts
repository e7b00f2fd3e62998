// Walks the maze by keyboard under its rules, against the best opponent or the dice if it has them.

import { Board } from "../viewer/board";
import { button, make, prose } from "../viewer/dom";
import { Legend } from "../viewer/legend";
import { frameText } from "../viewer/route-mode";
import { routeEntries, routePicture } from "../viewer/route-picture";
import { StepsTable } from "../viewer/steps-table";
import type { Mode, Showing } from "../viewer/viewer";
import { messageOf } from "./library";
import { ARROWS } from "./paint-mode";
import type { Action, Walked } from "./protocol";

const HELP = "The arrow keys move, Space waits, U undoes, H hints and R restarts.";
const KEYS: Record<string, Action> = {
  " ": { kind: "go", row: 0, col: 0 },
  u: { kind: "undo" },
  Backspace: { kind: "undo" },
  h: { kind: "hint" },
  r: { kind: "restart" },
};
/** A key that is held down must not run far ahead of the picture. */
const MOST_PENDING = 32;

export class WalkMode implements Mode {
  readonly name = "Walk";
  readonly element: HTMLElement;
  private readonly board = new Board({ role: "application", "aria-label": `The maze. ${HELP}` });
  private readonly legend = new Legend();
  private readonly table = new StepsTable();
  private readonly clock = make("p", { class: "clock" });
  private readonly status = make("p", { class: "status" });
  private readonly news = make("p", { class: "news" });
  private readonly moves = make("div", { class: "tabs moves", role: "group", "aria-label": "Possible moves" });
  private readonly undo = button("Undo", () => this.act(KEYS.u));
  private showing: Showing | null = null;
  private seed = 0;
  private actions: Action[] = [];
  /** How many of the actions the picture shows; `null` before the first picture. */
  private shown: number | null = null;
  private isAsking = false;

  constructor(private readonly walk: (seed: number, actions: Action[]) => Promise<Walked>) {
    const now = make("div", { class: "now", role: "status" }, this.clock, this.status, this.news);
    const side = make("div", { class: "side" }, now, this.moves, this.table.element);
    const stage = make("div", { class: "stage" }, this.board.element, side);
    const controls = [this.undo, button("Hint", () => this.act(KEYS.h)), button("Restart", () => this.act(KEYS.r))];
    const bar = make("div", { class: "transport" }, ...controls, make("span", { class: "hint" }, HELP));
    this.element = make("div", { class: "mode" }, make("div", { class: "pane" }, stage), this.legend.element, bar);
  }

  suits({ film }: Showing): boolean {
    return film.canBeWalked;
  }

  enter(showing: Showing): void {
    if (showing === this.showing && this.shown !== null) return;
    this.showing = showing;
    this.seed = Math.floor(Math.random() * 1_000_000);
    this.actions = [];
    this.shown = null;
    void this.catchUp();
  }

  leave(): void {}

  onKey(key: string): boolean {
    const way = ARROWS[key];
    const action: Action | undefined = way
      ? { kind: "go", row: way[0], col: way[1] }
      : (KEYS[key] ?? KEYS[key.toLowerCase()]);
    if (action) this.act(action);
    return action !== undefined;
  }

  private act(action: Action): void {
    if (this.actions.length - (this.shown ?? 0) >= MOST_PENDING) return;
    this.actions.push(action);
    void this.catchUp();
  }

  /** Asks for one picture at a time, until it shows all that was done. */
  private async catchUp(): Promise<void> {
    if (this.isAsking) return;
    this.isAsking = true;
    while (this.shown !== this.actions.length) {
      const [actions, count] = [this.actions, this.actions.length];
      // A hint changes nothing and may take long, so an old one is not asked for again.
      const replayed = actions.filter(({ kind }, index) => kind !== "hint" || index === count - 1);
      if (replayed.at(-1)?.kind === "hint") this.news.textContent = "Thinking…";
      const walked = await this.walk(this.seed, replayed).catch(messageOf);
      if (actions !== this.actions) continue;
      if (typeof walked === "string") {
        this.news.textContent = walked;
        actions.length = this.shown ?? 0;
        break;
      }
      this.shown = count;
      this.draw(walked);
    }
    this.isAsking = false;
  }

  private draw({ film, moves, message, ending }: Walked): void {
    const frame = film.frames.length - 1;
    this.board.setGrid(film.grid);
    if (film.grid) this.board.show(routePicture(film, film.grid, frame));
    this.legend.show(routeEntries(film));
    this.clock.textContent = `t = ${film.frames[frame].time}`;
    this.status.textContent = frameText(film, frame);
    this.news.replaceChildren(...prose([message, ending ?? ""].join(" ").trim()));
    const focused = [...this.moves.children].findIndex((move) => move === document.activeElement);
    const buttons = moves.map((name, index) => button(name, () => this.act({ kind: "pick", index })));
    this.moves.replaceChildren(...buttons);
    if (focused >= 0) (buttons[focused] ?? buttons.at(-1) ?? this.undo).focus();
    this.table.setFilm(film);
    this.table.show(frame);
  }
}
