// The library, in a worker of its own. Stopping ends the worker, so it works whatever the spec is doing.

import type { Exchanges, FromWorker, Message, Printed, ToWorker } from "./protocol";

export class Failure extends Error {
  /** With `isUnknown`, a limit or a stop cut the work off, and nothing is at fault. */
  constructor(
    readonly text: string,
    readonly isUnknown: boolean,
  ) {
    super(isUnknown ? `unknown: ${text}` : text);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

interface Job {
  request: string;
  onProgress: (printed: Printed) => void;
  resolve: (reply: unknown) => void;
  reject: (failure: Failure) => void;
}

export class Library {
  /** Called when it gets work, and when it has none left. */
  onBusy: (isBusy: boolean) => void = () => {};
  private worker: Worker | null = null;
  /** The first is running. */
  private jobs: Job[] = [];
  private timer = 0;

  /** A request that takes more than `patience` milliseconds is stopped. */
  constructor(
    private readonly module: WebAssembly.Module,
    private readonly patience = Infinity,
  ) {}

  ask<Kind extends keyof Exchanges>(
    kind: Kind,
    request: Exchanges[Kind][0],
    onProgress: Job["onProgress"] = () => {},
  ): Promise<Exchanges[Kind][1]> {
    // Half of a surrogate pair is no text, and the library would refuse the whole request for it.
    const json = JSON.stringify({ kind, ...request }, (_, value) =>
      typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value,
    );
    return new Promise<unknown>((resolve, reject) => {
      this.jobs.push({ request: json, onProgress, resolve, reject });
      if (this.jobs.length === 1) this.startNext();
    }) as Promise<Exchanges[Kind][1]>;
  }

  /** Fails every request that has no reply yet. */
  stop(reason: string): void {
    if (this.jobs.length === 0) return;
    this.endWorker();
    for (const job of this.jobs.splice(0)) job.reject(new Failure(reason, true));
    this.startNext();
  }

  private endWorker(): void {
    this.worker?.terminate();
    this.worker = null;
  }

  private startWorker(): Worker {
    const worker = new Worker("worker.js");
    worker.addEventListener("message", (event) => worker === this.worker && this.receive(event.data));
    worker.addEventListener("error", () => worker === this.worker && this.stop("the worker could not be started"));
    return worker;
  }

  private startNext(): void {
    clearTimeout(this.timer);
    this.onBusy(this.jobs.length > 0);
    if (this.jobs.length === 0) return;
    this.worker ??= this.startWorker();
    this.worker.postMessage({ module: this.module, request: this.jobs[0].request } satisfies ToWorker);
    if (this.patience < Infinity) this.timer = window.setTimeout(() => this.stop("it took too long"), this.patience);
  }

  private receive({ json, isSpent }: FromWorker): void {
    const [job] = this.jobs;
    const message = JSON.parse(json) as Message;
    if ("progress" in message) return job.onProgress(message.progress);
    if ("reply" in message) job.resolve(message.reply);
    else job.reject(new Failure(message.failure.text, message.failure.isUnknown));
    if (isSpent) this.endWorker();
    this.jobs.shift();
    this.startNext();
  }
}
