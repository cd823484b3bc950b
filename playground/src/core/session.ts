// A session that outlives its worker. The core gives the same results on every run, so running again what has been
// done, on the files as they were then, restores the names after a Stop or a crash, and lets a fault change the past.

import { type Engine, type Files, Halted } from "./engine";
import type { Answers, Block, Fault, Request } from "./protocol";

/** Where a request's results go. */
export interface Outlet {
  add(block: Block): void;
  replace(blocks: Block[]): void;
}

type Work = Extract<Request, { kind: "script" | "statement" | "entry" }>;

interface Action {
  request: Work;
  outlet: Outlet;
}

interface FileChange {
  place: string;
  files: Files;
}

type Past = (Action | FileChange)[];

export interface Watcher {
  busy(isBusy: boolean): void;
  progress(text: string): void;
}

export class Session {
  private past: Past = [];
  /** They reach the worker before its next request. */
  private fileChanges: FileChange[];
  private line = Promise.resolve();
  private waiting = 0;
  private stopCount = 0;

  /** `allFiles` gives those that a new session starts with. */
  constructor(
    private readonly engine: Engine,
    private readonly allFiles: () => Files,
    private readonly watcher: Watcher,
  ) {
    this.fileChanges = [{ place: "", files: allFiles() }];
  }

  get isBusy(): boolean {
    return this.waiting > 0;
  }

  /** Work that waits compares this before and after, and is dropped if there was a Stop. */
  get stops(): number {
    return this.stopCount;
  }

  /** Runs `work` after all that is waiting. Only there may `perform` be called. */
  enqueue(work: () => Promise<void> | void): void {
    const stops = this.stops;
    this.waiting += 1;
    this.watcher.busy(true);
    this.line = this.line
      .then(() => (stops === this.stops ? work() : undefined))
      .catch((error: unknown) => {
        if (!(error instanceof Halted)) reportError(error);
      })
      .finally(() => {
        this.waiting -= 1;
        if (!this.isBusy) this.watcher.busy(false);
      });
  }

  async whenFree(): Promise<void> {
    while (this.isBusy) await this.line;
  }

  stop(): void {
    if (!this.isBusy) return;
    this.stopCount += 1;
    this.engine.end();
  }

  /** From the next statement on, just these files are at `place`. */
  changeFiles(place: string, files: Files): void {
    this.fileChanges.push({ place, files });
  }

  async perform<R extends Work>(request: R, outlet: Outlet): Promise<Answers[R["kind"]]> {
    let limit = 0;
    try {
      if (request.kind === "script") {
        this.past = [];
        this.fileChanges = [{ place: "", files: this.allFiles() }];
      }
      await this.restore();
      const answer = await this.ask(request, outlet.add.bind(outlet), (statements) => (limit = statements));
      this.past.push({ request, outlet });
      return answer;
    } catch (error) {
      if (request.kind === "entry" && limit > 0) this.past.push({ request: { ...request, limit }, outlet });
      if (error instanceof Halted) outlet.add(explain(error));
      throw error;
    }
  }

  /** What the core says with no change to the session. Nothing, while it is busy. */
  async consult<R extends Exclude<Request, Work>>(request: R): Promise<Answers[R["kind"]] | undefined> {
    if ((this.engine.hasEnded || this.fileChanges.length > 0) && !this.isBusy) {
      this.enqueue(() => this.restore());
      await this.line;
    }
    return this.isBusy || this.engine.hasEnded ? undefined : this.engine.ask(request).catch(() => undefined);
  }

  /** Runs everything again with a fault in the job that `outlet` shows, and shows what changes. If stopped, nothing does. */
  strike(outlet: Outlet, fault: Fault): void {
    const isEarlier = (other: Fault): boolean =>
      other.recording < fault.recording || (other.recording === fault.recording && other.frame < fault.frame);
    this.enqueue(async () => {
      const struck = this.past.findIndex((action) => "outlet" in action && action.outlet === outlet);
      if (struck < 0) return;
      const past = this.past.map((action, at) => {
        if (at < struck || !("request" in action) || action.request.kind === "script") return action;
        const faults = at === struck ? [...action.request.faults.filter(isEarlier), fault] : [];
        return { ...action, request: { ...action.request, faults } };
      });
      const shown = await this.repeat(past).catch((error: unknown) => {
        if (error instanceof Halted) outlet.add(explain(error));
        throw error;
      });
      this.past = past;
      for (const action of past.slice(struck)) {
        if ("outlet" in action) action.outlet.replace(shown.get(action) ?? []);
      }
    });
  }

  /** If this is halted, the past stays whole for the next try. */
  private async restore(): Promise<void> {
    if (this.engine.hasEnded) await this.repeat(this.past);
    const changes = this.fileChanges.splice(0);
    this.past.push(...changes);
    for (const { place, files } of changes) this.engine.put(place, files);
  }

  private async repeat(past: Past): Promise<Map<Action, Block[]>> {
    const shown = new Map<Action, Block[]>();
    for (const action of past) {
      if ("place" in action) {
        this.engine.put(action.place, action.files);
        continue;
      }
      const blocks: Block[] = [];
      await this.ask(action.request, (block) => blocks.push(block));
      if ("limit" in action.request) blocks.push(explain(new Halted()));
      shown.set(action, blocks);
    }
    return shown;
  }

  private ask<R extends Work>(
    request: R,
    block: (block: Block) => void,
    finished?: (statements: number) => void,
  ): Promise<Answers[R["kind"]]> {
    const progress = (stages: string[]): void => {
      this.watcher.progress(stages.slice(-2).join(" · "));
    };
    return this.engine.ask(request, { block, progress, finished });
  }
}

function explain({ crash }: Halted): Block {
  const kept = "The statements that had finished are kept.";
  if (crash === undefined) return { kind: "remark", text: `Stopped. ${kept}` };
  const message = `rddsh cannot go on: ${crash}`;
  const help = crash.endsWith("could not be loaded") ? "check the connection, and try again" : null;
  return { kind: "diagnostic", severity: "error", message, labels: [], notes: [kept], help };
}
