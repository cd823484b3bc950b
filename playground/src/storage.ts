// What survives a reload. A browser may refuse to store anything, and the page then works without.

const PREFIX = "rddsh:";

/** All tabs share `localStorage`, and each has its own `sessionStorage`. */
type Store = "localStorage" | "sessionStorage";

export function recall(key: string, store: Store = "localStorage"): string | undefined {
  try {
    return window[store].getItem(PREFIX + key) ?? undefined;
  } catch {
    return undefined;
  }
}

/** All that is remembered under keys that start so, by the rest of the key. */
function recallAll(start: string): Map<string, string> {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + start));
    return new Map(keys.map((key) => [key.slice((PREFIX + start).length), localStorage.getItem(key) ?? ""]));
  } catch {
    return new Map();
  }
}

/** Says whether it could. With no value, it forgets. */
export function remember(key: string, value: string | undefined, store: Store = "localStorage"): boolean {
  try {
    if (value === undefined) window[store].removeItem(PREFIX + key);
    else window[store].setItem(PREFIX + key, value);
    return true;
  } catch {
    return false;
  }
}

/** Texts by name, under keys that start alike. They are held here too, in case the browser stores nothing. */
export class StoredTexts {
  private readonly texts: Map<string, string>;

  constructor(private readonly start: string) {
    this.texts = recallAll(start);
  }

  get names(): string[] {
    return [...this.texts.keys()];
  }

  get(name: string): string | undefined {
    return this.texts.get(name);
  }

  /** Says whether it will survive a reload. With no text, it forgets. */
  set(name: string, text: string | undefined): boolean {
    this.hold(name, text);
    return remember(this.start + name, text);
  }

  /** Takes over what other tabs store, and then tells `onChange`. */
  followOtherTabs(onChange: () => void): void {
    addEventListener("storage", ({ key, newValue }) => {
      if (!key?.startsWith(PREFIX + this.start)) return;
      this.hold(key.slice((PREFIX + this.start).length), newValue ?? undefined);
      onChange();
    });
  }

  private hold(name: string, text: string | undefined): void {
    if (text === undefined) this.texts.delete(name);
    else this.texts.set(name, text);
  }
}
