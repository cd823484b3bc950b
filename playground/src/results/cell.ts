// One statement in the results: its narration, its text, and what it showed.

import type { Block, Diagnostic, Fault, Paragraph, Saved } from "../core/protocol";
import type { Outlet } from "../core/session";
import { html } from "../dom";
import { highlighted } from "../editors/language";
import { Stepper } from "../stepper/stepper";
import { elementOf, type Origin, withCode } from "./blocks";

const FAILED_CHECK = "assertion failed: ";

/** What a cell asks of the rest of the page. */
export interface Surroundings extends Omit<Origin, "code"> {
  mark(diagnostic: Diagnostic): void;
  keep(saved: Saved): void;
  strike(cell: Cell, fault: Fault): void;
}

export class Cell implements Outlet {
  readonly element = html("section", { class: "cell" });
  private readonly shown = html("div", { class: "shown" });
  /** By the number of their recording. They stay when a fault has the statement run again. */
  private readonly steppers = new Map<number, Stepper>();

  constructor(
    private readonly page: Surroundings,
    narration: Paragraph[] = [],
    readonly code = "",
  ) {
    this.element.append(...narration.map(paragraph));
    if (code !== "") this.element.append(html("pre", { class: "code" }, highlighted(code)));
    this.element.append(this.shown);
  }

  /** What it showed besides remarks, in a form that can be compared. */
  get results(): string {
    return Array.from(this.shown.querySelectorAll(":scope > :not(.remark)"), (block) => block.outerHTML).join("");
  }

  add(block: Block): void {
    this.shown.append(this.elementOf(block));
  }

  replace(blocks: Block[]): void {
    const focused = document.activeElement;
    this.shown.replaceChildren(...blocks.map((block) => this.elementOf(block)));
    for (const stepper of this.steppers.values()) stepper.reveal();
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  }

  private elementOf(block: Block): HTMLElement {
    // A hidden assertion is an exercise's check, and its own line is not the one to change.
    if (block.kind === "diagnostic" && this.code === "" && block.message.startsWith(FAILED_CHECK)) {
      const hint = withCode(block.message.slice(FAILED_CHECK.length));
      return html("p", { class: "diagnostic hint" }, html("strong", {}, "Hint: "), ...hint);
    }
    if (block.kind === "diagnostic") this.page.mark(block);
    if (block.kind === "saved") this.page.keep(block);
    if (block.kind !== "recording") return elementOf(block, { ...this.page, code: this.code });
    const strike = (fault: Fault): void => {
      this.page.strike(this, fault);
    };
    const stepper = this.steppers.get(block.number) ?? new Stepper(block, strike);
    this.steppers.set(block.number, stepper);
    stepper.load(block, block.result.map((part) => this.elementOf(part)));
    return stepper.element;
  }
}

function paragraph({ text, isHeading, isItem }: Paragraph): HTMLElement {
  return html(isHeading ? "h2" : "p", isItem ? { class: "item" } : {}, ...withCode(text));
}
