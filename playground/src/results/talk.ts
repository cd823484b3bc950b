// A script that is shown a step at a time. A step that is taller than the window is paged through.

import type { Step } from "../core/protocol";
import { html } from "../dom";

/** The share of the window that one key scrolls. */
const PAGE = 0.85;
/** In pixels. So little out of sight is only a margin. */
const SLACK = 6;

export class Talk {
  /** One for each step that has run. Going back hides it, and it does not run again. */
  private readonly slides: HTMLElement[] = [];
  private count = 0;

  constructor(
    private readonly steps: Step[],
    private readonly results: HTMLElement,
  ) {}

  /** How many steps are shown. */
  get shown(): number {
    return this.count;
  }

  /** The last step is only the narration that ends the script. */
  get total(): number {
    return this.steps.length - (this.steps.at(-1)?.narration.length === 0 ? 1 : 0);
  }

  get isAtTheEnd(): boolean {
    return this.shown >= this.total && this.hiddenBelow() <= SLACK;
  }

  /** The step that is shown last, which entries at the prompt join. */
  get slide(): HTMLElement | undefined {
    return this.slides[this.count - 1];
  }

  get step(): Step | undefined {
    return this.steps[this.count - 1];
  }

  /** `run` is called for a step that has not run yet, once its slide is there. */
  async forward(run: (step: Step) => Promise<unknown>): Promise<void> {
    if (this.hiddenBelow() > SLACK) {
      this.results.scrollTop += PAGE * this.results.clientHeight;
      return;
    }
    const step = this.steps[this.count];
    if (!step || this.count >= this.total) return;
    const known = this.slides[this.count];
    const slide = known ?? this.results.appendChild(html("div", { class: "slide" }));
    this.slides[this.count] = slide;
    this.count += 1;
    slide.hidden = false;
    if (!known) await run(step);
    slide.scrollIntoView({ block: "start" });
  }

  back(): void {
    if (!this.slide) return;
    const hiddenAbove = this.results.getBoundingClientRect().top - this.slide.getBoundingClientRect().top;
    if (hiddenAbove > SLACK) {
      this.results.scrollTop -= Math.min(hiddenAbove, PAGE * this.results.clientHeight);
    } else if (this.count > 1) {
      this.slide.hidden = true;
      this.count -= 1;
      this.results.scrollTop = this.results.scrollHeight;
    }
  }

  private hiddenBelow(): number {
    return (this.slide?.getBoundingClientRect().bottom ?? 0) - this.results.getBoundingClientRect().bottom;
  }
}
