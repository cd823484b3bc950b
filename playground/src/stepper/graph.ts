// Draws a board: a column for each depth, a box for each stage, and a square for each task.

import { counted, html, svg } from "../dom";
import { LEAST_SCALE } from "../results/pictures";
import type { Board, Cache, Stage, StageState, TaskState } from "./board";

// In units of which the page's text is FONT high.
const FONT = 14;
/** On a phone a box leaves out its calls, so that three columns fit. */
const IS_COMPACT = matchMedia("(max-width: 700px)").matches;
const WIDTH = IS_COMPACT ? 98 : 176;
const GAP = IS_COMPACT ? 20 : 36;
const PADDING = 10;
const LINE = 17;
const SQUARE = 20;
const LANE = 7;

const CALLS_SHOWN = 3;
const CALL_LENGTH = 21;
const SQUARES_IN_A_ROW = IS_COMPACT ? 4 : 8;
const SQUARES_SHOWN = 24;
const LANES = 4;

const WORDS: Partial<Record<StageState, string>> = { unmade: "", new: "made" };

interface Box {
  stage: Stage;
  column: number;
  x: number;
  y: number;
  height: number;
}

/** A compact box has one line here, for its state. */
function callsOf({ shape: { calls } }: Stage): string[] {
  if (IS_COMPACT) return [""];
  const shown = calls.length > CALLS_SHOWN + 1 ? [...calls.slice(0, 1), "⋮", ...calls.slice(1 - CALLS_SHOWN)] : calls;
  return shown.map((call) => (call.length > CALL_LENGTH ? `${call.slice(0, CALL_LENGTH - 1)}…` : call));
}

function heightOf(stage: Stage): number {
  const squares = stage.tasks.length > SQUARES_SHOWN ? 0 : stage.tasks.length;
  return 2 * PADDING + (2 + callsOf(stage).length) * LINE + Math.ceil(squares / SQUARES_IN_A_ROW) * SQUARE + 4;
}

/** A stage stands one column before the first stage that reads it. */
function layOut(stages: Stage[]): Map<number, Box> {
  const depths = new Map<number, number>();
  for (const { shape } of stages.toReversed()) {
    const depth = depths.get(shape.stage) ?? 0;
    for (const parent of shape.parents) depths.set(parent, Math.max(depths.get(parent) ?? 0, depth + 1));
  }
  const deepest = Math.max(0, ...depths.values());
  const boxes = new Map<number, Box>();
  const bottoms: number[] = [];
  for (const stage of stages) {
    const column = deepest - (depths.get(stage.shape.stage) ?? 0);
    const box = { stage, column, x: 2 + column * (WIDTH + GAP), y: bottoms[column] ?? 2, height: heightOf(stage) };
    bottoms[column] = box.y + box.height + PADDING;
    boxes.set(stage.shape.stage, box);
  }
  return boxes;
}

/** A shuffle that passes over a column goes round below all the boxes. */
function arrow(from: Box, to: Box, bottom: number): SVGElement {
  const [x0, y0, x1, y1] = [from.x + WIDTH, from.y + 40, to.x - 2, to.y + 40];
  const lane = bottom + LANE * (1 + (from.stage.shape.stage % LANES));
  const way = to.column === from.column + 1 ? "" : `V${lane}H${x1 - GAP / 2}`;
  const d = `M${x0},${y0}H${x0 + GAP / 2 - 2}${way}V${y1}H${x1}m-6,-5l6,5l-6,5`;
  return svg("path", { d, class: to.stage.state === "unmade" ? "shuffle unmade" : "shuffle" });
}

interface Square {
  state: TaskState;
  partition: number;
  isRepeated?: boolean;
}

function square({ state, partition, isRepeated }: Square, x: number, y: number, executors: number): SVGElement {
  const executor = partition % executors;
  const sign = { due: `${executor}`, running: `${executor}`, done: `${executor}`, failed: "!", lost: "✕", corrupt: "?" }[state];
  return svg(
    "g",
    { class: `task ${state}${isRepeated ? " again" : ""}` },
    svg("title", {}, `partition ${partition} on executor ${executor}: ${state}${isRepeated ? ", ran again" : ""}`),
    svg("rect", { x, y, width: SQUARE - 3, height: SQUARE - 3, rx: 3 }),
    svg("text", { x: x + (SQUARE - 3) / 2, y: y + 13 }, sign),
    ...(isRepeated ? [svg("circle", { cx: x + SQUARE - 4, cy: y + 1, r: 4 })] : []),
  );
}

function drawBox({ stage, x, y, height }: Box, executors: number, isLatest: boolean): SVGElement {
  const { shape, state, attempt, tasks, repeated } = stage;
  const baseline = (line: number): number => PADDING + 12 + line * LINE;
  const calls = callsOf(stage);
  const done = tasks.filter((task) => task === "done" || task === "corrupt").length;
  const again = attempt > 0 && !IS_COMPACT ? ` · attempt ${attempt}` : "";
  const tally = `${done}/${tasks.length} ${shape.shuffle === null ? "results" : "outputs"}${again}`;
  const statePlace = IS_COMPACT
    ? { x: PADDING, y: baseline(1), "text-anchor": "start" }
    : { x: WIDTH - PADDING, y: baseline(0), "text-anchor": "end" };
  const squares = (tasks.length > SQUARES_SHOWN ? [] : tasks).map((task, partition) => {
    const left = PADDING + (partition % SQUARES_IN_A_ROW) * SQUARE;
    const top = baseline(2 + calls.length) - 8 + Math.floor(partition / SQUARES_IN_A_ROW) * SQUARE;
    return square({ state: task, partition, isRepeated: repeated.has(partition) }, left, top, executors);
  });
  return svg(
    "g",
    { class: `stage ${state}${isLatest ? " latest" : ""}`, transform: `translate(${x},${y})`, "data-stage": shape.stage },
    svg("rect", { width: WIDTH, height, rx: 8 }),
    svg("text", { x: PADDING, y: baseline(0), class: "name" }, `stage ${shape.stage}`),
    svg("text", { ...statePlace, class: "state" }, WORDS[state] ?? state),
    ...calls.map((call, at) => svg("text", { x: PADDING, y: baseline(1 + at), class: "calls" }, call)),
    svg("text", { x: PADDING, y: baseline(1 + calls.length), class: "tally" }, tally),
    ...squares,
  );
}

/** Its name, and a square for each partition. */
export function drawCache({ name, blocks }: Cache, executors: number): HTMLElement {
  const shown = blocks.length > SQUARES_SHOWN ? [] : blocks;
  const squares = shown.map((state, partition) => square({ state, partition }, 1 + partition * SQUARE, 1, executors));
  const row = svg("svg", { viewBox: `0 0 ${shown.length * SQUARE} ${SQUARE}` }, ...squares);
  row.style.width = `${(shown.length * SQUARE) / FONT}rem`;
  const held = blocks.filter((state) => state === "done").length;
  return html("p", { class: "cache" }, `${name}: ${held}/${blocks.length} cached`, row);
}

export function drawBoard({ stages, latest, executors }: Board): SVGElement {
  const boxes = layOut(stages);
  const all = [...boxes.values()];
  const bottom = Math.max(0, ...all.map((box) => box.y + box.height));
  const width = Math.max(0, ...all.map((box) => box.x + WIDTH)) + 2;
  const parentsOf = (box: Box): Box[] => box.stage.shape.parents.flatMap((parent) => boxes.get(parent) ?? []);
  const links = all.flatMap((to) => parentsOf(to).map((from) => ({ from, to })));
  const height = bottom + 3 + (links.some(({ from, to }) => to.column > from.column + 1) ? LANES * LANE : 0);
  const made = stages.filter(({ state }) => state !== "unmade");
  const label = [counted(made.length, "stage"), ...made.map(({ shape, state }) => `${shape.stage} ${state}`)].join(", ");
  const graph = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    ...links.map(({ from, to }) => arrow(from, to, bottom)),
    ...all.map((box) => drawBox(box, executors, box.stage === latest)),
  );
  graph.style.width = `${width / FONT}rem`;
  // A few columns shrink to fit. Many must scroll in any case, and stay legible.
  graph.style.minWidth = `calc(var(--scale, 1) * ${width > 4 * (WIDTH + GAP) ? width : LEAST_SCALE * width}px)`;
  return graph;
}
