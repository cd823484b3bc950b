// `:step`: buttons that move through a recorded job, its stages, and its executors to kill.

import type { Fault, Frame, Recording, StageChange } from "../core/protocol";
import { button, counted, html } from "../dom";
import { type Board, boardAfter, heldBy } from "./board";
import { drawBoard, drawCache } from "./graph";

const LINES_SHOWN = 4;

interface Move {
  label: string;
  /** As `KeyboardEvent.key`, and as a person knows it. */
  key: string;
  keyName: string;
  target: () => number;
}

const steppers = new WeakMap<Element, Stepper>();

/** Gives a key to the stepper that has the focus, or else to the last one in sight. Says whether it was one of its keys. */
export function pressInStepper(event: KeyboardEvent, results: HTMLElement): boolean {
  const target = event.target instanceof Element ? event.target : undefined;
  if (event.ctrlKey || event.metaKey || event.altKey || target?.closest(".cm-editor, input[type=text], select")) return false;
  const frame = results.getBoundingClientRect();
  const isInSight = (element: Element): boolean => {
    const { top, bottom, height } = element.getBoundingClientRect();
    return height > 0 && top < frame.bottom && bottom > frame.top;
  };
  const inSight = [...results.querySelectorAll(".stepper")].filter(isInSight);
  const element = inSight.find((each) => each.contains(target ?? null)) ?? inSight.at(-1);
  return element !== undefined && steppers.get(element)?.press(event.key) === true;
}

export class Stepper {
  readonly element = html("div", { class: "stepper", role: "group", "aria-label": "Step through the job", tabindex: 0 });
  private readonly slider = html("input", { type: "range", min: 0, "aria-label": "Event" });
  private readonly count = html("span", { class: "remark" });
  private readonly graph = html("div", { class: "scrolls graph" });
  private readonly notes = html("div", { class: "notes" });
  private readonly result = html("div", { class: "result" });
  private readonly moves: Move[] = [
    { label: "Start", key: "Home", keyName: "Home", target: () => 0 },
    { label: "Back", key: "ArrowLeft", keyName: "←", target: () => this.position - 1 },
    { label: "Next", key: "ArrowRight", keyName: "→", target: () => this.position + 1 },
    { label: "Next task", key: "t", keyName: "t", target: () => this.nextWith("taskEnded") },
    { label: "Next stage", key: "s", keyName: "s", target: () => this.nextWith("submitted") },
    { label: "End", key: "End", keyName: "End", target: () => Infinity },
  ];
  private readonly lines = html("div", { class: "events" });
  private readonly fault = html("input", { type: "text", placeholder: ":lose :corrupt :fail", "aria-label": "Another fault" });
  private readonly executors: HTMLButtonElement[];
  private position = 0;
  /** The frame that a fault will be, once the job has run again. */
  private awaited: number | undefined;

  constructor(
    private recording: Recording,
    private readonly onFault: (fault: Fault) => void,
  ) {
    steppers.set(this.element, this);
    this.executors = Array.from({ length: recording.executors }, (_, executor) =>
      button("", "Lose all that it holds and runs, once the scheduler has ended its turn", () => {
        this.strike(`:kill ${executor}`);
      }),
    );
    this.slider.addEventListener("input", () => {
      this.move(this.slider.valueAsNumber);
    });
    this.element.append(
      html("div", { class: "moves" }, ...this.moveButtons(), this.slider, this.count),
      this.graph,
      this.notes,
      html("div", { class: "executors" }, ...this.executors, this.faultForm()),
      this.lines,
      this.result,
    );
  }

  /** `result` is shown at the job's end. */
  load(recording: Recording, result: HTMLElement[]): void {
    this.recording = recording;
    this.result.replaceChildren(...result);
    this.slider.max = String(recording.frames.length - 1);
    const struck = recording.frames[this.awaited ?? -1];
    if (struck && isRefused(struck)) this.fault.value = struck.text;
    this.goTo(this.awaited ?? this.position);
    this.awaited = undefined;
  }

  press(key: string): boolean {
    const move = this.moves.find((each) => each.key === key);
    if (move) this.move(move.target());
    return move !== undefined;
  }

  /** Scrolls the graph, and not the page, to the stage that changed last. */
  reveal(): void {
    const stage = this.graph.querySelector(".latest")?.getBoundingClientRect();
    const frame = this.graph.getBoundingClientRect();
    if (stage && (stage.left < frame.left || stage.right > frame.right)) {
      this.graph.scrollLeft += (stage.left + stage.right - frame.left - frame.right) / 2;
    }
    if (stage && (stage.top < frame.top || stage.bottom > frame.bottom)) this.graph.scrollTop += stage.top - frame.top;
  }

  private moveButtons(): HTMLButtonElement[] {
    return this.moves.map(({ label, keyName, key }) => button(label, `Key: ${keyName}`, () => this.press(key)));
  }

  private faultForm(): HTMLElement {
    const input = this.fault;
    input.autocapitalize = "off";
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || input.value.trim() === "") return;
      this.strike(input.value.trim().replace(/^:?/, ":"));
      input.value = "";
    });
    return input;
  }

  private nextWith(kind: StageChange["kind"]): number {
    const isWanted = (frame: Frame, at: number): boolean =>
      at > this.position && frame.changes.some((change) => change.kind === kind);
    const found = this.recording.frames.findIndex(isWanted);
    return found < 0 ? Infinity : found;
  }

  /** It falls at the end of the scheduler's turn. A second fault before the first has been recorded follows it. */
  private strike(command: string): void {
    const frame = this.awaited ?? this.recording.frames.findIndex(({ endsTurn }, at) => endsTurn && at >= this.position);
    this.awaited = frame + 1;
    this.onFault({ recording: this.recording.number, frame, command });
  }

  private move(position: number): void {
    this.awaited = undefined;
    const wasHidden = this.result.hidden;
    this.goTo(position);
    if (!wasHidden || this.result.hidden) return;
    this.result.querySelector("tbody tr:is(:nth-child(4), :last-child)")?.scrollIntoView({ block: "nearest" });
  }

  private goTo(position: number): void {
    const { frames, executors } = this.recording;
    this.position = Math.max(0, Math.min(position, frames.length - 1));
    this.slider.value = String(this.position);
    this.count.textContent = `${this.position + 1}/${frames.length}`;
    const board = boardAfter(this.recording, this.position);
    this.graph.replaceChildren(drawBoard(board));
    this.notes.replaceChildren(...board.caches.map((cache) => drawCache(cache, executors)), repeatsOn(board));
    this.result.hidden = !frames.slice(this.position + 1).every(({ fault }) => fault);
    this.reveal();
    for (const [executor, kill] of this.executors.entries()) {
      const { outputs, blocks } = heldBy(board, executor);
      const holds = html("small", {}, `holds ${counted(outputs, "output")}${blocks > 0 ? `, ${blocks} cached` : ""}`);
      kill.replaceChildren(`Kill executor ${executor}`, holds);
    }
    this.lines.replaceChildren(...frames.slice(0, this.position + 1).slice(-LINES_SHOWN).map(lineOf));
  }
}

/** It keeps its line when it has nothing to say, so that the buttons under it stay where they are. */
function repeatsOn({ stages }: Board): HTMLElement {
  const count = stages.reduce((sum, { repeated }) => sum + repeated.size, 0);
  return count > 0 ? html("p", { class: "again" }, `${counted(count, "task")} ran again`) : html("p", {}, "\u00a0");
}

function isRefused({ fault }: Frame): boolean {
  return fault?.some((block) => block.kind === "diagnostic" && block.severity === "error") === true;
}

function lineOf(frame: Frame): HTMLElement {
  const { text, fault } = frame;
  if (!fault) return html("p", {}, text.trim());
  const said = fault.map((block) => {
    if (block.kind === "diagnostic") return [block.message, block.help ?? []].flat().join("; ");
    return block.kind === "text" ? block.text : "";
  });
  if (isRefused(frame)) return html("p", { class: "refused" }, `${text} · not done: ${said.join(" ")}`);
  return html("p", { class: "fault" }, `${text} · ${said.join(" ")}`);
}
