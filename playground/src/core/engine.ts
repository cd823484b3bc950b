// The worker, as a function from requests to answers. It can be ended at any time.

import type { Answers, Block, FromWorker, Request, ToWorker } from "./protocol";

/** The worker ended before it answered: it was stopped, or it crashed for a reason. */
export class Halted extends Error {
  constructor(readonly crash?: string) {
    super(crash ?? "stopped");
  }
}

const NOT_SERVED = "a browser runs it only from a web server, such as that of playground/build --serve";

export interface Listener {
  block(block: Block): void;
  progress?(stages: string[]): void;
  /** So many statements of an entry are behind it. */
  finished?(statements: number): void;
}

export interface HeldFile {
  blob: Blob;
  /** A script saved it, and may replace it. */
  isSaved: boolean;
}

/** By their paths. */
export type Files = ReadonlyMap<string, HeldFile>;

/** Whether `path` is `place`, or lies in that folder. Everything lies in "". */
export function liesAt(path: string, place: string): boolean {
  return place === "" || path === place || path.startsWith(`${place}/`);
}

interface Asked {
  listener: Listener | undefined;
  resolve(answer: unknown): void;
  reject(reason: Halted): void;
}

export class Engine {
  private worker: Worker | undefined;
  /** In the order in which the worker will answer. */
  private asked: Asked[] = [];
  /** The worker's files. Those that the core has written over have no value. */
  private readonly held = new Map<string, HeldFile | undefined>();

  get paths(): string[] {
    return [...this.held.keys()];
  }

  /** Whether the session that was last started is gone. */
  get hasEnded(): boolean {
    return this.worker === undefined;
  }

  /** Leaves the worker with just these files at `place`. It is sent only what it lacks. */
  put(place: string, files: Files): void {
    for (const path of this.paths.filter((each) => liesAt(each, place) && !files.has(each))) {
      this.tell({ kind: "remove", path });
      this.held.delete(path);
    }
    for (const [path, file] of files) {
      if (this.held.get(path) !== file) this.tell({ kind: "file", path, isSaved: file.isSaved }, file.blob);
      this.held.set(path, file);
    }
  }

  ask<R extends Request>(request: R, listener?: Listener): Promise<Answers[R["kind"]]> {
    return new Promise((resolve, reject) => {
      const worker = this.worker ?? this.start();
      this.asked.push({ listener, resolve, reject });
      worker.postMessage({ request, file: undefined } satisfies ToWorker);
    });
  }

  /** The next request starts another worker, with no files and no session. */
  end(reason = new Halted()): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.held.clear();
    for (const asked of this.asked.splice(0)) asked.reject(reason);
  }

  private start(): Worker {
    if (location.protocol === "file:") throw new Halted(NOT_SERVED);
    const worker = new Worker("worker.js");
    this.worker = worker;
    worker.onmessage = (message: MessageEvent<FromWorker>) => {
      if (worker === this.worker) this.hear(message.data);
    };
    worker.onerror = () => {
      if (worker === this.worker) this.end(new Halted("worker.js could not be loaded"));
    };
    return worker;
  }

  /** Nobody waits for the answer: requests are taken in order, and a crash fails the later ones too. */
  private tell(request: Request, file?: Blob): void {
    const worker = this.worker ?? this.start();
    this.asked.push({ listener: undefined, resolve: () => undefined, reject: () => undefined });
    worker.postMessage({ request, file } satisfies ToWorker);
  }

  private hear(message: FromWorker): void {
    const listener = this.asked[0]?.listener;
    if (message.kind === "saved") {
      const replaced = this.paths.filter((path) => liesAt(path, message.path));
      for (const path of [...replaced, ...message.files.map((file) => file.path)]) this.held.set(path, undefined);
    }
    if (message.kind === "answer") this.asked.shift()?.resolve(message.answer);
    else if (message.kind === "crash") this.end(new Halted(message.reason));
    else if (message.kind === "progress") listener?.progress?.(message.stages);
    else if (message.kind === "finished") listener?.finished?.(message.statements);
    else listener?.block(message);
  }
}
