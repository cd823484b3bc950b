// The stages and caches of a recorded job, as they stand after some of its frames.

import type { CacheChange, Recording, StageChange, StageCreated } from "../core/protocol";

export type StageState = "unmade" | "new" | "waiting" | "running" | "failed" | "done" | "skipped" | "lost";
/** A corrupt output is gone, and the scheduler does not know. */
export type TaskState = "due" | "running" | "done" | "failed" | "lost" | "corrupt";

export interface Stage {
  shape: StageCreated;
  state: StageState;
  attempt: number;
  /** By partition. */
  tasks: TaskState[];
  /** The partitions whose tasks have been launched again. */
  repeated: Set<number>;
}

export interface Cache {
  name: string;
  /** By partition. */
  blocks: TaskState[];
}

export interface Board {
  /** All that the job will have, parents first. */
  stages: Stage[];
  /** The one that changed last. */
  latest: Stage | undefined;
  caches: Cache[];
  executors: number;
}

export function boardAfter({ frames, executors }: Recording, position: number): Board {
  const [stages, caches] = [new Map<number, Stage>(), new Map<number, Cache>()];
  for (const shape of frames.flatMap((frame) => frame.changes).filter((change) => change.kind === "created")) {
    stages.set(shape.stage, { shape, state: "unmade", attempt: 0, tasks: due(shape.partitions), repeated: new Set() });
  }
  let latest: Stage | undefined;
  for (const change of frames.slice(0, position + 1).flatMap((frame) => frame.changes)) {
    if (change.kind === "cache") {
      caches.set(change.rdd, changed(caches.get(change.rdd), change));
    } else if (change.kind === "executorKilled") {
      for (const stage of stages.values()) {
        stage.tasks = stage.tasks.map((task, at) => (task === "running" && at % executors === change.executor ? "lost" : task));
      }
    } else {
      const stage = stages.get(change.stage);
      if (stage) apply(change, stage);
      if (change.kind !== "outputsMissing") latest = stage;
    }
  }
  const hasSucceeded = [...stages.values()].some(({ shape, state }) => shape.shuffle === null && state === "done");
  for (const stage of stages.values()) {
    if (stage.state === "new" && hasSucceeded) stage.state = "skipped";
    const isAtRest = stage.state !== "running" && stage.state !== "waiting";
    if (stage.shape.shuffle !== null && isAtRest && stage.tasks.includes("lost")) stage.state = "lost";
  }
  return { stages: [...stages.values()], latest, caches: [...caches.values()], executors };
}

function due(partitions: number): TaskState[] {
  return Array<TaskState>(partitions).fill("due");
}

function changed(known: Cache | undefined, { name, partitions, stored, dropped }: CacheChange): Cache {
  const cache = known ?? { name, blocks: due(partitions) };
  for (const partition of stored) cache.blocks[partition] = "done";
  for (const partition of dropped) cache.blocks[partition] = "lost";
  return cache;
}

function apply(change: StageChange, stage: Stage): void {
  switch (change.kind) {
    case "created":
      if (change.ranBefore) stage.tasks.fill("lost");
      for (const partition of change.outputs) stage.tasks[partition] = "done";
      stage.state = change.shuffle !== null && change.outputs.length === change.partitions ? "skipped" : "new";
      break;
    case "became":
      stage.state = change.state;
      break;
    case "submitted":
      stage.attempt = change.attempt;
      break;
    case "taskLaunched":
      if (stage.tasks[change.partition] !== "due") stage.repeated.add(change.partition);
      stage.tasks[change.partition] = "running";
      break;
    case "taskEnded":
      stage.tasks[change.partition] = change.end;
      break;
    case "outputsMissing":
      for (const partition of change.partitions) {
        if (stage.tasks[partition] === "done" || stage.tasks[partition] === "corrupt") stage.tasks[partition] = "lost";
      }
      for (const partition of change.unnoticed) stage.tasks[partition] = "corrupt";
      break;
  }
}

/** How many shuffle outputs and cached partitions an executor holds. */
export function heldBy({ stages, caches, executors }: Board, executor: number): { outputs: number; blocks: number } {
  const held = (states: TaskState[]): TaskState[] =>
    states.filter((state, partition) => state === "done" && partition % executors === executor);
  return {
    outputs: stages.filter(({ shape }) => shape.shuffle !== null).flatMap(({ tasks }) => held(tasks)).length,
    blocks: caches.flatMap(({ blocks }) => held(blocks)).length,
  };
}
