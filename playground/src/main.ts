// Puts the page together.

import { setUpAppearance } from "./appearance";
import { Engine } from "./core/engine";
import { Session } from "./core/session";
import { Desk } from "./documents/desk";
import { Shelf } from "./documents/shelf";
import { byId } from "./dom";
import { completer } from "./editors/common";
import { Prompt } from "./editors/prompt";
import { ScriptEditor } from "./editors/script";
import { Runner } from "./results/runner";
import type { Talk } from "./results/talk";
import { say } from "./status";
import { pressInStepper } from "./stepper/stepper";
import { recall, remember } from "./storage";

const results = byId("results", HTMLElement);
const progress = byId("progress", HTMLElement);
const stop = byId("stop", HTMLButtonElement);
const present = byId("present", HTMLButtonElement);
const back = byId("back", HTMLButtonElement);

/** A phone may end the whole page for its memory. The same script must not then end it again. */
let wasKilled = recall("running", "sessionStorage") !== undefined;

function noteRunning(isRunning: boolean): void {
  remember("running", isRunning ? "yes" : undefined, "sessionStorage");
}

const engine = new Engine();
// The core loads while the editors are made.
void engine.ask({ kind: "isUnfinished", text: "" }).catch(() => undefined);

const shelf: Shelf = new Shelf({
  offer: (entry) => {
    prompt.offer(entry);
  },
  changeFiles: (place, files) => {
    session.changeFiles(place, files);
  },
});
const session = new Session(engine, () => shelf.files, {
  busy: (isBusy) => {
    noteRunning(isBusy);
    stop.disabled = !isBusy;
    results.ariaBusy = String(isBusy);
    progress.textContent = isBusy ? "Running…" : "";
  },
  progress: (text) => {
    progress.textContent = `Running… ${text}`;
  },
});
const complete = completer(session, () => engine.paths);
const editor: ScriptEditor = new ScriptEditor(byId("editor", HTMLElement), complete, (text) => {
  desk.edit(text);
});
const desk = new Desk({ text: () => editor.text, show: editor.open.bind(editor), run: runOpened });
const runner = new Runner(session, editor, results, { onTalk: showTalk, keep: (saved) => void shelf.keep(saved) });
const prompt = new Prompt(byId("prompt", HTMLElement), complete, session, runner.enter.bind(runner));

function showTalk(talk: Talk | undefined): void {
  // It stays enabled at the end: a disabled button that has the focus swallows the keys.
  present.ariaDisabled = String(talk?.isAtTheEnd ?? false);
  back.hidden = !talk;
  if (!talk) present.textContent = "Present";
  else present.textContent = talk.isAtTheEnd ? "The end" : `Next ${talk.shown}/${talk.total}`;
}

function run(): void {
  say("");
  runner.runAll(false);
}

function runOpened(): void {
  if (!wasKilled) {
    say("");
    runner.runAll(true);
    return;
  }
  wasKilled = false;
  results.ariaBusy = "false";
  noteRunning(false);
  say("The page ended while something ran, perhaps for lack of memory. So this script waits for Run.");
}

/** Says whether the key was taken. A clicker has only Page Down and Page Up, so those close an enlarged picture. */
function press(event: KeyboardEvent): boolean {
  const isWithControl = event.ctrlKey || event.metaKey;
  const turnsPage = ["PageDown", "PageUp"].includes(event.key) && runner.isPresenting && !editor.hasFocus && !isWithControl;
  const dialog = document.querySelector<HTMLDialogElement>("dialog[open]");
  if (dialog && !(turnsPage && dialog.matches(".enlarged"))) return false;
  if (dialog) dialog.close();
  else if (isWithControl && event.key === "Enter") run();
  else if (event.key === "Escape" && !event.defaultPrevented) session.stop();
  else if (turnsPage && event.key === "PageDown") runner.continueTalk();
  else if (turnsPage) runner.goBackInTalk();
  else if (isWithControl && event.key === "." && document.activeElement?.closest("#prompt")) editor.focus();
  else if (isWithControl && event.key === ".") prompt.focus();
  else return pressInStepper(event, results);
  return true;
}

setUpAppearance();
byId("keys", HTMLElement).append(...prompt.touchKeys());
byId("run", HTMLButtonElement).addEventListener("click", run);
present.addEventListener("click", () => {
  say("");
  if (runner.isPresenting) runner.continueTalk();
  else runner.startTalk();
});
back.addEventListener("click", runner.goBackInTalk.bind(runner));
stop.addEventListener("click", session.stop.bind(session));
addEventListener("keydown", (event) => {
  if (press(event)) event.preventDefault();
});
addEventListener("pagehide", () => {
  noteRunning(false);
});
void desk.openAddress();
