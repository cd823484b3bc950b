// Runs the script, whole or as a talk, and entries from the prompt, into the results.

import type { Outcome, Paragraph, Saved, Statement, Step } from "../core/protocol";
import type { Session } from "../core/session";
import type { ScriptEditor } from "../editors/script";
import { Cell, type Surroundings } from "./cell";
import { Talk } from "./talk";

export interface RunnerUser {
  /** Hears whenever a talk has moved, or nothing once none is being given. */
  onTalk(talk: Talk | undefined): void;
  keep(saved: Saved): void;
}

export class Runner {
  private talk: Talk | undefined;
  /** Those of the script's statements. */
  private cells: Cell[] = [];
  private hasFailed = false;
  private readonly surroundings: Surroundings;

  constructor(
    private readonly session: Session,
    private readonly editor: ScriptEditor,
    private readonly results: HTMLElement,
    private readonly user: RunnerUser,
  ) {
    this.surroundings = {
      mark: editor.mark.bind(editor),
      keep: user.keep.bind(user),
      enter: this.enter.bind(this),
      strike: session.strike.bind(session),
      goToLine: (line) => {
        editor.showLine(line);
        editor.focus();
      },
    };
    results.addEventListener("scroll", () => {
      user.onTalk(this.talk);
    });
  }

  get isPresenting(): boolean {
    return this.talk !== undefined;
  }

  /** Up to the first error. A script that `isNew` has just been opened, and is read from its start. */
  runAll(isNew: boolean): void {
    this.session.stop();
    this.session.enqueue(async () => {
      const [before, hadFailed, place] = [this.cells, this.hasFailed, this.results.scrollTop];
      const steps = await this.start();
      let outcome: Outcome = "succeeded";
      for (const step of steps) {
        if (outcome === "succeeded") outcome = await this.runStep(step);
      }
      this.hasFailed = outcome === "failed";
      const last = this.cells.findLast((cell) => cell.results !== "");
      // A hidden statement that fails is an exercise's check, and the task comes before that.
      if (isNew && !(this.hasFailed && last?.code !== "")) this.results.scrollTop = 0;
      else if (this.hasFailed || hadFailed) last?.element.scrollIntoView({ block: "end" });
      else this.showWhatIsNew(before, place);
      // A script that ends in `:step` is there for that.
      if (last?.element.querySelector(".stepper") && (isNew || place === 0)) last.element.scrollIntoView({ block: "nearest" });
      if (isNew || !document.activeElement?.closest(".cm-editor")) focusStepper(last?.element);
    });
  }

  startTalk(): void {
    this.session.stop();
    this.session.enqueue(async () => {
      const steps = await this.start();
      if (steps.length > 0) this.talk = new Talk(steps, this.results);
      await this.forward();
    });
  }

  continueTalk(): void {
    this.session.enqueue(() => this.forward());
  }

  goBackInTalk(): void {
    this.session.enqueue(() => {
      this.talk?.back();
      this.followTalk();
    });
  }

  enter(text: string): void {
    this.session.enqueue(async () => {
      const cell = this.addCell([], text);
      const reveal = (): void => {
        cell.element.scrollIntoView({ block: "start" });
      };
      cell.element.classList.add("entry");
      reveal();
      const outcome = await this.session.perform({ kind: "entry", text, faults: [] }, cell).finally(reveal);
      if (outcome === "quit") cell.add({ kind: "remark", text: "The session stays open in a page. Run starts a new one." });
      focusStepper(cell.element);
    });
  }

  /** The first result that an edit has changed. With none, the reader wants to see the same place again. */
  private showWhatIsNew(before: Cell[], place: number): void {
    const edited = this.cells.findIndex((cell, at) => cell.code !== before[at]?.code);
    const seen = new Set(before.map((cell) => cell.code + cell.results));
    const since = edited < 0 ? [] : this.cells.slice(edited);
    const fresh = since.find((cell) => cell.results !== "" && !seen.has(cell.code + cell.results)) ?? since[0];
    this.results.scrollTop = place;
    const isTall = (fresh?.element.offsetHeight ?? 0) > this.results.clientHeight;
    fresh?.element.scrollIntoView({ block: isTall ? "start" : "nearest" });
  }

  private async start(): Promise<Step[]> {
    this.talk = undefined;
    this.cells = [];
    this.user.onTalk(undefined);
    this.results.replaceChildren();
    this.editor.clearMarks();
    const steps = await this.session.perform({ kind: "script", text: this.editor.text }, this.addCell([]));
    return steps ?? [];
  }

  /** A talk goes on after an error, which may be the point of the statement. */
  private async forward(): Promise<void> {
    await this.talk?.forward((step) => {
      this.followTalk();
      return this.runStep(step);
    });
    this.followTalk();
    focusStepper(this.talk?.slide);
  }

  private followTalk(): void {
    const statement = this.talk?.step?.statement;
    if (statement) this.editor.showLine(statement.line);
    this.user.onTalk(this.talk);
  }

  private async runStep({ narration, hidden, statement }: Step): Promise<Outcome> {
    for (const each of hidden) {
      const outcome = await this.runStatement(each, true, this.addCell([]));
      if (outcome !== "succeeded") return outcome;
    }
    const cell = this.addCell(narration, statement?.text);
    return statement ? this.runStatement(statement, false, cell) : "succeeded";
  }

  private runStatement({ number }: Statement, hidden: boolean, cell: Cell): Promise<Outcome> {
    this.cells.push(cell);
    return this.session.perform({ kind: "statement", number, hidden, faults: [] }, cell).catch((error: unknown) => {
      cell.element.scrollIntoView({ block: "end" });
      throw error;
    });
  }

  private addCell(narration: Paragraph[], code?: string): Cell {
    const cell = new Cell(this.surroundings, narration, code);
    (this.talk?.slide ?? this.results).append(cell.element);
    return cell;
  }
}

function focusStepper(within: HTMLElement | undefined): void {
  within?.querySelector<HTMLElement>(".stepper")?.focus({ preventScroll: true });
}
