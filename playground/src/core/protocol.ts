// What the page and the core say to each other. The other side is src/playground/ in the library.

export interface Fault {
  /** Which of the statement's recordings it is for, and the frame that it follows. */
  recording: number;
  frame: number;
  command: string;
}

export type Request =
  | { kind: "file"; path: string; isSaved?: boolean }
  | { kind: "remove"; path: string }
  | { kind: "script"; text: string }
  | { kind: "statement"; number: number; hidden: boolean; faults: Fault[] }
  | { kind: "entry"; text: string; faults: Fault[]; limit?: number }
  | { kind: "complete"; before: string }
  | { kind: "isUnfinished"; text: string };

export type Outcome = "succeeded" | "failed" | "quit";

export interface Answers {
  file: null;
  remove: null;
  /** Null if the script does not parse. */
  script: Step[] | null;
  statement: Outcome;
  entry: Outcome;
  complete: { kind: "paths" } | { kind: "words"; from: number; words: string[] };
  isUnfinished: boolean;
}

export interface Step {
  narration: Paragraph[];
  hidden: Statement[];
  /** Null for the narration that ends a script. */
  statement: Statement | null;
}

export interface Paragraph {
  text: string;
  isHeading: boolean;
  isItem: boolean;
}

export interface Statement {
  number: number;
  text: string;
  line: number;
}

export type Block =
  | { kind: "text" | "remark"; text: string }
  | { kind: "picture"; svg: string }
  | Saved
  | Table
  | Diagnostic
  | Recording;

/** A file, or a folder of them. */
export interface Saved {
  kind: "saved";
  path: string;
  files: { path: string; text: string }[];
}

export interface Table {
  kind: "table";
  titles: string[];
  isNumber: boolean[];
  rows: string[][];
  caption: string;
}

export interface Diagnostic {
  kind: "diagnostic";
  severity: "error" | "warning" | "advice" | "input" | "dropped";
  message: string;
  labels: Label[];
  notes: string[];
  help: string | null;
}

export interface Label {
  source: string;
  line: number;
  message: string;
  before: string;
  marked: string;
  after: string;
  /** From the start of what is marked. */
  toLineEnd: number;
  length: number;
}

export interface Recording {
  kind: "recording";
  number: number;
  executors: number;
  frames: Frame[];
  /** The job's rows, unless it failed. */
  result: Block[];
}

export interface Frame {
  text: string;
  changes: Change[];
  /** A fault can follow only the last event of a turn of the scheduler. */
  endsTurn: boolean;
  /** For a fault, what its command showed. */
  fault: Block[] | null;
}

export interface StageCreated {
  kind: "created";
  stage: number;
  shuffle: number | null;
  parents: number[];
  partitions: number;
  calls: string[];
  outputs: number[];
  ranBefore: boolean;
}

export interface CacheChange {
  kind: "cache";
  rdd: number;
  name: string;
  partitions: number;
  stored: number[];
  dropped: number[];
}

export type StageChange =
  | StageCreated
  | { kind: "became"; stage: number; state: "waiting" | "running" | "failed" | "done" }
  | { kind: "submitted"; stage: number; attempt: number }
  | { kind: "taskLaunched"; stage: number; partition: number }
  | { kind: "taskEnded"; stage: number; partition: number; end: "done" | "failed" | "lost" }
  | { kind: "outputsMissing"; stage: number; partitions: number[]; unnoticed: number[] };

export type Change = StageChange | CacheChange | { kind: "executorKilled"; executor: number };

export interface ToWorker {
  request: Request;
  file: Blob | undefined;
}

export type FromWorker =
  | Block
  | { kind: "progress"; stages: string[] }
  | { kind: "finished"; statements: number }
  | { kind: "answer"; answer: unknown }
  | { kind: "crash"; reason: string };
