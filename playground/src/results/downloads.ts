// What a statement has saved, as a link. A folder becomes a zip archive.

import { strToU8, zipSync } from "fflate";

import type { Saved } from "../core/protocol";
import { html } from "../dom";

/** Long enough for the browser to have begun the download. */
const ADDRESS_LIFETIME_MS = 60_000;

export function download({ path, files }: Saved): HTMLElement {
  const single = files.find((file) => file.path === path);
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const name = path.slice(folder.length) + (single ? "" : ".zip");
  const zipped = (): BlobPart =>
    zipSync(Object.fromEntries(files.map((file) => [file.path.slice(folder.length), strToU8(file.text)])));
  const link = html("a", { href: "#", download: name }, `Download ${name}`);
  // A session may save many files that nobody wants, so one is put together only when it is asked for.
  link.addEventListener("click", () => {
    const address = URL.createObjectURL(new Blob([single?.text ?? zipped()], { type: "application/octet-stream" }));
    link.href = address;
    setTimeout(() => {
      URL.revokeObjectURL(address);
    }, ADDRESS_LIFETIME_MS);
  });
  return html("p", {}, link);
}
