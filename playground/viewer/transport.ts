// The controls that play or step through a sequence. Nothing plays until it is asked to.

import { button, make, option, select } from "./dom";
import { reducedMotion } from "./flash-guard";

/** Steps a second. */
const SPEEDS = [1, 2, 5, 10, 30, 100, 300, 1000, 5000];
/** In seconds. The first speed that gets through in this time is chosen at first. */
const USUAL_LENGTH = 45;

export class Transport {
  readonly element: HTMLElement;
  position = 0;
  private last = 0;
  private isSpeedChosen = false;
  /** The request for the next frame, while it plays. */
  private frame: number | null = null;
  private readonly playButton = button("Play", () => this.toggle(), { class: "play" });
  private readonly slider = make("input", { type: "range", min: "0", autocomplete: "off", "aria-label": "Step" });
  private readonly speed = select(() => (this.isSpeedChosen = true), { "aria-label": "Speed" });

  /** `onMove` is called after each change of the position, and when playing stops. */
  constructor(private readonly onMove: () => void) {
    this.speed.append(...SPEEDS.map((speed) => option(speed, `${speed} a second`)));
    this.slider.addEventListener("input", () => this.stepTo(Number(this.slider.value)));
    this.element = make(
      "div",
      { class: "transport", role: "group", "aria-label": "Playback" },
      button("Start", () => this.stepTo(0)),
      button("Back", () => this.stepTo(this.position - 1)),
      this.playButton,
      button("Next", () => this.stepTo(this.position + 1)),
      button("End", () => this.stepTo(this.last)),
      this.slider,
      this.speed,
    );
    window.addEventListener("pagehide", () => this.pause());
  }

  get isPlaying(): boolean {
    return this.frame !== null;
  }

  /** It does not call `onMove`. */
  reset(steps: number, position = 0): void {
    this.halt();
    this.last = Math.max(0, steps - 1);
    this.element.hidden = steps <= 1;
    this.slider.max = String(this.last);
    this.place(position);
    if (this.isSpeedChosen) return;
    const usual = SPEEDS.find((speed) => speed > 1 && steps / speed <= USUAL_LENGTH) ?? SPEEDS.at(-1);
    this.speed.value = String(reducedMotion.matches ? SPEEDS[0] : usual);
  }

  stepTo(position: number): void {
    this.halt();
    this.place(position);
    this.onMove();
  }

  pause(): void {
    if (this.isPlaying) this.stepTo(this.position);
  }

  /** Returns whether the key is one of its own. */
  onKey(key: string): boolean {
    const targets: Record<string, number> = {
      ArrowLeft: this.position - 1,
      ArrowRight: this.position + 1,
      Home: 0,
      End: this.last,
    };
    if (this.element.hidden) return false;
    if (key === " ") this.toggle();
    else if (key in targets) this.stepTo(targets[key]);
    else return false;
    return true;
  }

  private place(position: number): void {
    this.position = Math.max(0, Math.min(this.last, position));
    this.slider.value = String(this.position);
  }

  private halt(): void {
    if (this.frame !== null) cancelAnimationFrame(this.frame);
    this.frame = null;
    this.playButton.textContent = "Play";
  }

  private toggle(): void {
    if (this.isPlaying) return this.pause();
    if (this.position === this.last) this.stepTo(0);
    this.playButton.textContent = "Pause";
    let [before, owed] = [performance.now(), 0];
    const tick = (): void => {
      const now = performance.now();
      // A tab that was hidden takes up where it was.
      owed += (Math.min(now - before, 250) / 1000) * Number(this.speed.value);
      before = now;
      const target = this.position + Math.floor(owed);
      owed %= 1;
      if (target >= this.last) return this.stepTo(target);
      this.frame = requestAnimationFrame(tick);
      if (target === this.position) return;
      this.place(target);
      this.onMove();
    };
    this.frame = requestAnimationFrame(tick);
  }
}
