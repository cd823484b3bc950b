// An element for each kind of result.

import type { Block, Diagnostic, Label, Recording, Table } from "../core/protocol";
import { button, html } from "../dom";
import { download } from "./downloads";
import { picture } from "./pictures";

/** Only a cell with more characters than this wraps. */
const LONG_CELL = 28;
/** In a narrow table of so many columns, one of sentences goes under the others. */
const MANY_COLUMNS = 4;

/** What a block asks of the statement that showed it, and of the page. */
export interface Origin {
  code: string;
  goToLine(line: number): void;
  enter(entry: string): void;
}

export function elementOf(block: Exclude<Block, Recording>, origin: Origin): HTMLElement {
  switch (block.kind) {
    case "text":
      return html("pre", { class: /\S {2}/.test(block.text) ? "text columns" : "text" }, block.text);
    case "remark":
      return html("p", { class: "remark" }, block.text);
    case "table":
      return table(block);
    case "picture":
      return picture(block.svg, origin.code);
    case "diagnostic":
      return diagnostic(block, origin);
    case "saved":
      return download(block);
  }
}

function table({ titles, isNumber, rows, caption }: Table): HTMLElement {
  const last = titles.length - 1;
  const isSentence = (cell = ""): boolean => cell.split(" ").length > 3;
  const endsInProse = titles.length >= MANY_COLUMNS && rows.some((cells) => isSentence(cells[last]));
  const classOf = (cell: string, column: number): string => {
    if (isNumber[column]) return "number";
    return cell.length > LONG_CELL || (endsInProse && column === last) ? "long" : "";
  };
  const row = (tag: "th" | "td", cells: string[]): HTMLElement =>
    html("tr", {}, ...cells.map((cell, column) => html(tag, { class: classOf(cell, column) }, cell)));
  const body = html("tbody", {}, ...rows.map((cells) => row("td", cells)));
  const made = html("table", endsInProse ? { class: "ends-in-prose" } : {}, html("thead", {}, row("th", titles)), body);
  made.style.setProperty("--columns", String(last));
  return html("div", { class: "table" }, html("div", { class: "scrolls" }, made), html("p", { class: "remark" }, caption));
}

/** A sentence has code between backticks. One of several lines is code from the second on. */
export function withCode(text: string): (HTMLElement | string)[] {
  return text.split(/`([^`\n]+)`|(\n[^]*)/).flatMap((piece: string | undefined, at) => {
    if (piece === undefined) return [];
    return at % 3 === 0 ? piece : html("code", {}, piece);
  });
}

/** Code that asks for help becomes a link to it. */
function linked(piece: HTMLElement | string, origin: Origin): HTMLElement | string {
  const entry = typeof piece === "string" ? "" : piece.textContent;
  if (!/^:help \w+$/.test(entry)) return piece;
  return button(entry, "Show it", () => {
    origin.enter(entry);
  });
}

function diagnostic({ severity, message, labels, notes, help }: Diagnostic, origin: Origin): HTMLElement {
  const line = (title: string, text: string): HTMLElement =>
    html("p", {}, html("strong", {}, `${title}: `), ...withCode(text).map((piece) => linked(piece, origin)));
  return html(
    "div",
    { class: `diagnostic ${severity}` },
    line(severity.charAt(0).toUpperCase() + severity.slice(1), message),
    ...labels.map((label) => excerpt(label, origin)),
    ...notes.map((note) => line("Note", note)),
    ...(help === null ? [] : [line("Help", help)]),
  );
}

function excerpt({ source, line, before, marked, after, message }: Label, origin: Origin): HTMLElement {
  const go = (): void => {
    origin.goToLine(line);
  };
  const place = source === "script" ? button(`line ${line}`, "Go to it", go) : html("span", {}, `${source}:${line}`);
  const code = html("code", {}, before, html("mark", {}, marked || " "), after);
  return html("div", { class: "excerpt" }, place, html("div", {}, code, html("p", {}, message)));
}
