// The files that the user has given or a script has saved: their list, and the ways to add and remove one.

import { type Files, type HeldFile, liesAt } from "../core/engine";
import type { Saved } from "../core/protocol";
import { button, byId, counted, html } from "../dom";
import { reasonOf, say } from "../status";
import { unzipped } from "./archives";
import { contentsOf, droppedFiles, type Given, topOf } from "./files";
import { fromBase64 } from "./link";
import { type Offer, offerFor } from "./offers";

/** The files that the examples read, in base64 by their paths, from `bundle.js`. */
declare const DATA: Record<string, string>;

const BUILT_IN = Object.entries(DATA).map(([path, base64]) => [path, { blob: fromBase64(base64), isSaved: false }] as const);

export interface ShelfUser {
  /** Puts an entry at the prompt. */
  offer(entry: string): void;
  changeFiles(place: string, files: Files): void;
}

/** A file, or a folder. */
interface Item {
  files: Files;
  isSaved: boolean;
  entry: string;
}

export class Shelf {
  private readonly items = new Map<string, Item>();

  constructor(private readonly user: ShelfUser) {
    const chooser = byId("chooser", HTMLInputElement);
    const refuse = (error: unknown): void => {
      say(`Not added: ${reasonOf(error)}.`);
    };
    byId("add", HTMLButtonElement).addEventListener("click", () => {
      chooser.click();
    });
    chooser.addEventListener("change", () => {
      this.take(Array.from(chooser.files ?? [], (file) => ({ path: file.name, file }))).catch(refuse);
      chooser.value = "";
    });
    addEventListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.add("dropping");
    });
    addEventListener("dragleave", () => {
      document.body.classList.remove("dropping");
    });
    addEventListener("drop", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.remove("dropping");
      droppedFiles(event.dataTransfer).then((given) => this.take(given)).catch(refuse);
    });
  }

  /** The examples' files, and all on the shelf. */
  get files(): Files {
    return new Map([...BUILT_IN, ...[...this.items.values()].flatMap((item) => [...item.files])]);
  }

  /** The session has it already, and later ones get it. What was given comes back at the next Run, if it was saved over. */
  async keep({ path, files }: Saved): Promise<void> {
    const overlaps = (other: string): boolean => liesAt(other, path) || liesAt(path, other);
    if ([...this.files].some(([other, file]) => !file.isSaved && overlaps(other))) return;
    const given = files.map((each) => ({ path: each.path, file: new File([each.text], each.path.replace(/.*\//, "")) }));
    const held = given.map((each) => [each.path, { blob: each.file, isSaved: true }] as const);
    const item = { files: new Map(held), isSaved: true, entry: "" };
    this.put(path, item);
    item.entry = (await offerFor(path, given)).entry;
  }

  /** What cannot be added keeps nothing else from it. A folder is added whole or not at all. */
  private async take(given: Given[]): Promise<void> {
    if (given.length === 0) throw new Error("there was no file in that");
    const [added, refusals] = [new Map<string, Offer>(), [] as string[]];
    for (const name of new Set(given.map(({ path }) => topOf(path)))) {
      try {
        const files = await unzipped(given.filter(({ path }) => topOf(path) === name));
        const place = topOf(files[0]?.path ?? name);
        added.set(place, await this.add(place, files));
      } catch (error) {
        refusals.push(`Not added: ${name}. ${reasonOf(error)}.${this.items.has(name) ? " The earlier one stays." : ""}`);
      }
    }
    const offers = [...added.values()];
    if (offers[0]) this.user.offer(offers[0].entry);
    const news = added.size > 0 ? [`Added ${[...added.keys()].join(", ")}. Nothing leaves this page.`] : [];
    say([...refusals, ...news, ...offers.flatMap(({ warning }) => warning ?? [])].join(" "));
  }

  private async add(name: string, given: Given[]): Promise<Offer> {
    const files = new Map<string, HeldFile>();
    for (const each of given) files.set(each.path, { blob: await contentsOf(each), isSaved: false });
    const offer = await offerFor(name, given);
    this.put(name, { files, isSaved: false, entry: offer.entry });
    this.publish(name);
    return offer;
  }

  /** In place of all that was at that name. With no item, it only removes that. */
  private put(name: string, item: Item | undefined): void {
    for (const other of this.items.keys()) {
      if (liesAt(other, name)) this.items.delete(other);
    }
    if (item) this.items.set(name, item);
    const list = byId("files", HTMLElement);
    list.replaceChildren(...[...this.items].map(([each, held]) => this.row(each, held)));
    if (item) list.scrollTop = list.scrollHeight;
  }

  private publish(name: string): void {
    this.user.changeFiles(name, new Map([...this.files].filter(([path]) => liesAt(path, name))));
  }

  private row(name: string, item: Item): HTMLElement {
    const offer = button(name, "Put a line that reads it at the prompt", () => {
      this.user.offer(item.entry);
    });
    const remove = button("✕", `Remove ${name}`, () => {
      this.put(name, undefined);
      this.publish(name);
      say(`Removed ${name} from the page.`);
    });
    remove.ariaLabel = remove.title;
    const lines = [...item.files].map(([path, { blob }]) => `${path} · ${sizeOf(blob)}`).sort();
    const single = item.files.get(name);
    const about = `${single ? sizeOf(single.blob) : counted(lines.length, "file")}${item.isSaved ? ", saved" : ""}`;
    const listing = single ? html("small", {}, about) : html("details", {}, html("summary", {}, about), lines.join("\n"));
    return html("li", {}, remove, offer, listing);
  }
}

function sizeOf({ size }: Blob): string {
  if (size < 1 << 10) return `${size} B`;
  return size < 1 << 20 ? `${(size / (1 << 10)).toFixed(1)} KiB` : `${(size / (1 << 20)).toFixed(1)} MiB`;
}
