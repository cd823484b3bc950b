// A zip archive stands for a folder. That is how a saved folder is downloaded, and how a phone can give one.

import { unzipSync } from "fflate";

import { contentsOf, type Given, MAX_FILE_BYTES, MAX_FILES, topOf } from "./files";
import { LOG_NAME } from "./offers";

/** The files in `given`, if that is one archive. The History Server's stay as they are, as the core reads those. */
export async function unzipped(given: Given[]): Promise<Given[]> {
  const [archive, ...others] = given;
  if (!archive || others.length > 0 || !/^[^/]+\.zip$/i.test(archive.path)) return given;
  const bytes = new Uint8Array(await (await contentsOf(archive)).arrayBuffer());
  const sizes = new Map<string, number>();
  unzipSync(bytes, {
    filter: ({ name, originalSize }) => {
      if (!name.endsWith("/") && !name.startsWith("__MACOSX/")) sizes.set(name, originalSize);
      return false;
    },
  });
  const names = [...sizes.keys()];
  if (names.length === 0) throw new Error("there is no file in it");
  if ([archive.path, ...names].some((name) => LOG_NAME.test(name.toLowerCase()))) return given;
  if (names.length > MAX_FILES || [...sizes.values()].reduce((sum, size) => sum + size) > MAX_FILE_BYTES) {
    throw new Error(`more than ${MAX_FILES} files or ${MAX_FILE_BYTES >> 20} MiB in one archive need the native build of rddsh`);
  }
  const plain = (name: string): string => name.split(/[/\\]/).filter((part) => !/^\.{0,2}$/.test(part)).join("/");
  const folder = new Set(names.map((name) => topOf(plain(name)))).size > 1 ? `${archive.path.slice(0, -".zip".length)}/` : "";
  return Object.entries(unzipSync(bytes, { filter: ({ name }) => sizes.has(name) })).map(([name, contents]) => ({
    path: folder + plain(name),
    file: new File([contents], name.replace(/.*\//, "")),
  }));
}
