// The prompt: an editor whose Enter runs the entry, and whose arrows go through earlier ones.

import { acceptCompletion, startCompletion } from "@codemirror/autocomplete";
import { insertNewlineAndIndent } from "@codemirror/commands";
import { EditorView, keymap, placeholder } from "@codemirror/view";

import type { Session } from "../core/session";
import { button } from "../dom";
import { say } from "../status";
import { recall, remember } from "../storage";
import { type Completer, editing } from "./common";

const HISTORY_ENTRIES = 200;
/** Between stored entries, which may have several lines. */
const SEPARATOR = "\0";

function storedHistory(): string[] {
  return recall("history")?.split(SEPARATOR) ?? [];
}

export class Prompt {
  private readonly view: EditorView;
  private readonly history = storedHistory();
  /** Which entry is shown. One past the last is the one being typed. */
  private shown = this.history.length;
  private typed = recall("entry") ?? "";
  /** What Enter was pressed on. It stays at the prompt until it can run, so a Stop does not lose it. */
  private entered: string | undefined;

  constructor(
    parent: HTMLElement,
    complete: Completer,
    private readonly session: Session,
    private readonly run: (text: string) => void,
  ) {
    const keys = keymap.of([
      { key: "Enter", run: () => this.enter(), shift: insertNewlineAndIndent },
      { key: "Mod-Enter", run: () => true },
      { key: "ArrowUp", run: () => this.isAtEdge(-1) && this.turn(-1) },
      { key: "ArrowDown", run: () => this.isAtEdge(1) && this.turn(1) },
    ]);
    const keep = EditorView.updateListener.of((update) => {
      if (update.docChanged) remember("entry", this.text);
    });
    const extensions = [keys, editing("Prompt", complete, false), placeholder("Try :help"), keep];
    this.view = new EditorView({ parent, extensions });
    this.show(this.typed);
  }

  /** The keys that a phone's keyboard lacks. */
  touchKeys(): HTMLElement[] {
    const complete = (): boolean => {
      this.focus();
      return acceptCompletion(this.view) || startCompletion(this.view);
    };
    const keys = [
      button("Tab", "Complete", complete),
      button("↑", "Earlier entry", () => this.turn(-1)),
      button("↓", "Later entry", () => this.turn(1)),
      button("↵", "Run the entry", () => this.enter()),
    ];
    for (const key of keys) {
      key.ariaLabel = key.title;
      // The prompt keeps the focus, or the keyboard would close.
      key.addEventListener("mousedown", (event) => {
        event.preventDefault();
      });
    }
    return keys;
  }

  private get text(): string {
    return this.view.state.doc.toString();
  }

  /** Puts an entry there for the user to run. What was being typed goes into the history. */
  offer(text: string): void {
    this.addToHistory(this.text);
    this.show(text);
    this.focus();
  }

  focus(): void {
    this.view.focus();
  }

  private show(text: string): void {
    this.view.dispatch({ changes: { from: 0, to: this.text.length, insert: text }, selection: { anchor: text.length } });
  }

  private addToHistory(text: string): void {
    if (text.trim() !== "" && this.history.at(-1) !== text) {
      this.history.push(text);
      // Another tab may have added its own.
      remember("history", [...storedHistory(), text].slice(-HISTORY_ENTRIES).join(SEPARATOR));
    }
    this.shown = this.history.length;
  }

  private enter(): boolean {
    if (this.text.trim() === "") return true;
    const isWaiting = this.entered !== undefined;
    this.entered = this.text;
    this.show(`${this.text}\n`);
    if (this.session.isBusy) say("The entry waits until this run has ended.");
    if (!isWaiting) void this.runWhenFree();
    return true;
  }

  /** Two blank lines end an entry that will not close, so that its error can be seen. */
  private async runWhenFree(): Promise<void> {
    const stops = this.session.stops;
    let [text, isUnfinished] = ["", false];
    while (this.entered !== text && this.session.stops === stops) {
      await this.session.whenFree();
      text = this.entered ?? "";
      isUnfinished = this.session.stops === stops && (await this.session.consult({ kind: "isUnfinished", text })) === true;
    }
    this.entered = undefined;
    if (this.session.stops !== stops) {
      this.show(this.text.trimEnd());
      say("The entry has not run. It is still at the prompt.");
      return;
    }
    say("");
    if (!this.text.startsWith(`${text}\n`) || (isUnfinished && !text.endsWith("\n\n"))) return;
    this.addToHistory(text);
    this.show(this.text.slice(text.length + 1));
    this.run(text);
  }

  /** Inside an entry of several lines, the arrows move the cursor. */
  private isAtEdge(way: -1 | 1): boolean {
    const { doc, selection } = this.view.state;
    return doc.lineAt(selection.main.head).number === (way < 0 ? 1 : doc.lines);
  }

  private turn(way: -1 | 1): boolean {
    const next = this.shown + way;
    if (next < 0 || next > this.history.length) return false;
    if (this.shown === this.history.length) this.typed = this.text;
    this.shown = next;
    this.show(this.history[next] ?? this.typed);
    return true;
  }
}
