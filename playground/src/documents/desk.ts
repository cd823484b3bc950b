// The controls for scripts: the menu, Revert, links, and the dialog that names, removes and restores them.

import { button, byId, counted, html } from "../dom";
import { reasonOf, say } from "../status";
import { hasScript, linkTo, scriptIn } from "./link";
import { type Removed, Scripts } from "./scripts";

export interface DeskUser {
  /** What the editor holds. */
  text(): string;
  show(text: string): void;
  /** Runs what has just been shown. */
  run(): void;
}

export class Desk {
  private readonly scripts = new Scripts();
  private readonly menu = byId("scripts", HTMLSelectElement);
  private readonly revertButton = byId("revert", HTMLButtonElement);
  private readonly removeButton = byId("remove", HTMLButtonElement);
  private readonly dialog = byId("desk", HTMLDialogElement);
  private readonly name = byId("name", HTMLInputElement);

  constructor(private readonly user: DeskUser) {
    const clicks = {
      manage: () => {
        this.showDialog();
      },
      "close-desk": () => {
        this.dialog.close();
      },
      create: () => {
        this.scripts.create();
        this.open();
        say(`This is “${this.scripts.name}”. Scripts… gives it another name.`);
      },
      remove: () => {
        this.offerUndo(`Removed “${this.scripts.name}”.`, this.scripts.remove());
      },
      revert: () => {
        this.offerUndo("The original is back. Your version is kept under Scripts…", this.scripts.revert());
      },
      link: () => void this.copyLink(),
    };
    for (const [id, act] of Object.entries(clicks)) byId(id, HTMLButtonElement).addEventListener("click", act);
    byId("renaming", HTMLFormElement).addEventListener("submit", (event) => {
      event.preventDefault();
      this.rename();
    });
    this.menu.addEventListener("change", () => {
      this.scripts.choose(this.menu.value);
      this.open();
    });
    addEventListener("hashchange", () => void this.openAddress());
    this.scripts.followOtherTabs(() => {
      this.refresh();
      // The editor has its own line ends.
      if (this.scripts.text.replace(/\r\n?/g, "\n") === user.text()) return;
      user.show(this.scripts.text);
      forgetLink();
      say("This script has been changed in another tab.");
    });
  }

  edit(text: string): void {
    if (!this.scripts.edit(text)) say("This browser will not keep your edits. Copy a link before you leave.");
    this.refresh();
    forgetLink();
  }

  /** The script in the page's address, or else the one that was open last. */
  async openAddress(): Promise<void> {
    if (!hasScript(location.hash)) {
      this.showAndRun();
      return;
    }
    const script = await scriptIn(location.hash).catch(() => undefined);
    if (script !== undefined) this.scripts.chooseLinked(script);
    this.showAndRun();
    const removed = this.scripts.removed.find(({ original, text }) => original === script && text !== script);
    if (script === undefined) say("The script in this link cannot be read. The link may have been cut short.");
    else if (this.scripts.canRevert) say("You have worked on this link before, and this is your version. Revert starts afresh.");
    else if (removed) say("You have worked on this link before.", this.restoreButton("Open your version", removed));
  }

  private open(): void {
    this.dialog.close();
    forgetLink();
    this.showAndRun();
  }

  private showAndRun(): void {
    this.refresh();
    this.user.show(this.scripts.text);
    this.user.run();
  }

  private refresh(): void {
    const option = (name: string): HTMLElement =>
      html("option", { value: name }, this.scripts.isEdited(name) ? `${name} (edited)` : name);
    const groups = this.scripts.groups.filter(([, names]) => names.length > 0);
    this.menu.replaceChildren(...groups.map(([label, names]) => html("optgroup", { label }, ...names.map(option))));
    this.menu.value = this.scripts.name;
    this.revertButton.hidden = !this.scripts.canRevert;
  }

  private showDialog(): void {
    const row = (removed: Removed): HTMLElement => {
      const when = new Date(removed.time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
      const discard = button("Delete for good", `Delete ${removed.name}`, () => {
        if (!confirm(`Delete “${removed.name}”? This cannot be undone.`)) return;
        this.scripts.discard(removed);
        this.showDialog();
      });
      const size = counted(removed.text.length, "character");
      const about = html("span", { title: removed.text }, removed.name, html("small", {}, `${when} · ${size}`));
      return html("li", {}, about, this.restoreButton("Restore", removed), discard);
    };
    byId("removed", HTMLElement).replaceChildren(...this.scripts.removed.map(row));
    byId("name-fault", HTMLElement).textContent = "";
    this.name.value = this.scripts.name;
    this.removeButton.disabled = !this.scripts.canRemove;
    this.dialog.showModal();
  }

  private rename(): void {
    try {
      this.scripts.rename(this.name.value);
    } catch (error) {
      byId("name-fault", HTMLElement).textContent = reasonOf(error);
      return;
    }
    this.dialog.close();
    this.refresh();
  }

  private offerUndo(message: string, removed: Removed): void {
    this.open();
    say(message, this.restoreButton("Undo", removed));
  }

  private restoreButton(label: string, removed: Removed): HTMLElement {
    return button(label, `Bring back ${removed.name}`, () => {
      this.scripts.restore(removed);
      this.open();
    });
  }

  /** The page's own address is left alone, or pasting the link there to try it would do nothing. */
  private async copyLink(): Promise<void> {
    const field = html("input", { type: "text", readonly: "", "aria-label": "The link" });
    try {
      field.value = await linkTo(this.user.text());
      await navigator.clipboard.writeText(field.value);
      say("Copied a link. It holds the script, and none of your files.", field);
    } catch (error) {
      if (field.value === "") say(`No link was made: ${reasonOf(error)}.`);
      else say("This browser copies nothing by itself. Copy the link from here:", field);
      field.select();
    }
  }
}

/** The address must not promise a script other than the one that is shown. */
function forgetLink(): void {
  if (hasScript(location.hash)) history.replaceState(null, "", location.pathname + location.search);
}
