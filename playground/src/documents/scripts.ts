// The scripts on offer. Each has an original and perhaps an edit, and nothing here loses a text that was typed.

import { recall, remember, StoredTexts } from "../storage";

/** By name, from `bundle.js`. The first example is the one that the page opens on. */
declare const EXAMPLES: Record<string, string>;
declare const EXERCISES: Record<string, string>;

const FIRST = Object.keys(EXAMPLES)[0] ?? "";
const BUILT_IN = new Map([...Object.entries(EXAMPLES), ["an empty script", ""], ...Object.entries(EXERCISES)]);
const LONGEST_NAME = 60;

/** A script that was removed, or the edit that a Revert took away. */
export interface Removed {
  /** When that was, in milliseconds since 1970. */
  time: number;
  name: string;
  original: string;
  text: string;
}

export class Scripts {
  /** Of the user's own scripts. It is empty unless the script came from a link or an example. */
  private readonly originals = new StoredTexts("link:");
  private readonly edits = new StoredTexts("script:");
  private readonly bin = new StoredTexts("removed:");
  private chosen: string;

  constructor() {
    const last = recall("open");
    this.chosen = last !== undefined && this.has(last) ? last : FIRST;
  }

  /** Each group's title, and its names. */
  get groups(): [string, string[]][] {
    const stored = new Set([...this.originals.names, ...this.edits.names]);
    const own = [...stored].filter((name) => !BUILT_IN.has(name));
    return [
      ["Your scripts", own.sort(new Intl.Collator("en", { numeric: true }).compare)],
      ["Examples", [...BUILT_IN.keys()].filter((name) => !Object.hasOwn(EXERCISES, name))],
      ["Exercises", Object.keys(EXERCISES)],
    ];
  }

  /** The latest first. */
  get removed(): Removed[] {
    const all = this.bin.names.map((time) => JSON.parse(this.bin.get(time) ?? "") as Removed);
    return all.sort((a, b) => b.time - a.time);
  }

  get name(): string {
    return this.chosen;
  }

  get text(): string {
    return this.edits.get(this.name) ?? this.originalOf(this.name);
  }

  get canRevert(): boolean {
    return this.isEdited(this.name) && this.originalOf(this.name) !== "";
  }

  /** An example stays on offer, so only its edit can be removed. */
  get canRemove(): boolean {
    return !BUILT_IN.has(this.name) || this.isEdited(this.name);
  }

  /** Whether it differs from an original that it has. */
  isEdited(name: string): boolean {
    return this.edits.get(name) !== undefined && (BUILT_IN.has(name) || this.originalOf(name) !== "");
  }

  choose(name: string): void {
    this.chosen = name;
    remember("open", name);
  }

  /** Says whether the text will survive a reload. */
  edit(text: string): boolean {
    return this.edits.set(this.name, text === this.originalOf(this.name) ? undefined : text) && remember("open", this.name);
  }

  create(): void {
    this.add(this.freeName("my script"), "", "");
  }

  /**
   * Opens what the user has made of this script before, or else a new copy. A script that only has the same text
   * is never opened: it may be the one that the link was made from, which trying the link must leave alone.
   */
  chooseLinked(script: string): void {
    const copies = this.groups.flatMap(([, names]) => names).filter((name) => this.originalOf(name) === script);
    const known = copies.find((name) => this.isEdited(name)) ?? copies[0];
    const title = /^(?:\/\/|#) *#+ *(.+)/m.exec(script)?.[1]?.trim().slice(0, LONGEST_NAME);
    if (known !== undefined && script !== "") this.choose(known);
    else this.add(this.freeName(title === undefined ? "from a link" : `${title} (link)`), script, script);
  }

  /** An example is copied, and its edit goes with the copy. It throws if the name will not do. */
  rename(typed: string): void {
    const [old, name] = [this.name, typed.trim().replace(/\s+/g, " ")];
    if (name === old) return;
    if (name === "" || name.length > LONGEST_NAME) throw new Error(`A name has 1 to ${LONGEST_NAME} characters.`);
    if (this.has(name)) throw new Error(`There is a script called “${name}” already.`);
    if (this.add(name, this.originalOf(old), this.text)) this.forget(old);
  }

  revert(): Removed {
    const removed = this.putInBin();
    this.edits.set(this.name, undefined);
    return removed;
  }

  remove(): Removed {
    const removed = this.putInBin();
    this.forget(this.name);
    if (!this.has(this.name)) this.choose(FIRST);
    return removed;
  }

  /** Under its old name, unless that has another text by now. */
  restore(removed: Removed): void {
    const { name, original, text } = removed;
    const isVacant = this.edits.get(name) === undefined && this.originalOf(name) === original;
    if (this.add(isVacant ? name : this.freeName(name), original, text)) this.discard(removed);
  }

  discard({ time }: Removed): void {
    this.bin.set(String(time), undefined);
  }

  /** Takes over other tabs' changes, which the next edit here would else wipe out. */
  followOtherTabs(onChange: () => void): void {
    for (const texts of [this.originals, this.edits, this.bin]) {
      texts.followOtherTabs(() => {
        if (!this.has(this.name)) this.chosen = FIRST;
        onChange();
      });
    }
  }

  private has(name: string): boolean {
    return BUILT_IN.has(name) || (this.originals.get(name) ?? this.edits.get(name)) !== undefined;
  }

  private originalOf(name: string): string {
    return BUILT_IN.get(name) ?? this.originals.get(name) ?? "";
  }

  private freeName(wanted: string): string {
    let name = wanted;
    for (let number = 2; this.has(name); number++) name = `${wanted} ${number}`;
    return name;
  }

  /** And chooses it. Says whether it will survive a reload. */
  private add(name: string, original: string, text: string): boolean {
    const isKept = BUILT_IN.has(name) || this.originals.set(name, original);
    this.choose(name);
    return this.edit(text) && isKept;
  }

  private forget(name: string): void {
    this.originals.set(name, undefined);
    this.edits.set(name, undefined);
  }

  private putInBin(): Removed {
    const time = Math.max(Date.now(), (this.removed[0]?.time ?? 0) + 1);
    const removed = { time, name: this.name, original: this.originalOf(this.name), text: this.text };
    this.bin.set(String(time), JSON.stringify(removed));
    return removed;
  }
}
