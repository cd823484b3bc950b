// The line above the prompt, which says what has just happened.

import { byId } from "./dom";

const status = byId("status", HTMLElement);

/** `controls` follow the message, as a button to undo it does. */
export function say(message: string, ...controls: HTMLElement[]): void {
  status.replaceChildren(...(message === "" ? [] : [message]), ...controls);
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
