// The script's editor, with the last run's diagnostics on their lines.

import { type Diagnostic as Mark, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, Prec } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";

import type { Diagnostic } from "../core/protocol";
import { type Completer, editing } from "./common";

export class ScriptEditor {
  private readonly view: EditorView;
  /** The text that the marks are about. */
  private marked = "";
  private marks = new Map<string, Mark>();

  constructor(
    parent: HTMLElement,
    private readonly complete: Completer,
    private readonly onEdit: (text: string) => void,
  ) {
    this.view = new EditorView({ parent });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Another document, with no edits to undo. */
  open(doc: string): void {
    const extensions = [
      // Ctrl-Enter is the page's.
      Prec.high(keymap.of([{ key: "Mod-Enter", run: () => true }])),
      editing("Script", this.complete, false),
      lineNumbers(),
      lintGutter(),
      highlightActiveLine(),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) this.onEdit(this.text);
      }),
    ];
    this.view.setState(EditorState.create({ doc, extensions }));
    this.view.scrollDOM.scrollTop = 0;
  }

  get hasFocus(): boolean {
    return this.view.dom.contains(document.activeElement);
  }

  focus(): void {
    this.view.focus();
  }

  showLine(line: number): void {
    const { doc } = this.view.state;
    const anchor = doc.line(Math.min(line, doc.lines)).from;
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { yMargin: 60 }) });
  }

  clearMarks(): void {
    this.marked = this.text;
    this.marks.clear();
    this.view.dispatch(setDiagnostics(this.view.state, []));
  }

  mark({ labels, severity, message, help }: Diagnostic): void {
    const label = labels.find(({ source }) => source === "script");
    if (!label || this.text !== this.marked) return;
    const { doc } = this.view.state;
    const line = doc.line(Math.min(label.line, doc.lines));
    const from = Math.max(line.from, line.to - label.toLineEnd);
    this.marks.set(`${from} ${message}`, {
      from,
      to: Math.min(from + label.length, doc.length),
      severity: severity === "error" || severity === "warning" ? severity : "info",
      message: help === null ? message : `${message}\n${help}`,
    });
    this.view.dispatch(setDiagnostics(this.view.state, [...this.marks.values()]));
  }
}
